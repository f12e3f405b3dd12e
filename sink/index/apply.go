package index

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

// Update is a whole result, and where it came from.
type Update struct {
	Result schemas.Result
	Origin schemas.Origin
	// Partition, Offset and Time are those of its article message in the topic of events.
	Partition int
	Offset    int64
	Time      time.Time
}

// Change is an Update that altered an article. Duplicates and older results are none.
type Change struct {
	// Before is nil for a PMID that is new. Either may be a deleted article.
	Before, After *query.Document
	Origin        schemas.Origin
	Partition     int
	Offset        int64
	Time          time.Time
}

// Hook is given each batch's changes, in order, inside its transaction and after they have been written. It is also
// called for a batch with none. An error undoes the batch.
type Hook func(ctx context.Context, tx *Tx, changes []Change) error

// Put is Apply for results that come from no topic.
func (ix *Index) Put(ctx context.Context, results ...schemas.Result) error {
	updates := make([]Update, len(results))
	for i := range results {
		updates[i].Result = results[i]
	}
	return ix.Apply(ctx, updates, nil)
}

// Apply takes, in one transaction, each result that is not older than the one held for its PMID. hook may be nil.
func (ix *Index) Apply(ctx context.Context, updates []Update, hook Hook) error {
	entries := make([]*entry, len(updates))
	for i := range updates {
		entries[i] = newEntry(&updates[i])
	}
	return ix.Write(ctx, func(tx *Tx) error { return tx.apply(ctx, entries, hook) })
}

// entry is an Update with all the work done that needs no transaction.
type entry struct {
	*Update
	document *query.Document
	record   []byte
	pairs    []byte
	keys     string
	keysHash int64
}

func newEntry(update *Update) *entry {
	e := &entry{Update: update, document: query.NewDocument(&update.Result), record: encodeRecord(&update.Result)}
	keys := e.document.Keys()
	for _, key := range keys {
		e.keysHash += int64(xxh3.HashString(key))
	}
	e.keys, e.pairs = strings.Join(keys, " "), e.document.Pairs()
	return e
}

// batch is the writing of one transaction's entries.
type batch struct {
	find, lastID, insert, remove, touch *sql.Stmt

	articles, sequence int64
	// The inverted index is written last and in the order of ids, since any other makes it start a new segment.
	staleKeys []int64
	freshKeys map[int64]string
	// lastIDs is the highest id in use for each day that has been looked up.
	lastIDs map[int64]int64
	changes []Change
}

