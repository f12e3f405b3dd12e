// Package query is the query language of search, alerts, exports and the page. docs/queries.md describes it.
//
// Query.Matches alone says whether an article answers a query. An index files articles under Document.Keys, and
// uses Query.Filter and Query.MayMatch to choose the ones that are worth asking.
package query

import (
	"slices"
	"strings"
	"unicode"
)

// Query is a parsed query. It never changes, and is safe for concurrent use.
type Query struct {
	text string
	root *node
}

type operator int

const (
	opAnd operator = iota
	opOr
	opNot
	// opPhrase holds of an article's text, or within an event of its sentence.
	opPhrase
	// opFact holds of an article that has one of the keys.
	opFact
	// opGene holds of an article that mentions the gene, or of an event in which it takes part.
	opGene
	// opEvent holds of an article in which one event meets the child.
	opEvent

	// The rest hold of an event.
	opType
	opRole
	// opInner holds if the role is filled by an event that meets the child.
	opInner
	// opFlag holds if the event has the key.
	opFlag
	opNegated
	opConfidence
)

type node struct {
	op       operator
	children []*node
	// keys are alternatives. For opGene, opRole and opInner, prefix is what they start with.
	keys   []string
	prefix string
	// name is the value of an opGene or an opRole, as it was typed.
	name   string
	phrase phrase
	floor  float64
	// needs is what an article must have for an opEvent to be worth trying.
	needs *Filter
}

// String returns the query as it was typed.
func (q *Query) String() string { return q.text }

// AsksEvents reports whether the query asks for some event, so that Evidence.Events can name any.
func (q *Query) AsksEvents() bool { return asksEvents(q.root, true) }

func asksEvents(n *node, wanted bool) bool {
	if n.op == opEvent {
		return wanted
	}
	return slices.ContainsFunc(n.children, func(child *node) bool { return asksEvents(child, wanted != (n.op == opNot)) })
}

// Resolve returns a query whose genes, themes and causes also go by their approved names. approved takes a name as
// it was typed, and returns the one that it stands for, or "".
func (q *Query) Resolve(approved func(name string) string) *Query {
	return &Query{q.text, resolve(q.root, approved)}
}

// resolve shares the nodes that it does not change.
func resolve(n *node, approved func(string) string) *node {
	if n.op == opGene || n.op == opRole && n.prefix != keySite {
		name := approved(n.name)
		if name == "" {
			return n
		}
		return &node{op: n.op, prefix: n.prefix, name: n.name, keys: slices.Compact([]string{n.keys[0], n.prefix + NameKey(name)})}
	}
	children := make([]*node, len(n.children))
	for i, child := range n.children {
		children[i] = resolve(child, approved)
	}
	switch {
	case slices.Equal(children, n.children):
		return n
	case n.op == opEvent:
		return someEvent(children[0])
	}
	return &node{op: n.op, prefix: n.prefix, children: children}
}

// Term writes a condition such as gene:MAPK1, with quotes if the value needs them. With no field it is a phrase.
func Term(field, value string) string {
	// Punctuation does not count in a name, so nothing is lost with the characters that have a meaning.
	if field != "pmid" {
		value = strings.Map(func(r rune) rune {
			if isQuote(r) || r == '*' {
				return ' '
			}
			return r
		}, value)
	}
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	if field == "" || strings.ContainsFunc(value, odd) || field == "type" && !knownType(value) {
		value = `"` + value + `"`
	}
	if field == "" {
		return value
	}
	return field + ":" + value
}
