// Package rig is what the benchmark programs share: reading real abstracts, and writing figures into a page.
package rig

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/bioevents/bioevents/internal/unpack"
	"github.com/bioevents/bioevents/schemas"
)

// FirstPMID has as many digits as a real one.
const FirstPMID = 10_000_000

// PMID is that of the nth abstract.
func PMID(n int) string { return fmt.Sprint(FirstPMID + n) }

// ReadAbstracts takes abstracts from each source in turn. It numbers them all, since a compacted topic would drop
// a repeated PMID.
func ReadAbstracts(sources []string, abstracts int) ([]schemas.Article, error) {
	readers := make([]*bufio.Scanner, len(sources))
	for i, source := range sources {
		file, err := os.Open(source)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		content, err := unpack.Text(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		readers[i] = Lines(content)
	}
	var articles []schemas.Article
	for n := range abstracts {
		source, lines, line := sources[n%len(sources)], readers[n%len(sources)], n/len(sources)+1
		if !lines.Scan() {
			return nil, errors.Join(fmt.Errorf("%s has only %d abstracts: lower --abstracts", source, line-1), lines.Err())
		}
		article, err := schemas.DecodeArticle([]byte(PMID(n)), lines.Bytes())
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", source, line, err)
		}
		article.PMID = PMID(n)
		articles = append(articles, article)
	}
	return articles, nil
}

// Lines scans lines as long as any message.
func Lines(text io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 16<<20)
	return lines
}
