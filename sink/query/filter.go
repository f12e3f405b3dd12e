package query

import "slices"

// FilterOp says how a Filter is to be read.
type FilterOp int

// The kinds of Filter.
const (
	// FilterKey passes the articles that have Key.
	FilterKey FilterOp = iota
	// FilterPrefix passes those with a key that starts with Key.
	FilterPrefix
	// FilterAll passes those that pass all of Parts, which are never none.
	FilterAll
	// FilterAny passes those that pass one of Parts. Only a whole filter can have none, and then passes nothing.
	FilterAny
	// FilterExcept passes those that pass Parts[0] and not Parts[1].
	FilterExcept
)

// Filter is a test of an article's Keys, in the terms of an inverted index.
type Filter struct {
	Op    FilterOp
	Key   string
	Parts []*Filter
	// ofEvents says that Key is one that events give.
	ofEvents bool
}

var (
	everything = &Filter{Key: keyArticle}
	nothing    = &Filter{Op: FilterAny}
)

// Filter returns a test that every matching article passes. If it is exact, no other article does.
func (q *Query) Filter() (filter *Filter, exact bool) {
	b := bound(q.root)
	filter = prune(b.upper, maxFilterDepth, everything, nothing)
	return filter, filter == b.lower
}

// maxFilterDepth is what FTS5's parser has room for.
const maxFilterDepth = 12

// prune puts safe in the place of what lies too deep. It returns f itself if nothing does.
func prune(f *Filter, depth int, safe, opposite *Filter) *Filter {
	switch {
	case len(f.Parts) == 0:
		return f
	case depth == 0:
		return safe
	}
	parts := make([]*Filter, len(f.Parts))
	for i, part := range f.Parts {
		if f.Op == FilterExcept && i == 1 {
			safe, opposite = opposite, safe
		}
		parts[i] = prune(part, depth-1, safe, opposite)
	}
	switch {
	case slices.Equal(parts, f.Parts):
		return f
	case f.Op == FilterExcept:
		return except(parts[0], parts[1])
	}
	return join(f.Op, parts...)
}

// bounds enclose a node: it holds of all that pass lower, and of none that fail upper. NOT swaps them, which
// is why both are needed.
type bounds struct{ lower, upper *Filter }

func exactly(f *Filter) bounds { return bounds{f, f} }

func bound(n *node) bounds {
	switch n.op {
	case opAnd, opOr:
		return combine(n.op, n.children, bound)
	case opNot:
		return complement(bound(n.children[0]))
	case opPhrase:
		return boundPhrase(&n.phrase)
	case opEvent:
		return boundEvents(n.children[0])
	default:
		return exactly(anyKey("", n.keys, false))
	}
}

func combine[T any](connective operator, children []T, boundChild func(T) bounds) bounds {
	op := FilterAll
	if connective == opOr {
		op = FilterAny
	}
	var lower, upper []*Filter
	for _, child := range children {
		b := boundChild(child)
		lower, upper = append(lower, b.lower), append(upper, b.upper)
	}
	if slices.Equal(lower, upper) {
		return exactly(join(op, upper...))
	}
	return bounds{join(op, lower...), join(op, upper...)}
}

func complement(b bounds) bounds {
	if b.lower == b.upper {
		return exactly(except(everything, b.upper))
	}
	return bounds{except(everything, b.upper), except(everything, b.lower)}
}

func boundPhrase(p *phrase) bounds {
	word := func(text string, last bool) *Filter {
		if last && p.open {
			return &Filter{Op: FilterPrefix, Key: text}
		}
		return &Filter{Key: text}
	}
	var whole *Filter
	var all []*Filter
	for i, c := range p.compounds {
		last := i == len(p.compounds)-1
		whole = word(c.whole, last)
		apart := nothing
		if len(c.parts) > 1 {
			var parts []*Filter
			for k, part := range c.parts {
				// So short a stem would cost more than it saves.
				if next := word(part, last && k == len(c.parts)-1); next.Op == FilterKey || len(part) >= minStem {
					parts = append(parts, next)
				}
			}
			apart = join(FilterAll, parts...)
		}
		all = append(all, join(FilterAny, whole, apart))
	}
	if len(p.compounds) > 1 {
		whole = nothing
	}
	return bounds{whole, join(FilterAll, all...)}
}

