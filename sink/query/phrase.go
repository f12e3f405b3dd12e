package query

import "strings"

// phrase is words that must follow each other. A term without quotes, such as IL-6, is one too.
type phrase struct {
	compounds []compound
	// open lets the last word go on, as in phosphorylat*.
	open bool
}

// compound is units that hyphens join. Text may have them as one word, or one after the other.
type compound struct {
	whole string
	parts []string
}

func newPhrase(text string, open bool) phrase {
	p := phrase{open: open}
	for _, u := range split(text) {
		if !u.bound {
			p.compounds = append(p.compounds, compound{})
		}
		last := &p.compounds[len(p.compounds)-1]
		last.whole += u.text
		last.parts = append(last.parts, u.text)
	}
	return p
}

func (p *phrase) length() (units int) {
	for _, c := range p.compounds {
		units += len(c.parts)
	}
	return units
}

// isWord reports whether having one key is all that the phrase asks.
func (p *phrase) isWord() bool { return len(p.compounds) == 1 && len(p.compounds[0].parts) == 1 }

// closed returns the compounds that must stand in full.
func (p *phrase) closed() []compound {
	if p.open {
		return p.compounds[:len(p.compounds)-1]
	}
	return p.compounds
}

// mayBeAmong is a quick test that most articles fail.
func (p *phrase) mayBeAmong(words keySet) bool {
	for _, c := range p.closed() {
		if !words.has(c.whole) && (len(c.parts) == 1 || !words.has(c.parts[0]) || !words.has(c.parts[len(c.parts)-1])) {
			return false
		}
	}
	return true
}

// find calls yield with the code points that each occurrence covers, until it returns false.
// It reports whether there was any.
func (p *phrase) find(units []unit, yield func(start, end int) bool) (found bool) {
	first := p.compounds[0].whole[0]
	for i := range units {
		if units[i].text[0] != first {
			continue
		}
		if next := p.endFrom(units, i); next > 0 {
			found = true
			if !yield(units[i].start, units[next-1].end) {
				break
			}
		}
	}
	return found
}

// endFrom returns the index after the occurrence that starts at units[i], or -1.
func (p *phrase) endFrom(units []unit, i int) int {
	for n, c := range p.compounds {
		open := p.open && n == len(p.compounds)-1
		next := wordEnd(units, i, c.whole, open)
		if next < 0 && len(c.parts) > 1 {
			next = i
			for k, part := range c.parts {
				if next = wordEnd(units, next, part, open && k == len(c.parts)-1); next < 0 {
					break
				}
			}
		}
		if i = next; i < 0 {
			break
		}
	}
	return i
}

// wordEnd returns the index after the word if it is one of those that wordsAt gives for units[i], or else -1.
func wordEnd(units []unit, i int, word string, open bool) int {
	for j := i; j < min(len(units), i+maxJoined) && (j == i || units[j].bound); j++ {
		rest, ok := strings.CutPrefix(word, units[j].text)
		switch {
		case ok && rest == "", open && strings.HasPrefix(units[j].text, word):
			return j + 1
		case !ok:
			return -1
		}
		word = rest
	}
	return -1
}
