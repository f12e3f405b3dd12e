package alert

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
)

// storeFormat is the version of the tables below, which share the index's file and its transactions.
const storeFormat = 1

// alert_history is at once the record of who has been told what, the feeds' entries and the outbox's bodies. It
// outlives a query's removal, so that putting the query back repeats nothing. Times are in Unix milliseconds.
const tables = `
CREATE TABLE IF NOT EXISTS alert_queries (name TEXT PRIMARY KEY, start TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS alert_history (
	seq INTEGER PRIMARY KEY, query TEXT NOT NULL, pmid TEXT NOT NULL, type TEXT NOT NULL, raised INTEGER NOT NULL, body BLOB NOT NULL,
	UNIQUE (pmid, query, type)) STRICT;
CREATE INDEX IF NOT EXISTS alert_feeds ON alert_history (query);
CREATE TABLE IF NOT EXISTS alert_outbox (
	destination TEXT NOT NULL, seq INTEGER NOT NULL, due INTEGER NOT NULL DEFAULT 0, aside INTEGER NOT NULL DEFAULT 0,
	PRIMARY KEY (destination, seq)) STRICT, WITHOUT ROWID;`

// store is the alerts' tables.
type store struct{ *index.Index }

func (s store) create(ctx context.Context) error {
	return s.Write(ctx, func(tx *index.Tx) error {
		if _, err := tx.ExecContext(ctx, fmt.Sprintf(`CREATE TABLE IF NOT EXISTS alert_format AS SELECT %d AS format`, storeFormat)); err != nil {
			return err
		}
		var format int
		if err := tx.QueryRowContext(ctx, `SELECT format FROM alert_format`).Scan(&format); err != nil {
			return err
		}
		if format != storeFormat {
			return fmt.Errorf("the index holds alerts of format %d, and this program reads format %d: use the bioevents that wrote it", format, storeFormat)
		}
		_, err := tx.ExecContext(ctx, tables)
		return err
	})
}

func (s store) exec(ctx context.Context, statement string, args ...any) error {
	return s.Write(ctx, func(tx *index.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error)
}

func collect[T any](ctx context.Context, from querier, scan func(*sql.Rows) (T, error), statement string, args ...any) ([]T, error) {
	rows, err := from.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var found []T
	for rows.Next() {
		row, err := scan(rows)
		if err != nil {
			return nil, err
		}
		found = append(found, row)
	}
	return found, rows.Err()
}

// entry is a row of the history.
type entry struct {
	seq int64
	*schemas.Alert
}

// scanEntry reads the columns seq and body.
func scanEntry(rows *sql.Rows) (e entry, err error) {
	var body sql.RawBytes
	if err = rows.Scan(&e.seq, &body); err == nil {
		e.Alert, err = schemas.DecodeAlert(body)
	}
	return e, err
}

// record adds an alert to the history and to each destination's outbox, unless it has been raised before.
func record(ctx context.Context, tx *index.Tx, alert *schemas.Alert, body []byte, destinations []string) (isNew bool, _ error) {
	result, err := tx.ExecContext(ctx, `INSERT INTO alert_history (query, pmid, type, raised, body) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		alert.Query.Name, alert.PMID, string(alert.Type), alert.Timestamp.UnixMilli(), body)
	if err != nil {
		return false, err
	}
	if added, err := result.RowsAffected(); err != nil || added == 0 {
		return false, err
	}
	seq, err := result.LastInsertId()
	if err != nil {
		return false, err
	}
	for _, destination := range destinations {
		if _, err := tx.ExecContext(ctx, `INSERT INTO alert_outbox (destination, seq) VALUES (?, ?)`, destination, seq); err != nil {
			return false, err
		}
	}
	return true, nil
}
