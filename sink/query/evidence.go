package query

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
)

// Evidence says why an article matches. What stands under NOT, or in an alternative that failed, gives none.
type Evidence struct {
	// Events are the ids of the events that met an event condition, in the article's order. It is empty if the
	// article matches by its words, genes or metadata alone.
	Events []string `json:"events"`
	// Spans are the words and genes that were asked for, and those events' triggers. They are in reading order,
	// lie within their fields, and do not overlap.
	Spans []Highlight `json:"spans"`
}

// Highlight is a stretch of a field, in code points with End excluded.
type Highlight struct {
	Field schemas.Field `json:"field"`
	Start int           `json:"start"`
	End   int           `json:"end"`
}

// Explain returns the evidence that an article matches. Its lists are empty, not nil, if there is none.
func (q *Query) Explain(d *Document) Evidence {
	evidence := Evidence{Events: []string{}, Spans: []Highlight{}}
	if !d.stands() {
		return evidence
	}
	x := explainer{Document: d, met: map[*schemas.Event]bool{}}
	x.explain(q.root, nil, true)
	for i := range d.Result.Events {
		if e := &d.Result.Events[i]; x.met[e] {
			evidence.Events = append(evidence.Events, e.ID)
		}
	}
	slices.SortFunc(x.spans, func(a, b Highlight) int { return cmp.Compare(a.Start, b.Start) })
	for i, text := range [...]string{d.Result.Summary.Title, d.Result.Summary.Abstract} {
		evidence.Spans = appendMerged(evidence.Spans, x.spans, fields[i], utf8.RuneCountInString(text))
	}
	return evidence
}

// appendMerged appends the sorted spans that are in a field, with those that overlap as one.
func appendMerged(merged, spans []Highlight, field schemas.Field, length int) []Highlight {
	for _, span := range spans {
		last := len(merged) - 1
		switch {
		case span.Field != field || span.Start < 0 || span.End <= span.Start || span.End > length:
		case last >= 0 && merged[last].Field == field && span.Start < merged[last].End:
			merged[last].End = max(merged[last].End, span.End)
		default:
			merged = append(merged, span)
		}
	}
	return merged
}

type explainer struct {
	*Document
	met   map[*schemas.Event]bool
	spans []Highlight
}

func (x *explainer) mark(field schemas.Field, span schemas.Span) {
	x.spans = append(x.spans, Highlight{field, span.Start, span.End})
}

// explain collects the evidence under a node, if the node comes out as the query wants it to.
func (x *explainer) explain(n *node, e *event, wanted bool) {
	if x.holds(n, e) != wanted {
		return
	}
	switch {
	case n.op == opAnd || n.op == opOr || n.op == opNot:
		for _, child := range n.children {
			x.explain(child, e, wanted != (n.op == opNot))
		}
	case !wanted:
	case n.op == opPhrase:
		for i, field := range fields {
			n.phrase.find(x.unitsOf(i, e), func(start, end int) bool {
				x.mark(field, schemas.Span{Start: start, End: end})
				return true
			})
		}
	case n.op == opGene || n.op == opRole:
		x.markNamed(n, e)
	case n.op == opEvent:
		for i := range x.allEvents().list {
			if e := &x.allEvents().list[i]; x.markEvent(n.children[0], e) {
				x.met[e.Event] = true
			}
		}
	case n.op == opInner:
		for _, inner := range x.inner(n, e) {
			x.markEvent(n.children[0], inner)
		}
	}
}

func (x *explainer) markEvent(condition *node, e *event) bool {
	if !x.holds(condition, e) {
		return false
	}
	x.mark(e.Sentence.Field, e.Trigger)
	x.explain(condition, e, true)
	return true
}

func (x *explainer) markNamed(n *node, e *event) {
	mark := func(field schemas.Field, entity *schemas.Entity) {
		if (n.op == opRole || IsGene(entity)) && x.isNamed(n, entity) {
			x.mark(field, entity.Span)
		}
	}
	inSentence := func(entity *schemas.Entity) { mark(e.Sentence.Field, entity) }
	switch {
	case e == nil:
		x.mentions(mark)
	case n.op == opGene:
		everyEntity(&e.Structure, inSentence)
	default:
		for i := range e.Arguments {
			if roleKey(e.Arguments[i].Role) == n.prefix {
				participants(&e.Arguments[i], inSentence)
			}
		}
	}
}
