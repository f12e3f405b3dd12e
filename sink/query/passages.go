package query

import (
	"slices"
	"unicode"

	"github.com/bioevents/bioevents/schemas"
)

// Passage is a sentence that holds evidence. All offsets count from the start of its field.
type Passage struct {
	Field schemas.Field `json:"field"`
	schemas.Span
	// Marks are the evidence's Spans that lie in it.
	Marks []Highlight `json:"marks"`
	// Events are the evidence's Events that it states.
	Events []string `json:"events"`
}

// reach is how far, in code points, a passage goes to find the end of its sentence.
const reach = 300

// Passages returns the sentences that hold the evidence for a result, in reading order. Messages give the bounds
// only of sentences with events; the others are found by their punctuation.
func (e *Evidence) Passages(result *schemas.Result) []Passage {
	passages := []Passage{}
	for i, text := range [...]string{result.Summary.Title, result.Summary.Abstract} {
		letters, floor := []rune(text), 0
		for _, span := range e.Spans {
			if span.Field != fields[i] {
				continue
			}
			start, end := sentenceAround(result, letters, span)
			if floor == 0 || span.Start >= floor {
				passages = append(passages, Passage{Field: span.Field, Span: schemas.Span{Start: max(start, floor)}, Events: []string{}})
			}
			p := &passages[len(passages)-1]
			if p.Marks = append(p.Marks, span); span.End > floor {
				floor = end
				p.End, p.Text = end, string(letters[p.Start:end])
			}
		}
	}
	for i := range result.Events {
		event := &result.Events[i]
		at := slices.IndexFunc(passages, func(p Passage) bool {
			return p.Field == event.Sentence.Field && p.Start <= event.Trigger.Start && event.Trigger.Start < p.End
		})
		if at >= 0 && slices.Contains(e.Events, event.ID) {
			passages[at].Events = append(passages[at].Events, event.ID)
		}
	}
	return passages
}

func sentenceAround(result *schemas.Result, letters []rune, span Highlight) (start, end int) {
	for i := range result.Events {
		s := &result.Events[i].Sentence
		if s.Field == span.Field && 0 <= s.Start && s.Start <= span.Start && span.End <= s.End && s.End <= len(letters) {
			return s.Start, s.End
		}
	}
	start, end = span.Start, span.End
	for start > max(span.Start-reach, 0) && !endsSentence(letters, start-1) {
		start--
	}
	for end < min(span.End+reach, len(letters)) && !endsSentence(letters, end) {
		end++
	}
	return start, end
}

// endsSentence reports whether letters[i] is the space between two sentences.
func endsSentence(letters []rune, i int) bool {
	return letters[i] == '\n' || letters[i] == ' ' && 0 < i && i+1 < len(letters) &&
		slices.Contains([]rune(".?!"), letters[i-1]) && unicode.IsUpper(letters[i+1])
}
