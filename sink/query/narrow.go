package query

import (
	"slices"
	"strings"
)

// Narrowed returns the text of a query for the hits that also meet a Term. The query is put in brackets only if the
// term would otherwise join one of its alternatives, or come under its qualifiers.
func (q *Query) Narrowed(term string) string {
	text := strings.TrimSpace(q.text)
	tokens, _ := scan([]rune(text)) // It has been parsed before.
	root, err := (&parser{tokens: tokens}).alternatives(place{})
	switch {
	case err != nil: // Only the empty query has no condition.
		return term
	case isQualifier(root) && root.op != opNot:
		text = "event(" + text + ")"
	case root.op == opOr || root.op == opAnd && slices.ContainsFunc(root.children, isQualifier):
		text = "(" + text + ")"
	}
	return text + " " + term
}
