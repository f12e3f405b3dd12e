//go:build linux

package main

import (
	"iter"

	"github.com/bioevents/bioevents/detector/text"
	"github.com/bioevents/bioevents/internal/bench/rig"
	"github.com/bioevents/bioevents/schemas"
)

// workload is the abstracts that every side reads.
type workload struct {
	articles []schemas.Article
	tokens   int
}

// readWorkload takes abstracts from each source in turn. It numbers them all, since a compacted topic would drop
// a repeated PMID.
func readWorkload(sources []string, abstracts int) (*workload, error) {
	articles, err := rig.ReadAbstracts(sources, abstracts)
	if err != nil {
		return nil, err
	}
	w := &workload{articles: articles}
	for _, tokens := range sentences(texts(w.articles)) {
		w.tokens += len(tokens)
	}
	return w, nil
}

func texts(articles []schemas.Article) (fields []string) {
	for _, article := range articles {
		fields = append(fields, article.Title, article.Abstract)
	}
	return fields
}

// sentences yields each sentence's text and tokens, which the caller may keep.
func sentences(texts []string) iter.Seq2[string, []text.Token] {
	return func(yield func(string, []text.Token) bool) {
		for _, field := range texts {
			var document text.Document
			document.Split(field)
			for _, s := range document.Sentences {
				tokens := document.Tokens[s.First:s.Last]
				if !yield(field[tokens[0].Start:tokens[len(tokens)-1].End], tokens) {
					return
				}
			}
		}
	}
}

func jsonLines(articles []schemas.Article) (lines []byte) {
	for i := range articles {
		lines = append(articles[i].AppendJSON(lines), '\n')
	}
	return lines
}
