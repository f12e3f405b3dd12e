package score

import (
	"maps"
	"slices"

	"github.com/bioevents/bioevents/detector/text"
	"github.com/bioevents/bioevents/internal/standoff"
)

// item is a typed stretch of text.
type item struct {
	name       string
	start, end int
}

func itemOf(s *standoff.Span) item { return item{s.Type, s.Start, s.End} }

func compareItems(gold, found []*standoff.Document, items func(*standoff.Document) map[item]bool) ByType {
	counts := ByType{}
	for i := range gold {
		wanted, got := items(gold[i]), items(found[i])
		for it := range wanted {
			counts.addGold(it.name, got[it])
		}
		for it := range got {
			counts.addFound(it.name, wanted[it])
		}
	}
	return counts
}

func spansOf(document *standoff.Document, triggers bool) map[item]bool {
	items := map[item]bool{}
	for _, s := range document.Spans {
		if s.Trigger == triggers {
			items[itemOf(s)] = true
		}
	}
	return items
}

// Triggers compares triggers by exact span and type.
func Triggers(gold, found []*standoff.Document) ByType {
	return compareItems(gold, found, func(d *standoff.Document) map[item]bool { return spansOf(d, true) })
}

// JudgeTriggers says of each found event whether its trigger is annotated, by exact span and type.
func JudgeTriggers(gold, found []*standoff.Document) (judgements Judgements) {
	for i := range gold {
		annotated := spansOf(gold[i], true)
		for _, e := range found[i].Events {
			judgements = append(judgements, Judgement{e.Confidence, annotated[itemOf(e.Trigger)]})
		}
	}
	return judgements
}

// Entities compares entities by exact span and type.
func Entities(gold, found []*standoff.Document) ByType {
	return compareItems(gold, found, func(d *standoff.Document) map[item]bool { return spansOf(d, false) })
}

// TriggerTokens compares each token that a trigger touches, with the trigger's type.
func TriggerTokens(gold, found []*standoff.Document) ByType {
	var split text.Document
	var points text.CodePoints
	return compareItems(gold, found, func(d *standoff.Document) map[item]bool {
		split.Split(d.Text)
		points.Reset(d.Text)
		items, tokens := map[item]bool{}, split.Tokens
		// One pass over both in order, since a full text has thousands of each (BenchmarkCompare).
		for _, trigger := range slices.SortedFunc(maps.Keys(spansOf(d, true)), func(a, b item) int { return a.start - b.start }) {
			for len(tokens) > 0 && points.At(tokens[0].End) <= trigger.start {
				tokens = tokens[1:]
			}
			for i := 0; i < len(tokens) && points.At(tokens[i].Start) < trigger.end; i++ {
				items[item{trigger.name, points.At(tokens[i].Start), points.At(tokens[i].End)}] = true
			}
		}
		return items
	})
}
