//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

const pageSize = 20

// shapes are the kinds of query. Their capitalised parts are filled from articles drawn at random, so common words
// and genes are asked for as often as they occur. OTHER is a gene from another article, and often gives no hit.
var shapes = []string{
	`WORD`, `WORD OR OTHER`, `PHRASE`, `STEM`, `GENE GENIA:TYPE`, `gene:GENE`, `gene:GENE gene:OTHER`,
	`event(type:TYPE theme:GENE)`, `event(cause:OTHER theme:GENE)`, `theme:GENE confidence:0.8 NOT pubtype:Review`,
	`type:TYPE negated:true published:2010..2015-06`, `gene:GENE NOT PHRASE`,
}

type drawnQuery struct {
	*query.Query
	shape string
}

func drawQueries(ctx context.Context, ix *index.Index, count int) ([]drawnQuery, error) {
	status, err := ix.Status(ctx)
	if err != nil {
		return nil, err
	}
	random, other := rand.New(rand.NewPCG(1, 2)), "TP53"
	var queries []drawnQuery
	for tries := 0; len(queries) < count; tries++ {
		if tries == 1000*count {
			return nil, errors.New("too few of the articles have events about genes")
		}
		result, err := ix.Article(ctx, strconv.FormatInt(1+random.Int64N(status.Articles), 10))
		if err != nil {
			return nil, err
		}
		words := strings.Fields(result.Summary.Abstract)
		if len(result.Events) == 0 || len(words) < 2 {
			continue
		}
		event, at := &result.Events[random.IntN(len(result.Events))], random.IntN(len(words)-1)
		theme := slices.IndexFunc(event.Arguments, func(a schemas.Argument) bool { return a.Entity != nil && query.IsGene(a.Entity) })
		if theme < 0 || len(words[at]) < 6 {
			continue
		}
		gene, shape := query.Term("", event.Arguments[theme].Entity.Text), shapes[len(queries)%len(shapes)]
		text := strings.NewReplacer("WORD", query.Term("", words[at]), "PHRASE", query.Term("", words[at]+" "+words[at+1]),
			"STEM", words[at][:6]+"*", "GENE", gene, "OTHER", other, "TYPE", event.Type).Replace(shape)
		if q, err := query.Parse(text); err == nil {
			queries, other = append(queries, drawnQuery{q, shape}), gene
		}
	}
	return queries, nil
}

// timeQueries times each query's first page once, through a connection that has cached nothing.
func (b *benchmark) timeQueries(ctx context.Context, writer *index.Index, queries []drawnQuery) error {
	status, err := writer.Status(ctx)
	if err != nil {
		return err
	}
	info, err := os.Stat(b.Index)
	if err != nil {
		return err
	}
	fmt.Printf("%d articles in %d MB, %d bytes each\n", status.Articles, info.Size()/1e6, info.Size()/status.Articles)
	ix, err := index.OpenReadOnly(ctx, b.Index)
	if err != nil {
		return err
	}
	defer ix.Close() //nolint:errcheck // It is only read.

	const all, counts = "every first page", "counts, of one query in 13"
	costs := map[string][]cost{}
	for i, q := range queries {
		took, err := measure(func() error {
			_, err := ix.Search(ctx, q.Query, "", pageSize)
			return err
		})
		costs[q.shape], costs[all] = append(costs[q.shape], took), append(costs[all], took)
		if err == nil && i%13 == 0 {
			took, err = measure(func() error {
				_, err := ix.Facets(ctx, q.Query, pageSize)
				return err
			})
			costs[counts] = append(costs[counts], took)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", q, err)
		}
	}
	fmt.Printf("  %-48s %-22s %s\n", "ms", "   p50    p95    max", "CPU: p50    p95    max")
	for _, name := range append(slices.Clone(shapes), all, counts) {
		if len(costs[name]) > 0 {
			fmt.Printf("  %-48s %s     %s\n", name, spread(costs[name], func(c cost) time.Duration { return c.wall }),
				spread(costs[name], func(c cost) time.Duration { return c.cpu }))
		}
	}
	return nil
}

func spread(costs []cost, of func(cost) time.Duration) string {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(of(a), of(b)) })
	at := func(percent int) float64 { return 1000 * of(costs[(len(costs)-1)*percent/100]).Seconds() }
	return fmt.Sprintf("%6.1f %6.1f %6.1f", at(50), at(95), at(100))
}

// standingQueries does an alert's matching, and sends nothing.
type standingQueries struct {
	queries          []drawnQuery
	changes, matches int
}

func (s *standingQueries) test(ctx context.Context, tx *index.Tx, changes []index.Change) (err error) {
	resolved := make([]*query.Query, len(s.queries))
	for i, q := range s.queries {
		if resolved[i], err = tx.Resolve(ctx, q.Query); err != nil {
			return err
		}
	}
	s.changes += len(changes)
	for _, change := range changes {
		for _, q := range resolved {
			if q.Matches(change.After) && !q.Matches(change.Before) {
				s.matches++
			}
		}
	}
	return nil
}
