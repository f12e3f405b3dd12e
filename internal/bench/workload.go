//go:build linux

package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/bioevents/bioevents/detector/text"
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
	readers := make([]*bufio.Scanner, len(sources))
	for i, source := range sources {
		file, err := os.Open(source)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		var content io.Reader = file
		if strings.HasSuffix(source, ".gz") {
			if content, err = gzip.NewReader(file); err != nil {
				return nil, fmt.Errorf("%s: %w", source, err)
			}
		}
		readers[i] = newLineScanner(content)
	}
	w := &workload{}
	for n := range abstracts {
		source, lines, line := sources[n%len(sources)], readers[n%len(sources)], n/len(sources)+1
		if !lines.Scan() {
			return nil, errors.Join(fmt.Errorf("%s has only %d abstracts: lower --abstracts", source, line-1), lines.Err())
		}
		article, err := schemas.DecodeArticle([]byte(pmid(n)), lines.Bytes())
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", source, line, err)
		}
		article.PMID = pmid(n)
		w.articles = append(w.articles, article)
	}
	for _, tokens := range sentences(texts(w.articles)) {
		w.tokens += len(tokens)
	}
	return w, nil
}

// firstPMID has as many digits as a real one.
const firstPMID = 10_000_000

func pmid(n int) string { return fmt.Sprint(firstPMID + n) }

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

func newLineScanner(text io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 16<<20)
	return lines
}
