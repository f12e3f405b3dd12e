package query

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxJoined is the most units that are also read as one word.
	maxJoined = 5
	// maxKey is how many bytes of a word or a name count.
	maxKey = 100
)

// unit is a run of letters and digits, or a Greek letter, in lower case and without accents.
type unit struct {
	text       string
	start, end int // code points
	// bound says that at most a hyphen parts it from the unit before, so that the two may be written as one.
	bound bool
}

var (
	greekLetters = strings.Fields(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi
		omicron pi rho sigma sigma tau upsilon phi chi psi omega`)
	// gluedGreek are the names that are long enough to be recognised inside a word, as in TNFalpha.
	gluedGreek = []string{"alpha", "beta", "gamma", "delta", "epsilon", "zeta", "theta", "kappa"}
	// lookAlikes are typed for Greek letters. In PubMed, ß is mostly a beta.
	lookAlikes = map[rune]rune{'ß': 'β', 'ɑ': 'α', 'ɣ': 'γ', 'ɛ': 'ε', 'ĸ': 'κ', '∆': 'δ'}
	inlineTag  = regexp.MustCompile(`^</?(i|b|u|em|sub|sup)>`)
	// subscript is how MEDLINE long wrote one, or a charge: H(2)O(2), Ca(2+).
	subscript = regexp.MustCompile(`^\(\d{1,4}[-+]?\)`)
)

// splitter cuts text into units. Articles and queries go through the same one.
type splitter struct {
	units []unit
	// letters is the folded text of the current run, and places has the code point that each byte came from.
	letters []byte
	places  []int
	capital []bool
	end     int
	bound   bool
}

func split(text string) []unit {
	s := splitter{units: make([]unit, 0, strings.Count(text, " ")+strings.Count(text, "-")+len(text)/64+1)}
	at := 0
	for i := 0; i < len(text); at++ {
		if len(s.letters) == 0 {
			if word := plainWord(text[i:]); word != "" {
				s.emit(word, at, at+len(word))
				at, i = at+len(word)-1, i+len(word)
				continue
			}
		}
		r, width := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == ' ':
			s.flush()
			s.bound = false
		case r == '<' && inlineTag.MatchString(text[i:]):
			s.flush()
			width = strings.IndexByte(text[i:], '>') + 1
			at += width - 1
		case r == '(' && subscript.MatchString(text[i:]):
			s.flush()
			width = strings.IndexByte(text[i:], ')') + 1
			digits := strings.TrimRight(text[i+1:i+width], "+-)")
			s.emit(digits, at+1, at+1+len(digits))
			s.bound = len(digits) == width-len("()")
			at += width - 1
		case r < utf8.RuneSelf || r == '™': // Its decomposition is two letters.
			s.add(r, at)
		default:
			for _, part := range norm.NFKD.String(text[i : i+width]) {
				s.add(part, at)
			}
		}
		i += width
	}
	s.flush()
	return s.units
}

// plainWord returns the unit that text starts with if that is ASCII with no Greek letter spelled in it, as most
// are, and otherwise "".
func plainWord(text string) string {
	end, capitals := 0, false
	for ; end < len(text); end++ {
		c := text[end]
		if c >= utf8.RuneSelf {
			return ""
		}
		lower := c | ' '
		if !isDigit(c) && (lower < 'a' || lower > 'z') {
			break
		}
		capitals = capitals || lower != c
		if end > 0 {
			// Each of gluedGreek, and "kb", has one of these pairs.
			switch before := text[end-1] | ' '; {
			case lower == 'a' && end > 2 && (before == 'h' || before == 't' || before == 'm' || before == 'p'),
				lower == 'o' && before == 'l' && end > 4, lower == 'b' && before == 'k':
				return ""
			}
		}
	}
	if capitals {
		return strings.ToLower(text[:end])
	}
	return text[:end]
}

func (s *splitter) add(r rune, at int) {
	lower := unicode.ToLower(r)
	if r >= utf8.RuneSelf {
		if greek, ok := lookAlikes[lower]; ok {
			lower = greek
		}
	}
	switch {
	case 'α' <= lower && lower <= 'ω':
		s.flush()
		s.emit(greekLetters[lower-'α'], at, at+1)
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		s.letters = utf8.AppendRune(s.letters, lower)
		for len(s.places) < len(s.letters) {
			s.places, s.capital = append(s.places, at), append(s.capital, lower != r)
		}
		s.end = at + 1
	case r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Cf): // accents, soft hyphens, zero-width spaces
		if len(s.letters) > 0 {
			s.end = at + 1
		}
	default:
		s.flush()
		s.bound = s.bound && (r == '-' || r == '−' || '‐' <= r && r <= '–')
	}
}

// flush ends a run of letters and digits, and cuts out the Greek letters that are spelled inside it.
func (s *splitter) flush() {
	if len(s.letters) == 0 {
		return
	}
	run, from := string(s.letters), 0
	s.places = append(s.places, s.end)
	cut := func(text string, to int) {
		if to > from {
			s.emit(text, s.places[from], max(s.places[to], s.places[from]+1))
		}
		from = to
	}
	for i := 0; i < len(run); i++ {
		if name, width := s.greekAt(run, i); width > 0 {
			cut(run[from:i], i)
			cut(name, i+width)
			i += width - 1
		}
	}
	cut(run[from:], len(run))
	s.letters, s.places, s.capital = s.letters[:0], s.places[:0], s.capital[:0]
}

// greekAt returns the Greek letter that is spelled at a place in the run, and the bytes that spell it.
func (s *splitter) greekAt(run string, i int) (name string, width int) {
	if strings.HasPrefix(run[i:], "kb") {
		afterNF := i == 0 && len(s.units) > 0 && s.units[len(s.units)-1].text == "nf"
		if afterNF || run[:i] == "nf" || run[:i] == "i" {
			return "kappa", 1
		}
	}
	for _, name := range gluedGreek {
		if run[i] != name[0] || !strings.HasPrefix(run[i:], name) {
			continue
		}
		// Tibetan has no beta.
		if end := i + len(name); end == len(run) || s.capital[end] || isDigit(run[end]) || run[end:] == "b" {
			return name, len(name)
		}
	}
	return "", 0
}

func (s *splitter) emit(text string, start, end int) {
	bound := false
	if n := len(s.units); n > 0 {
		before := s.units[n-1].text
		// 1-2 is not 12. MEDLINE long wrote "NF-kappa B".
		bound = s.bound && !numbersMeet(before, text) || before == "kappa" && text == "b"
	}
	s.units = append(s.units, unit{clip(text), start, end, bound})
	s.bound = true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func numbersMeet(before, after string) bool {
	return isDigit(before[len(before)-1]) && isDigit(after[0])
}

func clip(key string) string {
	if len(key) <= maxKey {
		return key
	}
	return strings.ToValidUTF8(key[:maxKey], "")
}

// wordsAt calls yield with each word that starts at units[i], and the index after it: the unit itself, and its
// joins with those that are bound to it. So "IL-6" has the words il, il6 and 6.
func wordsAt(units []unit, i int, yield func(word string, next int)) {
	word := units[i].text
	yield(word, i+1)
	for j := i + 1; j < min(len(units), i+maxJoined) && units[j].bound; j++ {
		word += units[j].text
		yield(word, j+1)
	}
}

// squash writes a name without case, spaces or punctuation. Numbers stay apart: ERK1/2 is not ERK12.
func squash(units []unit) string {
	if len(units) == 1 {
		return units[0].text
	}
	var name strings.Builder
	for i, u := range units {
		if name.Len() > maxKey {
			break
		}
		if i > 0 && numbersMeet(units[i-1].text, u.text) {
			name.WriteByte('.')
		}
		name.WriteString(u.text)
	}
	return clip(name.String())
}

// NameKey is the form in which names are compared: "NF-κB", "NF kappa B" and "nfkb" have the same.
func NameKey(name string) string { return squash(split(name)) }
