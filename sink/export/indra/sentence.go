package indra

import (
	"slices"
	"strings"
	"unicode"

	"github.com/bioevents/bioevents/schemas"
)

// sentence gives the words around a span. They hold what the events do not: "A levels", "A activity", "A siRNA".
type sentence struct {
	schemas.Sentence
	// entities are the article's.
	entities []schemas.Entity
	words    []word
}

// word is a run of letters and digits in lower case, or one other character. Every dash is a hyphen.
type word struct {
	text       string
	start, end int
	inEntity   bool
}

func splitWords(text string, offset int) (words []word) {
	runes := []rune(text)
	inWord := func(i int) bool { return i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i])) }
	for start, end := 0, 1; start < len(runes); start, end = end, end+1 {
		for inWord(start) && inWord(end) {
			end++
		}
		switch r := runes[start]; {
		case unicode.Is(unicode.Pd, r) || r == '−':
			words = append(words, word{text: "-", start: offset + start, end: offset + end})
		case !unicode.IsSpace(r):
			words = append(words, word{text: strings.ToLower(string(runes[start:end])), start: offset + start, end: offset + end})
		}
	}
	return words
}

func lastWord(text string) string {
	return strings.ToLower(text[strings.LastIndexAny(text, " -")+1:])
}

// around returns the indexes of the words just before and just after a span.
func (s *sentence) around(span schemas.Span) (before, after int) {
	if s.words == nil {
		s.words = splitWords(s.Text, s.Start)
		for i := range s.entities {
			if e := &s.entities[i]; e.Field == s.Field && e.Start >= s.Start && e.End <= s.End {
				before, after := s.around(e.Span)
				for k := before + 1; k < after; k++ {
					s.words[k].inEntity = true
				}
			}
		}
	}
	first, _ := slices.BinarySearchFunc(s.words, span.Start+1, func(w word, at int) int { return w.end - at })
	after, _ = slices.BinarySearchFunc(s.words, span.End, func(w word, at int) int { return w.start - at })
	return first - 1, after
}

// word is "" beyond the sentence.
func (s *sentence) word(i int) string {
	if i < 0 || i >= len(s.words) {
		return ""
	}
	return s.words[i].text
}

// reads reports whether the words from an index on are these.
func (s *sentence) reads(from int, words ...string) bool {
	for i, text := range words {
		if s.word(from+i) != text {
			return false
		}
	}
	return true
}

// pastList steps from the word at i, forwards or back, over the rest of a list of entities and what is in brackets.
func (s *sentence) pastList(i, step int) int {
	opening, closing := "(", ")"
	if step < 0 {
		opening, closing = closing, opening
	}
	for past := i; ; i += step {
		switch text := s.word(i); {
		case text == opening:
			for s.word(i) != closing && s.word(i) != "" {
				i += step
			}
			past = i + step
		case text != "" && s.words[i].inEntity:
			past = i + step
		case !listWords.has(text):
			return past
		}
	}
}

// isAttributive reports whether an event only describes its Theme, as in "TNF-induced apoptosis". Nothing that is
// said of the whole phrase denies or hedges that.
func (s *sentence) isAttributive(e *schemas.Structure) bool {
	before, _ := s.around(e.Trigger)
	return s.word(before) == "-" && isRegulation(e) && strings.HasSuffix(trigger(e), "ed")
}

// inApposition reports whether two mentions stand as names of one thing: "the kinase A", "long name (A)", "A, a kinase".
func (s *sentence) inApposition(a, b *Agent) bool {
	if a.start > b.start {
		a, b = b, a
	}
	_, after := s.around(schemas.Span{Start: a.start, End: a.end})
	before, _ := s.around(schemas.Span{Start: b.start, End: b.end})
	switch before + 1 - after {
	case 0:
		return true
	case 1:
		return s.word(after) == "("
	case 2:
		return s.reads(after, ",", "a") || s.reads(after, ",", "an")
	}
	return false
}

// belongsElsewhere reports whether a site directly follows another protein than the one that is modified, as the second
// does in "of A at Y1 and of B at Y2".
func (s *sentence) belongsElsewhere(site *schemas.Entity, e *schemas.Structure) bool {
	before, _ := s.around(site.Span)
	if s.word(before) != "at" && s.word(before) != "on" || before == 0 {
		return false
	}
	owns := func(entity *schemas.Entity) bool { return entity.End == s.words[before-1].end }
	if slices.ContainsFunc(e.Arguments, func(a schemas.Argument) bool { return a.Entity != nil && owns(a.Entity) }) {
		return false
	}
	for _, theme := range entities(e, "Theme") {
		// "A and B at Y1" gives the site to both.
		if _, after := s.around(theme.Span); s.pastList(after, 1) == before {
			return false
		}
	}
	return slices.ContainsFunc(s.entities, func(other schemas.Entity) bool { return other.Field == s.Field && isGene(&other) && owns(&other) })
}

// asks reports whether an event is in a question or an aim, which the detector often does not mark as hedged.
func (s *sentence) asks(e *schemas.Structure) bool {
	before, _ := s.around(e.Trigger)
	if s.isAttributive(e) {
		return false
	}
	for i := before; i >= 0 && !findingWords.has(s.word(i)); i-- {
		if questionWords.has(s.word(i)) {
			return true
		}
	}
	return s.word(len(s.words)-1) == "?"
}