// boundEvents bounds "some event meets the condition". Negated events have keys of their own.
func boundEvents(condition *node) bounds {
	return combine(opOr, []string{"", keyNegated}, func(side string) bounds {
		b := boundEvent(condition, side)
		some := anyKey(side, []string{keyEvent}, true)
		if b.lower == everything {
			b.lower = some
		}
		if b.upper == everything {
			b.upper = some
		}
		return b
	})
}

// boundEvent is boundEvents for the events of one side. A lower bound of everything says that each of them meets
// the condition.
func boundEvent(n *node, side string) bounds {
	switch n.op {
	case opOr:
		return combine(n.op, n.children, func(child *node) bounds { return boundEvent(child, side) })
	case opAnd:
		open := 0
		b := combine(n.op, n.children, func(child *node) bounds {
			b := boundEvent(child, side)
			if b.lower != everything {
				open++
			}
			return b
		})
		if open > 1 { // The keys may come from different events.
			b.lower = nothing
		}
		return b
	case opNot:
		if b := boundEvent(n.children[0], side); b.lower == everything || b.upper == nothing {
			return complement(b)
		}
		return bounds{nothing, everything}
	case opNegated:
		if side == keyNegated {
			return exactly(everything)
		}
		return exactly(nothing)
	case opConfidence:
		if n.floor < commonConfidence {
			return bounds{nothing, everything}
		}
		var keys []string
		for step := confidenceStep(n.floor); step <= confidenceSteps; step++ {
			keys = append(keys, confidenceKey(step))
		}
		return bounds{nothing, anyKey("", keys, true)}
	case opInner:
		return bounds{nothing, boundEvents(n.children[0]).upper}
	case opPhrase, opGene:
		return bounds{nothing, bound(n).upper}
	default:
		return exactly(anyKey(side, n.keys, true))
	}
}

// commonConfidence is reached in so many articles that filtering by it costs more than it saves.
const commonConfidence = 0.7

func anyKey(prefix string, keys []string, ofEvents bool) *Filter {
	parts := make([]*Filter, len(keys))
	for i, key := range keys {
		parts[i] = &Filter{Key: prefix + key, ofEvents: ofEvents}
	}
	return join(FilterAny, parts...)
}

// join returns the simplest filter for all or any of the parts.
func join(op FilterOp, parts ...*Filter) *Filter {
	neutral, decisive := everything, nothing
	if op == FilterAny {
		neutral, decisive = nothing, everything
	}
	var kept, excluded []*Filter
	for _, part := range parts {
		switch {
		case part == decisive:
			return decisive
		case part == neutral:
		case part.Op == op:
			kept = append(kept, part.Parts...)
		case op == FilterAll && part.Op == FilterExcept && part.Parts[0] == everything:
			excluded = append(excluded, part.Parts[1])
		default:
			kept = append(kept, part)
		}
	}
	joined := &Filter{Op: op, Parts: kept}
	if len(kept) == 0 {
		joined = neutral
	} else if len(kept) == 1 {
		joined = kept[0]
	}
	if len(excluded) > 0 {
		return except(joined, join(FilterAny, excluded...))
	}
	return joined
}

func except(wanted, unwanted *Filter) *Filter {
	switch {
	case unwanted == nothing:
		return wanted
	case unwanted == everything || wanted == nothing:
		return nothing
	}
	return &Filter{Op: FilterExcept, Parts: []*Filter{wanted, unwanted}}
}

// mayPass is false only if an article whose events give these keys fails the filter.
func (f *Filter) mayPass(eventKeys keySet) bool {
	if f.Op != FilterAll && f.Op != FilterAny {
		return !f.ofEvents || eventKeys.has(f.Key)
	}
	for _, part := range f.Parts {
		if part.mayPass(eventKeys) == (f.Op == FilterAny) {
			return f.Op == FilterAny
		}
	}
	return f.Op == FilterAll
}
