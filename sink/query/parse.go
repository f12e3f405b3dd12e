package query

import (
	"fmt"
	"unicode/utf8"
)

// The limits of a query.
const (
	// MaxLength counts code points.
	MaxLength = 10_000
	// MaxDepth counts brackets and NOTs within each other.
	MaxDepth = 50
	// MaxNesting counts events within each other.
	MaxNesting = 4
	// MaxKeys counts the words, names and calendar periods that a query asks for.
	MaxKeys = 2_000
	// MaxStars counts the words that end in a star, each of which can stand for thousands.
	MaxStars = 50
)

// Parse reads a query. The empty query matches every article. Any error is an *Error.
func Parse(text string) (*Query, error) {
	root, err := parse(text)
	if err != nil {
		err.Query = text
		return nil, err
	}
	return &Query{text, root}, nil
}

func parse(text string) (*node, *Error) {
	if length := utf8.RuneCountInString(text); length > MaxLength {
		return nil, mistake(token{start: MaxLength, end: length}, "the query has %d characters, and the limit is %d", length, MaxLength)
	}
	tokens, err := scan([]rune(text))
	if err != nil || len(tokens) == 1 {
		return &node{op: opAnd}, err
	}
	p := parser{tokens: tokens}
	root, err := p.alternatives(place{})
	if err != nil {
		return nil, err
	}
	if t := p.peek(); t.kind != tokenEnd {
		return nil, mistake(t, "this bracket closes nothing")
	}
	return scope(root, nil), nil
}

func mistake(at token, format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...), Start: at.start, End: at.end}
}

type parser struct {
	tokens []token
	at     int
	keys   int
	stars  int
}

// place is what surrounds a condition.
type place struct {
	depth, events int
	// field applies to the values that follow it, as in gene:(A OR B).
	field token
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) next() token {
	t := p.peek()
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

func (p *parser) alternatives(in place) (*node, *Error) {
	var children []*node
	for {
		child, err := p.group(in)
		if err != nil {
			return nil, err
		}
		if children = append(children, child); p.peek().kind != tokenOr {
			return grouped(opOr, children), nil
		}
		p.next()
	}
}

func (p *parser) group(in place) (*node, *Error) {
	var children []*node
	for {
		child, err := p.condition(in)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
		switch p.peek().kind {
		case tokenAnd:
			p.next()
		case tokenOr, tokenClose, tokenEnd:
			return grouped(opAnd, children), nil
		}
	}
}

func (p *parser) condition(in place) (*node, *Error) {
	before := p.tokens[max(p.at-1, 0)]
	t := p.next()
	if t.kind == tokenNot || t.kind == tokenOpen || t.kind == tokenEvent {
		if in.depth++; in.depth > MaxDepth {
			return nil, mistake(t, "brackets and NOTs may be at most %d deep", MaxDepth)
		}
	}
	switch t.kind {
	case tokenNot:
		child, err := p.condition(in)
		return not(child), err
	case tokenOpen:
		return p.bracketed(t, in)
	case tokenEvent:
		return p.event(t, in)
	case tokenField:
		return p.field(t, in)
	case tokenWord, tokenQuoted:
		n, err := term(in.field, t)
		if err != nil {
			return nil, err
		}
		return n, p.count(n, t)
	case tokenAnd, tokenOr:
		return nil, mistake(t, "%s needs a condition before it", t.text)
	}
	if before == t {
		return nil, mistake(t, "this bracket closes nothing")
	}
	return nil, mistake(before, "%q needs a condition after it", before.text)
}

// count holds the terms so far to the limits.
func (p *parser) count(term *node, at token) *Error {
	if term.phrase.open {
		p.stars++
	}
	switch p.keys += len(term.keys) + term.phrase.length(); {
	case p.keys > MaxKeys:
		return mistake(at, "the query asks for over %d words, names and periods", MaxKeys)
	case p.stars > MaxStars:
		return mistake(at, "the query has over %d stars", MaxStars)
	}
	return nil
}

func (p *parser) bracketed(open token, in place) (*node, *Error) {
	inside, err := p.alternatives(in)
	if err == nil && p.next().kind != tokenClose {
		err = mistake(open, "this bracket is never closed")
	}
	return inside, err
}

func (p *parser) event(open token, in place) (*node, *Error) {
	n := &node{op: opEvent}
	switch role := in.field.text; {
	case role == "theme" || role == "cause":
		n.op, n.prefix = opInner, nameFields[role].prefix
	case role != "":
		return nil, mistake(open, "only theme: and cause: can take an event")
	case in.events > 0:
		return nil, mistake(open, "an event within an event needs its role: write theme:event(…) or cause:event(…)")
	}
	if in.events == MaxNesting {
		return nil, mistake(open, "events may be at most %d deep", MaxNesting)
	}
	inside, err := p.bracketed(open, place{depth: in.depth, events: in.events + 1})
	n.children = []*node{inside}
	return n, err
}

func (p *parser) field(name token, in place) (*node, *Error) {
	if in.field.kind == tokenField {
		if in.field.text == "theme" || in.field.text == "cause" {
			return nil, mistake(name, "%s: takes names here; to describe an event, write %[1]s:event(…)", in.field.text)
		}
		return nil, mistake(name, "%s: takes values here, not another field", in.field.text)
	}
	if err := checkField(name, in.events > 0); err != nil {
		return nil, err
	}
	switch value := p.peek(); {
	case value.kind != tokenWord && value.kind != tokenQuoted && value.kind != tokenOpen && value.kind != tokenEvent,
		value.kind == tokenWord && value.start > name.end && startsWithField(value.text):
		return nil, mistake(name, "%s: needs a value after it", name.text)
	}
	in.field = name
	return p.condition(in)
}
