package main

import (
	"context"
	"sync"

	"github.com/bioevents/bioevents/detector/ground"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

// geneNameFlags are the flags of the commands that take a query and run no detector.
type geneNameFlags struct {
	Genes string `placeholder:"FILE" help:"HGNC's complete set, to look up the query's gene names that no article in the index has."`
}

// openQuery reads a query, and opens the index to ask it of.
func (f geneNameFlags) openQuery(ctx context.Context, at indexFlags, words []string) (*index.Index, *query.Query, error) {
	q, err := parseQuery(words)
	if err != nil {
		return nil, nil, err
	}
	ix, err := at.openIndex(ctx)
	if err != nil {
		return nil, nil, err
	}
	ix.UseLexicon(geneNames(f.Genes))
	return ix, q, nil
}

// geneNames returns nil for no path. It reads the file when first asked, since most queries never need it.
func geneNames(path string) index.Lexicon {
	if path == "" {
		return nil
	}
	open := sync.OnceValues(func() (*ground.Lexicon, error) { return ground.Open(path) })
	return func(name string) (string, error) {
		lexicon, err := open()
		if err != nil {
			return "", err
		}
		entity := schemas.Entity{Span: schemas.Span{Text: name}}
		lexicon.Article(&schemas.Article{}).Ground(&entity)
		return entity.Name, nil
	}
}
