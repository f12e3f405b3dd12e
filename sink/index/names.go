package index

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

// The table gene_names counts the articles in which a spelling was grounded to a name, both as query.NameKey
// writes them. So searching needs no lexicon, and follows whichever one the workers had.

// usualShare is the part of a spelling's articles that must agree on its name.
const usualShare = 0.75

type naming struct{ spelling, name string }

func namings(document *query.Document) map[naming]*schemas.Entity {
	if document == nil {
		return nil
	}
	found := map[naming]*schemas.Entity{}
	for i := range document.Result.Summary.Entities {
		if entity := &document.Result.Summary.Entities[i]; entity.Name != "" {
			spelling, name := document.NameKeys(entity)
			found[naming{spelling, name}] = entity
		}
	}
	return found
}

func (tx *Tx) learnNames(ctx context.Context, changes []Change) error {
	counts, genes := map[naming]int{}, map[string]*schemas.Entity{}
	for _, change := range changes {
		before := namings(change.Before)
		for n, entity := range namings(change.After) {
			if before[n] == nil {
				genes[n.name] = entity
				if n.spelling != n.name {
					counts[n]++
				}
			}
		}
	}
	introduce, err := tx.PrepareContext(ctx, `INSERT OR IGNORE INTO gene_names VALUES (?1, ?1, 0)`)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(genes)) {
		result, err := introduce.ExecContext(ctx, name)
		if err != nil {
			return err
		}
		if added, _ := result.RowsAffected(); added > 0 { // The driver's never fails.
			for namespace, id := range genes[name].IDs {
				counts[naming{query.NameKey(namespace + ":" + id), name}]++
			}
		}
	}
	count, err := tx.PrepareContext(ctx, `INSERT INTO gene_names VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET articles = articles + ?3`)
	if err != nil {
		return err
	}
	for n, articles := range counts {
		if _, err := count.ExecContext(ctx, n.spelling, n.name, articles); err != nil {
			return err
		}
	}
	return nil
}

// Lexicon returns the approved name that a gene's name stands for, or "". It is called concurrently.
type Lexicon func(name string) (string, error)

// UseLexicon has queries look up the names that no article has had grounded. Call it before any other method.
func (ix *Index) UseLexicon(lexicon Lexicon) { ix.lexicon = lexicon }

// Resolve returns a query that knows the gene names that the index has seen, so that ERK2 also finds MAPK1.
// The index's own searches do this themselves.
func (ix *Index) Resolve(ctx context.Context, q *query.Query) (*query.Query, error) {
	return ix.newNames().resolve(ctx, ix.reader, q)
}

// Resolve is Index.Resolve with what the transaction has written so far.
func (tx *Tx) Resolve(ctx context.Context, q *query.Query) (*query.Query, error) {
	return tx.names.resolve(ctx, tx, q)
}

// names remembers the approved names that it has looked up.
type names struct {
	lexicon Lexicon
	known   map[string]string
}

func (ix *Index) newNames() names { return names{ix.lexicon, map[string]string{}} }

func (n names) resolve(ctx context.Context, db querier, q *query.Query) (_ *query.Query, failure error) {
	resolved := q.Resolve(func(typed string) string {
		name, ok := n.known[typed]
		if !ok {
			var err error
			name, err = n.approved(ctx, db, typed)
			n.known[typed], failure = name, cmp.Or(failure, err)
		}
		return name
	})
	return resolved, failure
}

// approved returns "" for a name that is unknown, ambiguous, or itself approved.
func (n names) approved(ctx context.Context, db querier, typed string) (usual string, _ error) {
	var (
		spelling, name      = query.NameKey(typed), ""
		articles, most, all float64
		approved            bool
	)
	err := eachRow(ctx, db, `SELECT name, articles FROM gene_names WHERE spelling = ?`, []any{spelling}, []any{&name, &articles}, func() error {
		if articles > most {
			usual, most = name, articles
		}
		all, approved = all+articles, approved || name == spelling
		return nil
	})
	switch {
	case err != nil || approved || most < usualShare*all:
		return "", err
	case usual == "" && n.lexicon != nil:
		return n.lexicon(typed)
	}
	return usual, nil
}
