package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/bioevents/bioevents/schemas"
)

// ErrNotFound says that the index has never had a PMID.
var ErrNotFound = errors.New("no such article")

// Article returns the result that is held for a PMID. A deleted article has one too, with that status.
func (ix *Index) Article(ctx context.Context, pmid string) (*schemas.Result, error) {
	result, err := scanRecord(ix.reader.QueryRowContext(ctx, `SELECT record FROM articles WHERE pmid = ?`, pmid))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("%w: %.40q", ErrNotFound, pmid)
	}
	return result, err
}

// Recent is an article, and the number of its last change.
type Recent struct {
	Sequence int64
	Result   *schemas.Result
}

// Latest returns up to limit of the articles that have changed after a Sequence, deleted ones included. The last
// to change comes first.
func (ix *Index) Latest(ctx context.Context, after int64, limit int) ([]Recent, error) {
	var (
		latest   = []Recent{}
		sequence int64
		record   []byte
	)
	err := eachRow(ctx, ix.reader, `SELECT sequence, record FROM articles WHERE sequence > ? ORDER BY sequence DESC LIMIT ?`,
		[]any{after, max(limit, 0)}, []any{&sequence, &record}, func() error {
			result, err := decodeRecord(record)
			latest = append(latest, Recent{sequence, result})
			return err
		})
	if err != nil {
		return nil, err
	}
	return latest, nil
}
