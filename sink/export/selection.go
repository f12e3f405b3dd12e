package export

import (
	"slices"

	"github.com/bioevents/bioevents/schemas"
)

// selection is an article with the events that are wanted of it.
type selection struct {
	*schemas.Result
	// chosen has an item for each event, and count is how many are set.
	chosen []bool
	count  int
	// floor is the least confidence of a statement.
	floor float64
	// index finds an event by its id. A parent may be missing, having been less likely than --min-confidence.
	index map[string]int
}

func newSelection(r *schemas.Result, chosen []int) *selection {
	s := &selection{Result: r, chosen: make([]bool, len(r.Events)), index: make(map[string]int, len(r.Events))}
	for _, i := range chosen {
		s.chosen[i] = true
	}
	for i := range r.Events {
		s.index[r.Events[i].ID] = i
		if chosen == nil || s.chosen[i] {
			s.chosen[i] = true
			s.count++
		}
	}
	return s
}

// whole returns the chosen events, those that govern them, and all that are nested in either, in the article's order.
func (s *selection) whole() []*schemas.Event {
	kept := make([]bool, len(s.Events))
	s.spread(kept, s.chosen, func(e *schemas.Event) []string { return e.Parents })
	needed := make([]bool, len(s.Events))
	s.spread(needed, kept, nestedIDs)
	var events []*schemas.Event
	for i := range s.Events {
		if needed[i] {
			events = append(events, &s.Events[i])
		}
	}
	return events
}

// above returns the indexes of an event and of all that govern it, in order. Unlike spread, it takes no time for the
// article's other events.
func (s *selection) above(e *schemas.Event) []int {
	found := []int{s.index[e.ID]}
	for at := 0; at < len(found); at++ {
		for _, id := range s.Events[found[at]].Parents {
			if i, held := s.index[id]; held && !slices.Contains(found, i) {
				found = append(found, i)
			}
		}
	}
	slices.Sort(found)
	return found
}

// spread marks the events of from, and all that can be reached from them through next.
func (s *selection) spread(marked, from []bool, next func(*schemas.Event) []string) {
	var visit func(int)
	visit = func(i int) {
		if marked[i] {
			return
		}
		marked[i] = true
		for _, id := range next(&s.Events[i]) {
			if j, found := s.index[id]; found {
				visit(j)
			}
		}
	}
	for i, set := range from {
		if set {
			visit(i)
		}
	}
}

func nestedIDs(e *schemas.Event) (ids []string) {
	for _, a := range e.Arguments {
		if a.Event != nil {
			ids = append(ids, a.Event.ID)
		}
	}
	return ids
}

// lostParent reports whether an event is governed by one that the article does not hold.
func (s *selection) lostParent(e *schemas.Event) bool {
	for _, id := range e.Parents {
		if _, found := s.index[id]; !found {
			return true
		}
	}
	return false
}
