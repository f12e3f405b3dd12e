package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/internal/pubmed"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/web"
)

// indexBatch is how many articles share a transaction. Fewer are slower, and more only take memory.
const indexBatch = 1000

type indexCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"Articles, as for detect; - is standard input. One that the index has already is replaced, unless by an older revision."`
	indexFlags
	Serve bool `help:"Then show the index on the page, until interrupted. With no files, only that."`
	pageFlags
	detectorFlags
}

// Run indexes every article that can be read, and fails if there was input that could not.
func (c *indexCommand) Run(ctx context.Context) error {
	if len(c.Files) == 0 && !c.Serve {
		return errors.New("name the files to index (- is standard input), or pass --serve")
	}
	c.limitCores()
	d, closeDetector, err := c.open(cacheFlags{})
	if err != nil {
		return err
	}
	defer closeDetector()
	if !c.Serve {
		return c.add(ctx, d)
	}
	listener, err := c.listenForPage()
	if err != nil || listener == nil {
		return cmp.Or(err, errors.New("--serve needs an address: change --listen"))
	}
	defer listener.Close() //nolint:errcheck // Serving has closed it, unless indexing failed.
	if len(c.Files) > 0 {
		// Input that was skipped has been named, and is no reason to stop.
		if err := c.add(ctx, d); err != nil && !errors.Is(err, errSkippedInput) {
			return err
		}
	}
	ix, err := c.openIndex(ctx)
	if err != nil {
		return err
	}
	defer ix.Close() //nolint:errcheck // It was only read.
	ix.UseLexicon(geneNames(c.Genes))
	return c.servePage(ctx, listener, d, web.Config{Index: ix, Log: slog.Default()})
}

// add keeps whole batches as it goes, so an interruption leaves an index that can be searched.
func (c *indexCommand) add(ctx context.Context, d *detector.Detector) (err error) {
	ix, err := c.openIndexToWrite(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ix.Close()) }()
	if err := c.refuseServed(ctx, ix); err != nil {
		return err
	}
	var (
		batch           []schemas.Result
		records, events int
	)
	flush := func() error {
		defer func() { batch = batch[:0] }()
		return ix.Put(ctx, batch...)
	}
	stream := c.newStream(d)
	stream.export = func(r *schemas.Result) error {
		records, events = records+1, events+len(r.Events)
		if batch = append(batch, *r); len(batch) < indexBatch {
			return nil
		}
		return flush()
	}
	ended := stream.run(ctx, pubmed.Read(pubmed.InReleaseOrder(c.Files), os.Stdin))
	if ended == nil || errors.Is(ended, errSkippedInput) {
		err = flush()
	} else {
		err = ended
	}
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted: the index lacks some of the articles, and indexing the files again does no harm")
	} else if err != nil {
		return err
	}
	status, err := ix.Status(ctx)
	if err != nil {
		return err
	}
	slog.Info("indexed", "records", records, "events", events, "index", c.Index, "articles_in_index", status.Articles)
	if records > 0 {
		c.noteNoGenes(slog.Default())
	}
	return ended
}

// refuseServed keeps files out of a copy of a topic, where they would raise no alerts and lose to the topic's results.
func (c *indexCommand) refuseServed(ctx context.Context, ix *index.Index) error {
	status, err := ix.Status(ctx)
	if err == nil && status.Topic != "" {
		err = fmt.Errorf(`serve keeps %s from the topic %q: add the files with "bioevents feed", or change --index`, c.Index, status.Topic)
	}
	return err
}
