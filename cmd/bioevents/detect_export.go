package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/export"
)

// rememberedPMIDs is the size of recentPMIDs: many update files' worth, in 8 MB.
const rememberedPMIDs = 1 << 20

// recentPMIDs notices most PMIDs that come again, in fixed memory. It forgets one when another takes its place.
type recentPMIDs []uint64

func (r recentPMIDs) repeats(pmid string) bool {
	hash := xxh3.HashString(pmid)
	place := &r[hash%uint64(len(r))]
	seen := *place == hash
	*place = hash
	return seen
}

// export runs the stream into an export. A bad record fails alone, as it does in JSON, so the export is finished first.
func (c *detectCommand) export(ctx context.Context, stream detectStream, articles iter.Seq2[schemas.Article, error]) error {
	var skipped error
	stream.wholeFiles = true
	recent, revisions := make(recentPMIDs, rememberedPMIDs), 0
	err := c.writeExport(c.Format, append([]string{c.Model, c.Genes}, c.Files...), func(w *export.Writer) error {
		stream.export = func(r *schemas.Result) error {
			if recent.repeats(r.Summary.PMID) {
				revisions++
			}
			return w.Write(r, nil)
		}
		err := stream.run(ctx, articles)
		if errors.Is(err, errSkippedInput) {
			skipped = err
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	if revisions > 0 && c.Format != export.JSON && c.Format != export.Standoff {
		fmt.Fprintf(os.Stderr, "warning: %d of the records repeat, revise or delete an earlier one, which stays in the export; "+
			"index and then export give only each article's latest state\n", revisions)
	}
	return skipped
}
