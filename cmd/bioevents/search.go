package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

const (
	// searchPage is how many hits a person is shown.
	searchPage = 20
	// searchBatch is how many hits are held at once.
	searchBatch = 500
	searchGenes = 20
)

type searchCommand struct {
	Query  []string `arg:"" help:"Words, \"phrases\" and conditions, such as 'ERK2 type:Phosphorylation'. See docs/queries.md."`
	JSON   bool     `help:"Print one object a line."`
	Limit  *int     `placeholder:"N" help:"Most articles to show, or 0 for all. The default is 20, and all with --json."`
	Cursor string   `xor:"part" help:"Go on where an earlier search stopped."`
	Counts bool     `xor:"part" help:"Count the hits, their types of event and their commonest genes, and show no articles."`
	indexFlags
	geneNameFlags
}

// Run shows the hits, newest paper first.
func (c *searchCommand) Run(ctx context.Context) error { return c.search(ctx, os.Stdout, os.Stderr) }

func (c *searchCommand) search(ctx context.Context, stdout, stderr io.Writer) error {
	if c.Limit != nil && *c.Limit < 0 {
		return fmt.Errorf("--limit is %d, and must be 0 or more", *c.Limit)
	}
	ix, q, err := c.openQuery(ctx, c.indexFlags, c.Query)
	if err != nil {
		return err
	}
	defer ix.Close() //nolint:errcheck // It was only read.
	out := bufio.NewWriter(stdout)
	var view hitView = newHitPages(stdout, out)
	if c.JSON {
		view = newHitLines(stdout, out)
	}
	note := ""
	if c.Counts {
		var facets index.Facets
		if facets, err = ix.Facets(ctx, q, searchGenes); err == nil {
			err = view.counts(&facets)
		}
	} else {
		note, err = c.showHits(ctx, ix, q, view)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if err := errors.Join(err, out.Flush()); err != nil || note == "" {
		return err
	}
	_, err = fmt.Fprintln(stderr, note)
	return err
}

// showHits returns a note if it has shown nothing, or not everything.
func (c *searchCommand) showHits(ctx context.Context, ix *index.Index, q *query.Query, view hitView) (note string, _ error) {
	limit := searchPage
	if c.Limit != nil {
		limit = *c.Limit
	} else if c.JSON {
		limit = 0
	}
	for shown, cursor := 0, c.Cursor; ; {
		size := searchBatch
		if limit > 0 {
			size = min(size, limit-shown)
		}
		page, err := ix.Search(ctx, q, cursor, size)
		if err != nil {
			return "", err
		}
		for i := range page.Hits {
			if err := view.hit(&page.Hits[i]); err != nil {
				return "", err
			}
		}
		switch shown, cursor = shown+len(page.Hits), page.Next; {
		case shown == 0:
			status, err := ix.Status(ctx)
			return fmt.Sprintf("No article matches. The index has %d.", status.Articles), err
		case cursor == "":
			return "", nil
		case shown == limit:
			return fmt.Sprintf("There are more: add --cursor %s for the next, or --limit 0 for all.", cursor), nil
		}
	}
}
