package query

import "slices"

// scope turns a query as it was written into one about an article: each event condition that stands outside
// event(…) gets an opEvent of its own, with the qualifiers of the groups around it.
func scope(n *node, qualifiers []*node) *node {
	switch {
	case n.op == opEvent:
		return someEvent(qualify(n.children[0], qualifiers))
	case n.op >= opType:
		return someEvent(qualify(n, qualifiers))
	case n.op == opAnd:
		return scopeGroup(n, qualifiers)
	}
	return mapChildren(n, func(child *node) *node { return scope(child, qualifiers) })
}

func scopeGroup(group *node, qualifiers []*node) *node {
	qualifiable := slices.ContainsFunc(group.children, func(child *node) bool {
		return !isQualifier(child) && contains(child, func(n *node) bool { return n.op >= opEvent })
	})
	var own, others []*node
	for _, child := range group.children {
		// With nothing to qualify, "NOT negated:true" asks that the article have no such event.
		if isQualifier(child) && (qualifiable || child.op != opNot || len(group.children) == 1) {
			own = append(own, child)
		} else {
			others = append(others, child)
		}
	}
	switch {
	case qualifiable:
		qualifiers = slices.Concat(qualifiers, own)
	case len(own) > 0:
		others = append(others, &node{op: opEvent, children: []*node{grouped(opAnd, own)}})
	}
	for i, child := range others {
		others[i] = scope(child, qualifiers)
	}
	return grouped(opAnd, others)
}

func isQualifier(n *node) bool {
	return !contains(n, func(n *node) bool { return n.op > opNot && n.op < opFlag })
}

func contains(n *node, wanted func(*node) bool) bool {
	return wanted(n) || slices.ContainsFunc(n.children, func(child *node) bool { return contains(child, wanted) })
}

// qualify adds the qualifiers to the condition on one event, and leaves out negated events unless either asks.
func qualify(condition *node, qualifiers []*node) *node {
	all := grouped(opAnd, append([]*node{qualifyInner(condition)}, qualifiers...))
	if speaksOfNegation(all) {
		return all
	}
	return grouped(opAnd, []*node{all, not(&node{op: opNegated})})
}

func qualifyInner(n *node) *node {
	if n.op == opInner {
		return mapChildren(n, func(child *node) *node { return qualify(child, nil) })
	}
	return mapChildren(n, qualifyInner)
}

func speaksOfNegation(n *node) bool {
	return n.op == opNegated || n.op != opInner && slices.ContainsFunc(n.children, speaksOfNegation)
}

func mapChildren(n *node, change func(*node) *node) *node {
	changed := *n
	changed.children = make([]*node, len(n.children))
	for i, child := range n.children {
		changed.children[i] = change(child)
	}
	return &changed
}

func someEvent(condition *node) *node {
	return &node{op: opEvent, children: []*node{condition}, needs: boundEvents(condition).upper}
}

func grouped(op operator, children []*node) *node {
	if len(children) == 1 {
		return children[0]
	}
	return &node{op: op, children: children}
}

func not(n *node) *node { return &node{op: opNot, children: []*node{n}} }
