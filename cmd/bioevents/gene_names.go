package main

import (
	"sync"

	"github.com/bioevents/bioevents/detector/ground"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
)

// geneNameFlags are the flags of the commands that take a query and run no detector.
type geneNameFlags struct {
	Genes string `placeholder:"FILE" help:"HGNC's complete set, to look up the query's gene names that no article in the index has."`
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
