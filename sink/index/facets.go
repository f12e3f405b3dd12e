package index

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

// The bounds on the work of Facets.
const (
	// maxCounted is how many of the newest hits the types and genes are counted in.
	maxCounted = 2_000
	// maxTried is how many articles are read to find them.
	maxTried = 5_000
	// maxSifted is how many are looked at, read or not.
	maxSifted = 20_000
	// maxTotal is how many hits are counted where that takes no reading.
	maxTotal = 100_000
)

// Facets sums up a query's hits.
type Facets struct {
	// Total is the number of hits if TotalExact, and otherwise there are at least so many.
	Total      int  `json:"total"`
	TotalExact bool `json:"total_exact"`
	// Counted is how many of the newest hits Types and Genes cover.
	Counted int `json:"counted"`
	// Types and Genes have the commonest first. Negated events do not count. A gene goes by its approved name or,
	// where it was not grounded, by its spelling.
	Types []Count `json:"types"`
	Genes []Count `json:"genes"`
}

// Count is the number of articles that have something.
type Count struct {
	Name     string `json:"name"`
	Articles int    `json:"articles"`
}

// Facets counts a query's hits, their types of event, and their topGenes commonest genes. It reads a bounded
// number of articles, however many there are.
func (ix *Index) Facets(ctx context.Context, q *query.Query, topGenes int) (Facets, error) {
	q, err := ix.Resolve(ctx, q)
	if err != nil {
		return Facets{}, err
	}
	facets, types, genes, tried := Facets{}, tally{}, tally{}, 0
	complete, err := ix.candidates(ctx, q, math.MaxInt64, maxSifted, func(id int64, d *query.Document) bool {
		if tried++; tried > maxTried || facets.Counted == maxCounted {
			return false
		}
		if q.Matches(d) {
			facets.Counted++
			for _, name := range query.Types(d.Result) {
				types.add(name, name, id)
			}
			genes.addGenes(d, id)
		}
		return true
	})
	facets.TotalExact = complete
	facets.Total, facets.Types, facets.Genes = facets.Counted, types.top(len(types)), genes.top(topGenes)
	if filter, exact := q.Filter(); err == nil && exact && !facets.TotalExact {
		err = ix.reader.QueryRowContext(ctx, `SELECT count(*) FROM (SELECT 1 FROM keys WHERE keys MATCH ? LIMIT ?)`,
			expression(filter), maxTotal).Scan(&facets.Total)
		facets.TotalExact = facets.Total < maxTotal
	}
	return facets, err
}

// tally counts each key once for each article.
type tally map[string]*tallied

type tallied struct {
	Count
	lastArticle int64
}

func (t tally) add(key, name string, article int64) *tallied {
	entry := t[key]
	if entry == nil {
		entry = &tallied{Count: Count{Name: name}}
		t[key] = entry
	}
	if entry.lastArticle != article {
		entry.Articles++
		entry.lastArticle = article
	}
	return entry
}

func (t tally) addGenes(d *query.Document, article int64) {
	for i := range d.Result.Summary.Entities {
		if entity := &d.Result.Summary.Entities[i]; query.IsGene(entity) {
			t.addGene(d, entity, article)
		}
	}
}

func (t tally) addGene(d *query.Document, entity *schemas.Entity, article int64) {
	switch spelling, name := d.NameKeys(entity); {
	case name != "":
		t.add(name, entity.Name, article).Name = entity.Name
	case len(spelling) > 1 && strings.ContainsFunc(spelling, unicode.IsLetter): // The 2 of "TSC1/2" names nothing.
		t.add(spelling, entity.Text, article)
	}
}

func (t tally) top(n int) []Count {
	counts := make([]Count, 0, len(t))
	for _, entry := range t {
		counts = append(counts, entry.Count)
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Articles-a.Articles, cmp.Compare(a.Name, b.Name)) })
	return counts[:min(max(n, 0), len(counts))]
}
