package indra

import (
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// isShortage reports whether the words make a shortage of a cause what acts, though no event says so: the detector
// sometimes gives "inhibition of A raised B" the cause A, and "low A expression raised B" the expression.
func (s *sentence) isShortage(e *schemas.Structure, cause schemas.Argument) bool {
	span, plain := plainCause(cause)
	if !plain {
		return false
	}
	before, after := s.around(span)
	next := s.pastList(after, 1)
	curbed := s.word(before) == "of" && curbingWords.has(s.word(before-1))
	lost := s.word(before) == "of" && (lossWords.has(s.word(before-1)) || absenceWords.has(s.word(before-1)))
	if !curbed && !lost && !scarceWords.has(s.word(before)) || s.word(next) == "-" {
		return false
	}
	last, _ := s.around(e.Trigger)
	if last < before {
		return s.word(before-1) == "by" || s.word(before-2) == "by"
	}
	// In "inhibition of A induced B" and "inhibition of A stimulation of B", what is inhibited is A's doing.
	word := trigger(e)
	if strings.HasSuffix(word, "ion") || strings.HasSuffix(word, "ing") || !lost && last+1 == next && attributiveWords.has(word) {
		return false
	}
	for i := next; i <= last; i++ {
		if clauseWords.has(s.word(i)) {
			return false
		}
	}
	return true
}

// plainCause returns the words of a cause that is a molecule or its expression, and so has no sign of its own.
func plainCause(cause schemas.Argument) (span schemas.Span, plain bool) {
	e := cause.Event
	if e == nil {
		return cause.Entity.Span, true
	}
	themes := entities(e, "Theme")
	if e.Type != "Gene_expression" || e.Negated || len(themes) != 1 || hasStem(trigger(e), lossStems) {
		return span, false
	}
	return schemas.Span{Start: min(e.Trigger.Start, themes[0].Start), End: max(e.Trigger.End, themes[0].End)}, true
}