func (tx *Tx) apply(ctx context.Context, entries []*entry, hook Hook) (err error) {
	b := batch{freshKeys: map[int64]string{}, lastIDs: map[int64]int64{}}
	for place, statement := range map[**sql.Stmt]string{
		&b.find:   `SELECT id, input_timestamp, input_offset, keys_hash, record FROM articles WHERE pmid = ?`,
		&b.lastID: `SELECT coalesce(max(id), ?1) FROM articles WHERE id BETWEEN ?1 AND ?2`,
		&b.insert: `INSERT INTO articles VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		&b.remove: `DELETE FROM articles WHERE id = ?`,
		&b.touch:  `UPDATE articles SET input_timestamp = ?, input_offset = ? WHERE id = ?`,
	} {
		if *place, err = tx.PrepareContext(ctx, statement); err != nil {
			return err
		}
	}
	if err := tx.QueryRowContext(ctx, `SELECT articles, sequence FROM state`).Scan(&b.articles, &b.sequence); err != nil {
		return err
	}
	// The transaction ends with ctx. Watching it in each statement too would cost a goroutine each.
	unwatched := context.WithoutCancel(ctx)
	for _, e := range entries {
		if err := b.take(unwatched, e); err != nil {
			return fmt.Errorf("storing article %q: %w", e.Result.Summary.PMID, err)
		}
	}
	if _, err := tx.ExecContext(ctx, `UPDATE state SET articles = ?, sequence = ?`, b.articles, b.sequence); err != nil {
		return err
	}
	if err := tx.learnNames(unwatched, b.changes); err != nil {
		return err
	}
	if err := b.writeKeys(unwatched, tx); err != nil || hook == nil {
		return err
	}
	return hook(ctx, tx, b.changes)
}

// held is what the index has for a PMID. Its result is nil if that is nothing.
type held struct {
	id, keysHash int64
	origin       schemas.Origin
	record       []byte
	result       *schemas.Result
}

func (b *batch) lookUp(ctx context.Context, pmid string) (h held, err error) {
	err = b.find.QueryRowContext(ctx, pmid).Scan(&h.id, &h.origin.Timestamp, &h.origin.Offset, &h.keysHash, &h.record)
	if errors.Is(err, sql.ErrNoRows) {
		return h, nil
	}
	if err == nil {
		h.result, err = decodeRecord(h.record)
	}
	return h, err
}

func (b *batch) take(ctx context.Context, e *entry) error {
	summary := &e.Result.Summary
	old, err := b.lookUp(ctx, summary.PMID)
	if err != nil {
		return err
	}
	change := Change{After: e.document, Origin: e.Origin, Partition: e.Partition, Offset: e.Offset, Time: e.Time}
	if old.result != nil {
		if !summary.Order(e.Origin).Replaces(old.result.Summary.Order(old.origin)) {
			return nil
		}
		if bytes.Equal(old.record, e.record) {
			_, err := b.touch.ExecContext(ctx, e.Origin.Timestamp, e.Origin.Offset, old.id)
			return err
		}
		if _, err := b.remove.ExecContext(ctx, old.id); err != nil {
			return err
		}
		change.Before = query.NewDocument(old.result)
	}
	id := old.id
	if day, dated := dayOf(e.Update); old.result == nil || dated && day != id>>dayShift {
		if id, err = b.newID(ctx, day); err != nil {
			return err
		}
	}
	if id != old.id || e.keysHash != old.keysHash {
		if old.result != nil {
			b.staleKeys = append(b.staleKeys, old.id)
			delete(b.freshKeys, old.id)
		}
		b.freshKeys[id] = e.keys
	}
	b.articles += standing(&e.Result) - standing(old.result)
	b.sequence++
	b.changes = append(b.changes, change)
	_, err = b.insert.ExecContext(ctx, id, summary.PMID, b.sequence, e.Origin.Timestamp, e.Origin.Offset, e.keysHash, e.pairs, e.record)
	return err
}

func standing(result *schemas.Result) int64 {
	if result == nil || result.Summary.Status == schemas.StatusDeleted {
		return 0
	}
	return 1
}

const (
	// dayShift leaves room for 268 million articles a day.
	dayShift = 28
	// firstDay, in days before 1970, is earlier than any date that query.Period reads.
	firstDay = 140_000
)

// dayOf returns the day by which an article is sorted: its own date if that has come, or else its arrival.
func dayOf(update *Update) (day int64, dated bool) {
	when := time.Now()
	for _, date := range [...]string{update.Result.Summary.Added, update.Result.Summary.Published} {
		if first, _, ok := query.Period(date); ok && first.Before(when) {
			when, dated = first, true
			break
		}
	}
	return (when.Unix() + firstDay*86400) / 86400, dated
}

// newID returns the day, followed by a count within it. So the inverted index yields the newest articles first
// with no sorting, and a revision of an old paper keeps its place.
func (b *batch) newID(ctx context.Context, day int64) (int64, error) {
	last, ok := b.lastIDs[day]
	if !ok {
		if err := b.lastID.QueryRowContext(ctx, day<<dayShift, (day+1)<<dayShift-1).Scan(&last); err != nil {
			return 0, err
		}
	}
	b.lastIDs[day] = last + 1
	return last + 1, nil
}

func (b *batch) writeKeys(ctx context.Context, tx *Tx) error {
	remove, err := tx.PrepareContext(ctx, `DELETE FROM keys WHERE rowid = ?`)
	if err != nil {
		return err
	}
	slices.Sort(b.staleKeys)
	for _, id := range slices.Compact(b.staleKeys) {
		if _, err := remove.ExecContext(ctx, id); err != nil {
			return err
		}
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO keys (rowid, list) VALUES (?, ?)`)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(b.freshKeys)) {
		if keys := b.freshKeys[id]; keys != "" {
			if _, err := insert.ExecContext(ctx, id, keys); err != nil {
				return err
			}
		}
	}
	return nil
}
