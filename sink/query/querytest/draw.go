// Package querytest draws random articles and queries from a small vocabulary, so that they often match.
package querytest

import (
	"fmt"
	"math/rand/v2"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
)

var (
	words = []string{"cell", "cells", "death", "of", "IL-6", "IL6", "IL 6", "IL(6)", "6", "NF-κB", "NF-kappa B", "nfkb", "TNFα", "TNF-alpha",
		"TNF", "up-regulation", "upregulation", "ERK2", "MAPK1", "a-b-c-d-e-f", "abcdef", "1-2", "12", "naïve", "𝛽", "細胞"}
	names = []string{"ERK2", "MAPK1", "IL-6", "IL6", "TNF", "cells", "tumor cells", "death"}
	types = []string{"Binding", "Catabolism", "Protein_catabolism", "Regulation"}
	dates = []string{"1999", "2019-12-31", "2020", "2020-02", "2020-02-29", "2021-01-01"}
)

// Source is a seeded source of articles and queries.
type Source struct{ *rand.Rand }

// New returns a Source that gives the same for the same seed.
func New(seed uint64) Source { return Source{rand.New(rand.NewPCG(seed, 0))} }

func (s Source) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

// Result draws an article of up to three sentences, with their events.
func (s Source) Result(pmid string) schemas.Result {
	r := schemas.Result{Events: []schemas.Event{}, Summary: schemas.Summary{
		PMID: pmid, Status: schemas.Status(s.pick("current", "current", "current", "current", "retracted", "deleted")),
		Title: s.pick(words...), Events: []string{}, Entities: []schemas.Entity{}, Scheme: "mlee", Model: "m",
		Metadata: schemas.Metadata{Journal: s.pick("", "Cell", "J Cell"), Published: s.pick(dates...), Added: s.pick("", "", s.pick(dates...))},
	}}
	write := func(text string) schemas.Span {
		start := utf8.RuneCountInString(r.Summary.Abstract)
		r.Summary.Abstract += text + s.pick(" ", " ", " ", "-", ", ")
		return schemas.Span{Text: text, Start: start, End: start + utf8.RuneCountInString(text)}
	}
	for range s.IntN(4) {
		first, from, start := len(r.Events), len(r.Summary.Abstract), utf8.RuneCountInString(r.Summary.Abstract)
		for range 1 + s.IntN(4) {
			if trigger := write(s.pick(words...)); s.IntN(2) == 0 {
				s.addEvent(&r, first, trigger, write)
			}
		}
		sentence := schemas.Span{Text: r.Summary.Abstract[from:], Start: start, End: utf8.RuneCountInString(r.Summary.Abstract)}
		for i := first; i < len(r.Events); i++ {
			r.Events[i].Sentence = schemas.Sentence{Field: schemas.FieldAbstract, Span: sentence}
		}
	}
	return r
}

// addEvent may nest the event before it, if that is no earlier than first.
func (s Source) addEvent(r *schemas.Result, first int, trigger schemas.Span, write func(string) schemas.Span) {
	event := schemas.Event{
		PMID: r.Summary.PMID, Status: r.Summary.Status, Confidence: float64(s.IntN(21)) / 20, Parents: []string{}, Scheme: "mlee", Model: "m",
		Structure: schemas.Structure{ID: fmt.Sprintf("%032x", s.Uint64()), Type: s.pick(types...), Trigger: trigger,
			Arguments: []schemas.Argument{}, Negated: s.IntN(3) == 0, Speculated: s.IntN(3) == 0},
	}
	for range s.IntN(3) {
		argument := schemas.Argument{Role: s.pick("Theme", "Theme", "Cause", "Site")}
		if last := len(r.Events) - 1; last >= first && s.IntN(2) == 0 {
			argument.Event = new(r.Events[last].Structure)
			r.Events[last].Parents = append(r.Events[last].Parents, event.ID)
		} else {
			entity := schemas.Entity{Type: s.pick("Protein", "Cell"), Span: write(s.pick(names...))}
			if entity.Text == "ERK2" && entity.Type == "Protein" {
				entity.Name, entity.IDs = "MAPK1", map[string]string{"HGNC": "6871"}
			}
			argument.Entity = new(entity)
			entity.Field = schemas.FieldAbstract
			r.Summary.Entities = append(r.Summary.Entities, entity)
		}
		event.Arguments = append(event.Arguments, argument)
	}
	r.Events, r.Summary.Events = append(r.Events, event), append(r.Summary.Events, event.ID)
}

// Query draws a query that parses.
func (s Source) Query() string { return s.condition(s.IntN(4), false) }

func (s Source) condition(depth int, inEvent bool) string {
	if depth == 0 {
		return s.term(inEvent)
	}
	part := func() string { return s.condition(s.IntN(depth), inEvent) }
	switch s.IntN(6) {
	case 0:
		return "NOT " + part()
	case 1:
		return "(" + part() + " OR " + part() + ")"
	case 2:
		role := s.pick("theme:", "cause:")
		if !inEvent {
			role = s.pick(role, "", "", "")
		}
		return role + "event(" + s.condition(depth-1, true) + ")"
	default:
		return "(" + part() + " " + part() + ")"
	}
}

func (s Source) term(inEvent bool) string {
	switch kind := s.IntN(9); {
	case kind == 0:
		return `"` + s.pick(words...) + " " + s.pick(s.pick(words...), "cel*", "IL-6*") + `"`
	case kind == 1:
		return s.pick("cel*", "upreg*", "up-r*", "TNF-al*", "abc*")
	case kind == 2:
		return "type:" + s.pick(types...)
	case kind == 3 || kind == 4:
		return s.pick("theme:", "cause:", "site:", "gene:") + `"` + s.pick(names...) + `"`
	case kind == 5:
		return s.pick("negated:", "speculated:", "nested:") + s.pick("true", "false", "any")
	case kind == 6:
		return "confidence:" + s.pick("0", "0.5", "0.7", "0.83", "0.95", "1")
	case kind == 7 && !inEvent:
		return s.pick("journal:Cell", "retracted:true", s.pick("published:", "added:")+s.pick("", ">", "<=")+s.pick(dates...))
	default:
		return `"` + s.pick(words...) + `"`
	}
}
