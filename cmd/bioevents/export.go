package main

import (
	"context"

	"github.com/bioevents/bioevents/sink/export"
)

type exportCommand struct {
	Query  []string `arg:"" optional:"" help:"A query, as for search. Its conditions on events choose the events. The default is everything."`
	Format string   `default:"tsv" enum:"tsv,indra,bioc,standoff,json" help:"What to write: a table (tsv), INDRA Statements (indra), BioC JSON (bioc), BioNLP standoff (standoff) or the topic's messages (json)."`
	outputFlags
	indexFlags
	geneNameFlags
}

// Run exports the latest state of each article that matches.
func (c *exportCommand) Run(ctx context.Context) error {
	ix, q, err := c.openQuery(ctx, c.indexFlags, c.Query)
	if err != nil {
		return err
	}
	defer func() { _ = ix.Close() }() // It only reads.

	err = c.writeExport(c.Format, []string{c.Index, c.Index + "-wal", c.Index + "-shm", c.Genes}, func(w *export.Writer) error {
		return w.WriteHits(ctx, ix, q)
	})
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	return err
}
