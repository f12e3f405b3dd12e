package indra

import (
	"slices"

	"github.com/bioevents/bioevents/schemas"
)

// standing reports whether the events that govern e leave it a fact, and whether one of them hedges it.
//
// An event with a cause of its own is taken for granted by what acts on it: "A blocks the activation of C by B" still
// says that B activates C. One without, such as a binding, holds only if nothing on the way up works against it.
func (r *Reading) standing(s *sentence, e *schemas.Event) (holds, hedged bool) {
	caused, attributive := len(arguments(&e.Structure, "Cause")) > 0, s.isAttributive(&e.Structure)
	holds = true
	visited := map[string]bool{}
	var climb func(*schemas.Event)
	climb = func(nested *schemas.Event) {
		for _, id := range nested.Parents {
			at, found := r.index[id]
			if !found {
				holds = holds && attributive
				continue
			}
			parent := &r.result.Events[at]
			hedged = hedged || parent.Speculated && !attributive
			isNested := func(a schemas.Argument) bool { return a.Event != nil && a.Event.ID == nested.ID }
			if !attributive && slices.ContainsFunc(arguments(&parent.Structure, "Theme"), isNested) {
				holds = holds && allows(&parent.Structure, caused)
			}
			if !visited[id] {
				visited[id] = true
				climb(parent)
			}
		}
	}
	climb(e)
	return holds, hedged
}

// allows reports whether a regulation's Theme still takes place.
func allows(parent *schemas.Structure, caused bool) bool {
	if parent.Type == negativeRegulation {
		return caused || parent.Negated
	}
	return parent.Type != positiveRegulation || !parent.Negated
}
