package export

import (
	"context"
	"slices"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

// WriteHits exports all that a query finds. Its conditions on events choose the events, and its confidence floor
// also holds of INDRA's statements, which are less likely than the events nested in them.
func (w *Writer) WriteHits(ctx context.Context, ix *index.Index, q *query.Query) error {
	floor := q.Floor()
	for hit, err := range ix.All(ctx, q) {
		if err != nil {
			return err
		}
		s := newSelection(hit.Result, matching(hit.Result, hit.Events))
		if len(hit.Events) > 0 {
			s.floor = floor
		}
		if err := w.write(s); err != nil {
			return err
		}
	}
	return nil
}

// matching returns the indexes of the events with these ids. With none, as for an article that met a query by its words
// alone, that is nil, which chooses all.
func matching(r *schemas.Result, ids []string) (chosen []int) {
	for i := range r.Events {
		if slices.Contains(ids, r.Events[i].ID) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}
