package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

// ErrBadCursor says that a cursor is not one that Search gave.
var ErrBadCursor = errors.New("bad cursor")

// Hit is an article that answers a query, and why it does.
type Hit struct {
	Result *schemas.Result
	query.Evidence
}

// Page is some of a query's hits.
type Page struct {
	Hits []Hit
	// Next is the cursor of the following page, or "" if there is none.
	Next string
}

const cursorBase = 36

// Search returns up to limit hits, from a page's cursor or, if that is "", from the start. The newest paper comes
// first: by the day that it entered PubMed, or else was published, or else reached the index. Articles that arrive
// or are revised meanwhile do not shift the pages.
func (ix *Index) Search(ctx context.Context, q *query.Query, cursor string, limit int) (Page, error) {
	from := int64(math.MaxInt64)
	if cursor != "" {
		var err error
		if from, err = strconv.ParseInt(cursor, cursorBase, 64); err != nil || from <= 0 {
			return Page{}, fmt.Errorf("%w: %.40q", ErrBadCursor, cursor)
		}
	}
	q, err := ix.Resolve(ctx, q)
	if err != nil {
		return Page{}, err
	}
	page := Page{Hits: []Hit{}}
	_, err = ix.candidates(ctx, q, from, math.MaxInt, func(id int64, d *query.Document) bool {
		switch {
		case !q.Matches(d):
		case len(page.Hits) >= limit:
			page.Next = strconv.FormatInt(id, cursorBase)
		default:
			page.Hits = append(page.Hits, Hit{d.Result, q.Explain(d)})
		}
		return page.Next == ""
	})
	return page, err
}

// All yields every hit in Search's order, and stops after an error. It holds no transaction open, so a slow
// reader costs the writer nothing; each article is whole, and as it stood when it was reached.
func (ix *Index) All(ctx context.Context, q *query.Query) iter.Seq2[Hit, error] {
	return func(yield func(Hit, error) bool) {
		q, err := ix.Resolve(ctx, q)
		if err == nil {
			_, err = ix.candidates(ctx, q, math.MaxInt64, math.MaxInt, func(_ int64, d *query.Document) bool {
				return !q.Matches(d) || yield(Hit{d.Result, q.Explain(d)}, nil)
			})
		}
		if err != nil {
			yield(Hit{}, err)
		}
	}
}

// The ids that are fetched at once grow from about a page to many.
const (
	firstIDs = 32
	mostIDs  = 16_384
)

// candidates calls yield with the articles that may match a query, from an id downwards, until it returns false
// or most have been sifted. It reports whether it came to their end.
func (ix *Index) candidates(ctx context.Context, q *query.Query, from int64, most int, yield func(int64, *query.Document) bool) (bool, error) {
	filter, exact := q.Filter()
	match := expression(filter)
	statement := `SELECT keys.rowid, pairs FROM keys CROSS JOIN articles ON id = keys.rowid`
	if exact {
		statement = `SELECT rowid, NULL FROM keys`
	}
	statement += ` WHERE keys MATCH ? AND keys.rowid <= ? ORDER BY keys.rowid DESC LIMIT ?`
	read, err := ix.reader.PrepareContext(ctx, `SELECT record FROM articles WHERE id = ?`)
	if err != nil {
		return false, err
	}
	defer read.Close() //nolint:errcheck // It only reads.
	for wanted := firstIDs; most > 0; wanted = min(8*wanted, mostIDs) {
		var (
			ids   []int64
			pairs sql.RawBytes
		)
		// The statement ends before yield is called, which may take long.
		err := eachRow(ctx, ix.reader, statement, []any{match, from, most}, []any{&from, &pairs}, func() error {
			if q.MayMatch(query.Pairs(pairs)) {
				ids = append(ids, from)
			}
			if most--; len(ids) == wanted {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			return false, err
		}
		for _, id := range ids {
			result, err := scanRecord(read.QueryRow(id))
			if errors.Is(err, sql.ErrNoRows) {
				continue // A revision has just changed its date.
			}
			if err = cmp.Or(err, ctx.Err()); err != nil || !yield(id, query.NewDocument(result)) {
				return false, err
			}
		}
		if len(ids) < wanted {
			return most > 0, nil
		}
		from--
	}
	return false, nil
}

var errEnough = errors.New("enough")

func scanRecord(row *sql.Row) (*schemas.Result, error) {
	var record []byte
	if err := row.Scan(&record); err != nil {
		return nil, err
	}
	return decodeRecord(record)
}

// expression writes a filter in FTS5's syntax. Keys hold no quotes, so nothing in one can be taken for syntax.
func expression(f *query.Filter) string {
	switch {
	case f.Op == query.FilterPrefix:
		return `"` + f.Key + `"*`
	case len(f.Parts) == 0:
		return `"` + f.Key + `"` // The empty phrase matches nothing.
	}
	parts := make([]string, len(f.Parts))
	for i, part := range f.Parts {
		// NOT binds tightest and OR loosest. FTS5's parser has room for few brackets.
		if parts[i] = expression(part); len(part.Parts) > 0 && (f.Op == query.FilterExcept || part.Op == query.FilterAny) {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, connectives[f.Op])
}

var connectives = map[query.FilterOp]string{query.FilterAll: " AND ", query.FilterAny: " OR ", query.FilterExcept: " NOT "}
