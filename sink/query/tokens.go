package query

import (
	"slices"
	"strings"
	"unicode"
)

type tokenKind int

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenQuoted
	// tokenField is a name and its colon. Its text is the name in lower case.
	tokenField
	tokenOpen
	// tokenEvent is "event(".
	tokenEvent
	tokenClose
	tokenAnd
	tokenOr
	tokenNot
)

type token struct {
	kind       tokenKind
	text       string
	start, end int
}

var operators = map[string]tokenKind{
	"AND": tokenAnd, "and": tokenAnd, "&": tokenAnd, "&&": tokenAnd, "OR": tokenOr, "|": tokenOr, "||": tokenOr, "NOT": tokenNot,
}

// isQuote takes the curly quotes that a word processor makes, too.
func isQuote(r rune) bool { return strings.ContainsRune(`"“”„‟«»`, r) }

func isGap(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

func endsWord(r rune) bool { return isGap(r) || isQuote(r) || r == '(' || r == ')' }

// scan returns the tokens of a query, of which the last is a tokenEnd.
func scan(letters []rune) (tokens []token, _ *Error) {
	for at := 0; at < len(letters); {
		if isGap(letters[at]) {
			at++
			continue
		}
		isValue := len(tokens) > 0 && tokens[len(tokens)-1].kind == tokenField
		t, err := scanToken(letters, at, isValue)
		if err != nil {
			return nil, err
		}
		tokens, at = append(tokens, t), t.end
	}
	return append(tokens, token{kind: tokenEnd, start: len(letters), end: len(letters)}), nil
}

func scanToken(letters []rune, at int, isValue bool) (token, *Error) {
	switch first := letters[at]; {
	case first == '(':
		return token{tokenOpen, "(", at, at + 1}, nil
	case first == ')':
		return token{tokenClose, ")", at, at + 1}, nil
	case isQuote(first):
		length := slices.IndexFunc(letters[at+1:], isQuote)
		if length < 0 {
			return token{}, mistake(token{start: at, end: at + 1}, "this quote is never closed")
		}
		t := token{tokenQuoted, string(letters[at+1 : at+1+length]), at, at + length + 2}
		if t.end < len(letters) && letters[t.end] == '*' {
			t.text, t.end = t.text+"*", t.end+1
		}
		return t, nil
	}
	end := at
	for end < len(letters) && !endsWord(letters[end]) {
		end++
	}
	word := string(letters[at:end])
	if strings.EqualFold(word, "event") && end < len(letters) && letters[end] == '(' {
		return token{tokenEvent, "event(", at, end + 1}, nil
	}
	// The colons in "C18:1" and in a pasted "Cancer: a review" start no field.
	if name, value, ok := strings.Cut(strings.ToLower(word), ":"); ok && !isValue && isFieldName(name) {
		touchesValue := value != "" || end < len(letters) && !isGap(letters[end])
		if touchesValue || slices.Contains(fieldNames, name) {
			return token{tokenField, name, at, at + len(name) + 1}, nil
		}
	}
	if kind, ok := operators[word]; ok && (!isValue || isGap(letters[at-1])) {
		return token{kind, word, at, end}, nil
	}
	end = pastAttached(letters, end)
	return token{tokenWord, string(letters[at:end]), at, end}, nil
}

// pastAttached returns the end of a word that goes on in brackets, as Ca(2+) and poly(ADP-ribose) do.
func pastAttached(letters []rune, end int) int {
	inside := false
	for i := end; i < len(letters); i++ {
		switch r := letters[i]; {
		case r == '(' && !inside:
			inside = true
		case r == ')' && inside:
			inside, end = false, i+1
		case endsWord(r) || r == ':':
			return end
		case !inside:
			end = i + 1
		}
	}
	return end
}

// CouldBePhrase reports whether a text is several words with no syntax among them. If a shell or YAML has taken
// double quotes off such a text, they may have been meant for the query.
func CouldBePhrase(text string) bool {
	tokens, err := scan([]rune(text))
	return err == nil && len(strings.Fields(text)) > 1 && tokens[0].kind != tokenOpen && !slices.ContainsFunc(tokens, func(t token) bool {
		return !slices.Contains([]tokenKind{tokenWord, tokenOpen, tokenClose, tokenEnd}, t.kind) && t.text != "and"
	})
}

func isFieldName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == ""
}
