package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, path string) *Index {
	t.Helper()
	ix, err := Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { check(t, ix.Close()) })
	return ix
}

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "index.db") }

func parse(t testing.TB, text string) *query.Query {
	t.Helper()
	q, err := query.Parse(text)
	check(t, err)
	return q
}

func article(pmid, title string) schemas.Result {
	return schemas.Result{Summary: schemas.Summary{PMID: pmid, Status: schemas.StatusCurrent, Title: title}}
}

// found returns the PMIDs of a query's hits, in order.
func found(t testing.TB, ix *Index, text string) (pmids []string) {
	t.Helper()
	for hit, err := range ix.All(t.Context(), parse(t, text)) {
		if err != nil {
			t.Fatalf("%.200s: %v", text, err)
		}
		pmids = append(pmids, hit.Result.Summary.PMID)
	}
	return pmids
}

func expect(t testing.TB, ix *Index, text string, want ...string) {
	t.Helper()
	if got := found(t, ix, text); !slices.Equal(got, want) {
		t.Errorf("%.200s finds %q, want %q", text, got, want)
	}
}

func TestTheNewestResultStands(t *testing.T) {
	t.Parallel()
	ix := open(t, newPath(t))
	for i, step := range []struct {
		title   string
		status  schemas.Status
		offset  int64
		changes string
		want    string
	}{
		{"first", "current", 5, ">first", "first"},
		{"first", "current", 7, "", "first"},
		{"older than the duplicate", "current", 6, "", "first"},
		{"replayed", "current", 7, "first>replayed", "replayed"},
		{"retracted", "retracted", 8, "replayed>retracted", "retracted"},
		{"gone", "deleted", 10, "retracted>gone", ""},
		{"late", "current", 9, "", ""},
		{"back", "current", 11, "gone>back", "back"},
	} {
		update := Update{Result: article("1", step.title), Origin: schemas.Origin{Offset: step.offset}}
		update.Result.Summary.Status = step.status
		changes := ""
		check(t, ix.Apply(t.Context(), []Update{update}, func(_ context.Context, _ *Tx, batch []Change) error {
			for _, change := range batch {
				if change.Before != nil {
					changes += change.Before.Result.Summary.Title
				}
				changes += ">" + change.After.Result.Summary.Title
			}
			return nil
		}))
		title := ""
		for hit, err := range ix.All(t.Context(), parse(t, "")) {
			check(t, err)
			title += hit.Result.Summary.Title
		}
		status, err := ix.Status(t.Context())
		if err != nil || title != step.want || changes != step.changes || status.Articles != int64(min(len(title), 1)) {
			t.Errorf("step %d: holds %q after changes %q, with %+v, %v", i, title, changes, status, err)
		}
	}
	latest, err := ix.Latest(t.Context(), 4, 10)
	if err != nil || len(latest) != 1 || latest[0].Sequence != 5 || latest[0].Result.Summary.Title != "back" {
		t.Errorf("the latest are %+v, %v", latest, err)
	}
	if _, err := ix.Article(t.Context(), "2"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a missing article gives %v", err)
	}
}

func TestAFailedHookUndoesItsBatch(t *testing.T) {
	t.Parallel()
	path, failure := newPath(t), errors.New("no")
	ix := open(t, path)
	check(t, ix.Put(t.Context(), article("1", "before")))
	reader, err := OpenReadOnly(t.Context(), path)
	check(t, err)
	err = ix.Apply(t.Context(), []Update{{Result: article("1", "after")}}, func(ctx context.Context, tx *Tx, _ []Change) error {
		expect(t, reader, "before", "1") // The writer holds nobody up.
		_, err := tx.ExecContext(ctx, `CREATE TABLE own (a)`)
		return errors.Join(err, failure)
	})
	if _, missing := ix.Reader().Exec(`SELECT * FROM own`); !errors.Is(err, failure) || missing == nil {
		t.Errorf("got %v, and %v for the hook's table", err, missing)
	}
	expect(t, reader, "before NOT after", "1")
	if err := reader.Put(t.Context(), article("2", "")); err == nil {
		t.Error("a reader wrote")
	}
	check(t, reader.Close())
}

func TestOpenRefuses(t *testing.T) {
	t.Parallel()
	sqlite := func(path, statement string) {
		db, err := sql.Open("sqlite", path)
		check(t, err)
		_, err = db.Exec(statement)
		check(t, errors.Join(err, db.Close()))
	}
	text, foreign, future, used, link := newPath(t), newPath(t), newPath(t), newPath(t), newPath(t)
	check(t, os.WriteFile(text, []byte(strings.Repeat(`{"kind":"article"}`, 100)), 0o644))
	sqlite(foreign, `CREATE TABLE mine (a)`)
	check(t, open(t, future).Close())
	sqlite(future, `PRAGMA user_version = 2`)
	for path, want := range map[string]error{text: ErrNotIndex, foreign: ErrNotIndex, future: ErrFormat, t.TempDir(): ErrNotIndex} {
		before, _ := os.ReadFile(path)
		for _, open := range []func(context.Context, string) (*Index, error){Open, OpenReadOnly} {
			if _, err := open(t.Context(), path); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		if after, _ := os.ReadFile(path); !slices.Equal(before, after) {
			t.Errorf("a file that gives %q was changed", want)
		}
	}
	if _, err := OpenReadOnly(t.Context(), used); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	check(t, os.Symlink(used, link))
	open(t, link)
	for _, path := range []string{used, link} {
		if _, err := Open(t.Context(), path); !errors.Is(err, ErrInUse) {
			t.Errorf("a second writer gets %v", err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "a b?mode=memory#%41.db")
	ix := open(t, path)
	texts := []string{`x'); DROP TABLE articles; --`, `" OR list:* NEAR(p q) ^r`, `<script>alert(1)</script>`, "=SUM(A1)\x00y", `_tbinding {list}: 100%`}
	for i, text := range texts {
		result := article(fmt.Sprint(i, text), text)
		result.Summary.Journal = text
		check(t, ix.Put(t.Context(), result))
	}
	for i, text := range texts {
		pmid := fmt.Sprint(i, text)
		expect(t, ix, query.Term("", text)+" "+query.Term("journal", text), pmid)
		if result, err := ix.Article(t.Context(), pmid); err != nil || result.Summary.Title != text {
			t.Errorf("%q came back as %+v, %v", text, result, err)
		}
	}
	expect(t, ix, "type:Binding")
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
}
