package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

const (
	defaultLimit = 20
	maxLimit     = 100
	topGenes     = 20
)

func queryOf(r *http.Request) (*query.Query, error) {
	// URL.Query drops a pair that it cannot read, which would turn the query into one for every article.
	parameters, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, refusal(http.StatusBadRequest, "The address is not properly escaped: %v.", err)
	}
	q, err := query.Parse(parameters.Get("q"))
	if mistake, ok := errors.AsType[*query.Error](err); ok {
		return nil, &problem{http.StatusBadRequest, mistake.Message, &place{mistake.Start, mistake.End}}
	}
	return q, err
}

func limitOf(r *http.Request) (int, error) {
	given := r.URL.Query().Get("limit")
	if given == "" {
		return defaultLimit, nil
	}
	limit, err := strconv.Atoi(given)
	if err != nil || limit < 1 || limit > maxLimit {
		return 0, refusal(http.StatusBadRequest, "The limit must be a whole number from 1 to %d.", maxLimit)
	}
	return limit, nil
}

type hits struct {
	Hits []hit  `json:"hits"`
	Next string `json:"next,omitempty"`
}

type hit struct {
	result
	Evidence query.Evidence `json:"evidence"`
}

func (s *server) search(ctx context.Context, r *http.Request) (any, error) {
	q, err := queryOf(r)
	if err != nil {
		return nil, err
	}
	limit, err := limitOf(r)
	if err != nil {
		return nil, err
	}
	page, err := s.Index.Search(ctx, q, r.URL.Query().Get("cursor"), limit)
	if errors.Is(err, index.ErrBadCursor) {
		return nil, refusal(http.StatusBadRequest, "The cursor must be the next of an earlier page.")
	}
	body := hits{Hits: []hit{}, Next: page.Next}
	for _, h := range page.Hits {
		body.Hits = append(body.Hits, hit{newResult(h.Result), h.Evidence})
	}
	return body, err
}

type counts struct {
	Articles int     `json:"articles"`
	Exact    bool    `json:"exact"`
	Counted  int     `json:"counted"`
	Types    []count `json:"types"`
	Genes    []count `json:"genes"`
}

type count struct {
	Name     string `json:"name"`
	Articles int    `json:"articles"`
	// Query finds those articles.
	Query string `json:"query"`
}

func (s *server) counts(ctx context.Context, r *http.Request) (any, error) {
	q, err := queryOf(r)
	if err != nil {
		return nil, err
	}
	facets, err := s.Index.Facets(ctx, q, topGenes)
	if err != nil {
		return nil, err
	}
	withQueries := func(field string, found []index.Count) []count {
		list := make([]count, len(found))
		for i, c := range found {
			term := query.Term(field, c.Name)
			list[i] = count{c.Name, c.Articles, q.Narrowed(term)}
			// A second click on a count does not repeat its term.
			if c.Articles == facets.Counted && strings.Contains(" "+q.String()+" ", " "+term+" ") {
				list[i].Query = q.String()
			}
		}
		return list
	}
	return counts{facets.Total, facets.TotalExact, facets.Counted, withQueries("type", facets.Types), withQueries("gene", facets.Genes)}, nil
}
