package query

import (
	"slices"
	"sort"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// Matches reports whether the article answers the query. A deleted article or a nil Document never does.
func (q *Query) Matches(d *Document) bool { return d.stands() && d.holds(q.root, nil) }

// holds tests a node on one event or, if that is nil, on the article.
func (d *Document) holds(n *node, e *event) bool {
	switch n.op {
	case opAnd, opOr:
		for _, child := range n.children {
			if d.holds(child, e) == (n.op == opOr) {
				return n.op == opOr
			}
		}
		return n.op == opAnd
	case opNot:
		return !d.holds(n.children[0], e)
	case opPhrase:
		return d.hasPhrase(&n.phrase, e)
	case opFact:
		return d.articleFacts().hasAny(n.keys)
	case opGene:
		if e == nil {
			return d.articleFacts().hasAny(n.keys)
		}
		found := false
		everyEntity(&e.Structure, func(entity *schemas.Entity) { found = found || IsGene(entity) && d.isNamed(n, entity) })
		return found
	case opEvent:
		return d.hasEvent(n)
	case opType, opRole, opFlag:
		return slices.ContainsFunc(n.keys, func(key string) bool { return slices.Contains(e.keys, key) })
	case opInner:
		return slices.ContainsFunc(d.inner(n, e), func(inner *event) bool { return d.holds(n.children[0], inner) })
	case opNegated:
		return e.Negated
	default:
		return e.Confidence >= n.floor
	}
}

func (d *Document) hasEvent(n *node) bool {
	if len(d.Result.Events) == 0 {
		return false
	}
	events := d.allEvents()
	if !n.needs.mayPass(events.keys) {
		return false
	}
	for i := range events.list {
		if d.holds(n.children[0], &events.list[i]) {
			return true
		}
	}
	return false
}

// isNamed reports whether an opGene or an opRole names the entity.
func (d *Document) isNamed(n *node, entity *schemas.Entity) bool {
	names := d.spellings(entity)
	return slices.ContainsFunc(n.keys, func(key string) bool { return slices.Contains(names, strings.TrimPrefix(key, n.prefix)) })
}

// inner returns the events that fill an opInner's role in e.
func (d *Document) inner(n *node, e *event) (found []*event) {
	for _, argument := range e.Arguments {
		if argument.Event == nil || roleKey(argument.Role) != n.prefix {
			continue
		}
		list := d.allEvents().list
		if i := slices.IndexFunc(list, func(other event) bool { return other.ID == argument.Event.ID }); i >= 0 {
			found = append(found, &list[i])
		}
	}
	return found
}

// phrasesBeforeSet is how many phrases are sought in the text before a set of its words pays for itself.
const phrasesBeforeSet = 8

func (d *Document) hasPhrase(p *phrase, e *event) bool {
	d.units()
	if d.text.sought++; d.text.sought > phrasesBeforeSet {
		if !p.mayBeAmong(d.words()) {
			return false
		}
		if p.isWord() && !p.open && e == nil {
			return true
		}
	}
	for field := range fields {
		if p.find(d.unitsOf(field, e), func(int, int) bool { return false }) {
			return true
		}
	}
	return false
}

// unitsOf returns the units of a field or, given an event, those of them that are in its sentence.
func (d *Document) unitsOf(field int, e *event) []unit {
	units := d.units()[field]
	switch {
	case e == nil:
		return units
	case e.Sentence.Field != fields[field]:
		return nil
	}
	units = units[sort.Search(len(units), func(i int) bool { return units[i].start >= e.Sentence.Start }):]
	return units[:sort.Search(len(units), func(i int) bool { return units[i].end > e.Sentence.End })]
}
