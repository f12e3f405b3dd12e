package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/internal/standoff"
)

// Matching says how to compare events.
type Matching struct {
	// Core compares only Themes and Causes, as task 1 of BioNLP'09 does.
	Core bool
	// Grammar, if set, leaves out the found events that lack a Theme that their type needs.
	// They are triggers alone, which the shared tasks do not accept as events.
	Grammar model.Grammar
}

// The keys of EventScores.Modifiers.
const (
	Negation    = "Negation"
	Speculation = "Speculation"
)

// EventScores is the outcome of comparing events.
type EventScores struct {
	Events ByType
	// Modifiers counts only on the events that were found.
	Modifiers ByType
	// Whole judges each found event with its modifiers, and Bare the trigger of each that Matching.Grammar left out.
	Whole, Bare Judgements
}

// Events compares events as the BioNLP shared tasks do.
//
// A trigger, or an entity that is not given, may reach a word beyond the annotated one on each side (approximate span).
// A nested event needs only the right Themes (approximate recursion). Equivalent entities stand for each other.
// Events that are the same under these rules count once.
func Events(gold, found []*standoff.Document, matching Matching) EventScores {
	scores := EventScores{Events: ByType{}, Modifiers: ByType{}}
	for i := range gold {
		m := newMatcher(gold[i], matching.Core)
		var complete []*standoff.Event
		for _, e := range found[i].Events {
			if matching.Grammar[e.Trigger.Type].NeedsTheme && !slices.ContainsFunc(e.Arguments, isTheme) {
				scores.Bare = append(scores.Bare, Judgement{e.Confidence, m.triggers[itemOf(e.Trigger)]})
			} else {
				complete = append(complete, e)
			}
		}
		scores.add(m, m.distinct(gold[i].Events), m.distinct(complete))
	}
	return scores
}

func (s *EventScores) add(m *matcher, gold, found []*standoff.Event) {
	// Only the events within a trigger's reach are tried, since a full text has thousands (BenchmarkCompare).
	byStart := slices.SortedFunc(slices.Values(found), func(a, b *standoff.Event) int { return a.Trigger.Start - b.Trigger.Start })
	firstMatch := make(map[*standoff.Event]*standoff.Event, len(found))
	for _, g := range gold {
		start, end := m.reach(g.Trigger)
		at, _ := slices.BinarySearchFunc(byStart, start, func(f *standoff.Event, start int) int { return f.Trigger.Start - start })
		matched := false
		for ; at < len(byStart) && byStart[at].Trigger.Start <= end; at++ {
			if f := byStart[at]; m.events(g, f, false) {
				matched, firstMatch[f] = true, cmp.Or(firstMatch[f], g)
			}
		}
		s.Events.addGold(g.Trigger.Type, matched)
	}
	for _, f := range found {
		g := firstMatch[f]
		s.Events.addFound(f.Trigger.Type, g != nil)
		s.Whole = append(s.Whole, Judgement{f.Confidence, g != nil && g.Negated == f.Negated && g.Speculated == f.Speculated})
		if g != nil {
			s.addModifier(Negation, g.Negated, f.Negated)
			s.addModifier(Speculation, g.Speculated, f.Speculated)
		}
	}
}

func (s *EventScores) addModifier(name string, gold, found bool) {
	if gold {
		s.Modifiers.addGold(name, found)
	}
	if found {
		s.Modifiers.addFound(name, gold)
	}
}

func isTheme(a standoff.Argument) bool { return a.Role == model.Theme }

// matcher compares events with those of one gold document.
type matcher struct {
	core     bool
	text     []rune
	inGiven  []bool
	triggers map[item]bool
	// canonical maps each given entity that has equivalents to the first of them.
	canonical map[item]item
}

func newMatcher(gold *standoff.Document, core bool) *matcher {
	m := &matcher{core: core, text: []rune(gold.Text), triggers: spansOf(gold, true), canonical: map[item]item{}}
	m.inGiven = make([]bool, len(m.text))
	for _, s := range gold.Spans {
		for i := s.Start; s.Given && i < s.End; i++ {
			m.inGiven[i] = true
		}
		if s.Equivalents != nil {
			m.canonical[itemOf(s)] = itemOf(s.Equivalents[0])
		}
	}
	return m
}

func (m *matcher) entity(s *standoff.Span) item {
	if first, has := m.canonical[itemOf(s)]; has {
		return first
	}
	return itemOf(s)
}

func (m *matcher) arguments(e *standoff.Event, themesOnly bool) []standoff.Argument {
	return slices.DeleteFunc(slices.Clone(e.Arguments), func(a standoff.Argument) bool {
		return !isTheme(a) && (themesOnly || m.core && a.Role != model.Cause)
	})
}

func (m *matcher) describe(e *standoff.Event) string {
	var parts []string
	for _, a := range m.arguments(e, false) {
		if a.Event != nil {
			parts = append(parts, a.Role+m.describe(a.Event))
		} else {
			parts = append(parts, fmt.Sprint(a.Role, m.entity(a.Entity)))
		}
	}
	slices.Sort(parts)
	return fmt.Sprint(itemOf(e.Trigger), parts)
}

func (m *matcher) distinct(events []*standoff.Event) []*standoff.Event {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(events), func(e *standoff.Event) bool {
		key := m.describe(e)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func (m *matcher) spans(gold, found *standoff.Span) bool {
	if gold.Type != found.Type {
		return false
	}
	if gold.Given {
		return m.entity(gold) == m.entity(found)
	}
	start, end := m.reach(gold)
	return start <= found.Start && found.End <= end
}

// reach is a gold span with a word more on each side.
func (m *matcher) reach(gold *standoff.Span) (start, end int) {
	inWord := func(i int) bool {
		return i >= 0 && i < len(m.text) && !m.inGiven[i] && !strings.ContainsRune(" \n.!?,\"'", m.text[i])
	}
	start, end = gold.Start-1, gold.End+1
	for inWord(start - 1) {
		start--
	}
	for inWord(end) {
		end++
	}
	return start, end
}

func (m *matcher) events(gold, found *standoff.Event, nested bool) bool {
	if !m.spans(gold.Trigger, found.Trigger) {
		return false
	}
	wanted, got := m.arguments(gold, nested), m.arguments(found, nested)
	for _, w := range wanted {
		at := slices.IndexFunc(got, func(a standoff.Argument) bool {
			if a.Role != w.Role || (a.Event == nil) != (w.Event == nil) {
				return false
			}
			if a.Event != nil {
				return m.events(w.Event, a.Event, true)
			}
			return m.spans(w.Entity, a.Entity)
		})
		if at < 0 {
			return false
		}
		got = slices.Delete(got, at, at+1)
	}
	return len(got) == 0
}
