// Package index keeps the newest result of each article in one SQLite file, and searches it.
//
// One process writes, and any number read at the same time. A batch of articles, the topic's offsets, the events
// that still wait for their article, and whatever a Hook writes are committed together or not at all.
package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/bioevents/bioevents/sink/query"
)

// Format is the version of the file. It covers the tables, the records and the keys that package query makes.
const Format = 1

// applicationID is "BioE", and tells an index from other SQLite files.
const applicationID = 0x42696f45

// The causes that the errors of Open and OpenReadOnly can wrap, besides os.ErrNotExist.
var (
	ErrNotIndex = errors.New("not an index of bioevents")
	ErrFormat   = errors.New("unknown format")
	ErrInUse    = errors.New("another process is writing to it")
)

// An article's id gives its place in search results; see newID. The table keys is the inverted index. It holds
// no positions, since query.Matches has the last word on each article.
const tables = `
CREATE TABLE articles (
	id INTEGER PRIMARY KEY, pmid TEXT NOT NULL UNIQUE, sequence INTEGER NOT NULL UNIQUE,
	input_timestamp INTEGER NOT NULL, input_offset INTEGER NOT NULL, keys_hash INTEGER NOT NULL,
	pairs BLOB NOT NULL, record BLOB NOT NULL);
CREATE VIRTUAL TABLE keys USING fts5(
	list, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '` + query.KeySymbols + `'");
INSERT INTO keys (keys, rank) VALUES ('automerge', 8);
CREATE TABLE gene_names (
	spelling TEXT, name TEXT, articles INTEGER NOT NULL, PRIMARY KEY (spelling, name)) WITHOUT ROWID;
CREATE TABLE pending (
	arrival INTEGER PRIMARY KEY, input_partition INTEGER NOT NULL, input_offset INTEGER NOT NULL,
	input_timestamp INTEGER NOT NULL, message BLOB NOT NULL);
CREATE TABLE offsets (partition INTEGER PRIMARY KEY, next INTEGER NOT NULL);
CREATE TABLE state (articles INTEGER NOT NULL, sequence INTEGER NOT NULL, topic TEXT NOT NULL, topic_id TEXT NOT NULL);
INSERT INTO state VALUES (0, 0, '', '');`

// Index is an open file. It is safe for concurrent use.
type Index struct {
	reader *sql.DB
	// writer has one connection. It and lock are nil in an index that is only read.
	writer *sql.DB
	lock   *flock.Flock
	// lexicon may be nil.
	lexicon Lexicon
}

// Open opens an index to write and read it, and creates it if there is none. Until Close, it keeps other writers
// out with a lock on the file path+".lock".
func Open(ctx context.Context, path string) (*Index, error) {
	ix := &Index{}
	return ix.opened(path, ix.openToWrite(ctx, path))
}

// OpenReadOnly opens an index that another process may be writing.
func OpenReadOnly(ctx context.Context, path string) (*Index, error) {
	ix := &Index{}
	return ix.opened(path, ix.openToRead(ctx, path))
}

func (ix *Index) opened(path string, err error) (*Index, error) {
	if err == nil {
		return ix, nil
	}
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code() == sqlite3.SQLITE_NOTADB {
		err = ErrNotIndex
	}
	return nil, errors.Join(fmt.Errorf("opening index %s: %w", path, err), ix.Close())
}

func (ix *Index) openToWrite(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return ErrNotIndex
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return err
	}
	// A power cut can undo the last commits, offsets included, but leaves the file whole.
	var err error
	ix.writer, err = connect(path, url.Values{"_txlock": {"immediate"}, "_pragma": {
		"page_size(8192)", "synchronous(normal)", "cache_size(-65536)", "wal_autocheckpoint(8192)", "journal_size_limit(134217728)",
	}})
	if err != nil {
		return err
	}
	ix.writer.SetMaxOpenConns(1)
	var objects int
	if err := ix.writer.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema`).Scan(&objects); err != nil {
		return err
	}
	if err := ix.lockOut(path); err != nil {
		return err
	}
	if objects == 0 {
		if err := ix.create(ctx); err != nil {
			return err
		}
	}
	if err := ix.openToRead(ctx, path); err != nil {
		return err
	}
	// A copy made with VACUUM INTO has lost the mode that lets readers in beside the writer.
	_, err = ix.writer.ExecContext(ctx, `PRAGMA journal_mode = wal`)
	return err
}

// lockOut goes by the file's real name, which a link has once SQLite has made its target.
func (ix *Index) lockOut(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	ix.lock = flock.New(target + ".lock")
	if locked, err := ix.lock.TryLock(); err != nil || locked {
		return err
	}
	return ErrInUse
}

func (ix *Index) create(ctx context.Context) error {
	return ix.Write(ctx, func(tx *Tx) error {
		_, err := tx.ExecContext(ctx, fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d; %s", applicationID, Format, tables))
		return err
	})
}

func (ix *Index) openToRead(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() {
		return ErrNotIndex
	}
	if ix.reader, err = connect(path, url.Values{"mode": {"ro"}, "_pragma": {"cache_size(-16384)"}}); err != nil {
		return err
	}
	connections := 4 * runtime.GOMAXPROCS(0)
	ix.reader.SetMaxOpenConns(connections)
	ix.reader.SetMaxIdleConns(connections)
	var application, format int
	err = ix.reader.QueryRowContext(ctx, `SELECT * FROM pragma_application_id, pragma_user_version`).Scan(&application, &format)
	switch {
	case err != nil:
		return err
	case application != applicationID:
		return ErrNotIndex
	case format != Format:
		return fmt.Errorf("%w: it has format %d, and this program reads format %d", ErrFormat, format, Format)
	}
	return nil
}

func connect(path string, settings url.Values) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	settings.Set("_busy_timeout", "10000")
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: settings.Encode()}).String())
}

// Close waits for the statements that have begun.
func (ix *Index) Close() (err error) {
	// The writer goes last, so that it can fold the log into the file.
	for _, db := range []*sql.DB{ix.reader, ix.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	if ix.lock != nil {
		err = errors.Join(err, ix.lock.Close())
	}
	return err
}

// Reader returns connections that only read, for the tables that a Hook keeps.
func (ix *Index) Reader() *sql.DB { return ix.reader }

// Tx is a write transaction. Its receiver may keep tables of its own, and neither commits nor rolls back.
type Tx struct {
	*sql.Tx
	names names
}

// Write runs a function in a write transaction, and commits unless it fails. Writes take turns, so it must not be
// called from a Hook.
func (ix *Index) Write(ctx context.Context, write func(*Tx) error) error {
	if ix.writer == nil {
		return errors.New("the index is open only for reading")
	}
	tx, err := ix.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit it does nothing, and otherwise there is an error already.
	if err := write(&Tx{Tx: tx, names: ix.newNames()}); err != nil {
		return err
	}
	return tx.Commit()
}

// querier is a transaction or a pool of connections.
type querier interface {
	QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error)
}

// eachRow scans each row of a statement into the same places, and calls use after each.
func eachRow(ctx context.Context, db querier, statement string, args, into []any, use func() error) error {
	rows, err := db.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	defer rows.Close() //nolint:errcheck // Err reports what went wrong.
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := use(); err != nil {
			return err
		}
	}
	return rows.Err()
}
