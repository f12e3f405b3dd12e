package web

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/export"
	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

// result is an article's messages, as the events topic has them.
type result struct {
	Article *schemas.Summary `json:"article"`
	Events  []schemas.Event  `json:"events"`
}

func newResult(r *schemas.Result) result { return result{&r.Summary, orEmpty(r.Events)} }

// wholeResult adds a query for each grounded gene, so that the page need not know how to quote one.
type wholeResult struct {
	result
	GeneQueries map[string]string `json:"gene_queries"`
}

func newWholeResult(r *schemas.Result) wholeResult {
	queries := map[string]string{}
	for _, entity := range r.Summary.Entities {
		if entity.Name != "" {
			queries[entity.Name] = query.Term("gene", entity.Name)
		}
	}
	return wholeResult{newResult(r), queries}
}

func (s *server) article(ctx context.Context, r *http.Request) (any, error) {
	pmid := strings.TrimSpace(r.PathValue("pmid"))
	found, err := s.Index.Article(ctx, pmid)
	if errors.Is(err, index.ErrNotFound) {
		return nil, refusal(http.StatusNotFound, "The index has no article %.*q.", schemas.MaxPMIDLength, pmid)
	}
	if err != nil {
		return nil, err
	}
	return newWholeResult(found), nil
}

func (s *server) latest(ctx context.Context, r *http.Request) (any, error) {
	limit, err := limitOf(r)
	if err != nil {
		return nil, err
	}
	recent, err := s.Index.Latest(ctx, 0, limit)
	results := make([]result, len(recent))
	for i := range recent {
		results[i] = newResult(recent[i].Result)
	}
	return map[string]any{"results": results}, err
}

func (s *server) status(ctx context.Context, _ *http.Request) (any, error) {
	var formats []map[string]string
	for _, format := range export.Formats() {
		formats = append(formats, map[string]string{"name": format.Name, "title": format.Title})
	}
	status, err := s.Index.Status(ctx)
	return map[string]any{"articles": status.Articles, "sequence": status.Sequence, "detects": s.Detect != nil, "formats": formats}, err
}
