package query

import "slices"

// Floor returns a confidence that every event in the query's evidence reaches: 0 unless all of its conditions on
// events have one.
func (q *Query) Floor() float64 {
	var floors []float64
	var visit func(n *node, wanted bool)
	visit = func(n *node, wanted bool) {
		if n.op != opEvent {
			for _, child := range n.children {
				visit(child, wanted != (n.op == opNot))
			}
		} else if wanted {
			floors = append(floors, floorOf(n.children[0]))
		}
	}
	if visit(q.root, true); len(floors) == 0 {
		return 0
	}
	return slices.Min(floors)
}

func floorOf(condition *node) float64 {
	if condition.op != opAnd && condition.op != opOr {
		return condition.floor
	}
	floors := make([]float64, len(condition.children))
	for i, child := range condition.children {
		floors[i] = floorOf(child)
	}
	if condition.op == opAnd {
		return slices.Max(floors)
	}
	return slices.Min(floors)
}
