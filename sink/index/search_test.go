package index

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
	"github.com/bioevents/bioevents/sink/query/querytest"
)

// checkAgainstMatches compares the index's answers to random queries with those of asking every article.
func checkAgainstMatches(t *testing.T, ix *Index, held map[string]schemas.Result, queries int) {
	t.Helper()
	source := querytest.New(2)
	for i := range queries {
		text := source.Query()
		q, err := ix.Resolve(t.Context(), parse(t, text))
		check(t, err)
		var want []string
		for pmid, result := range held {
			if q.Matches(query.NewDocument(&result)) {
				want = append(want, pmid)
			}
		}
		got := found(t, ix, text)
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("%s finds %q, want %q", text, got, want)
		}
		if i%10 != 0 {
			continue
		}
		var paged []string
		for page, first := (Page{}), true; first || page.Next != ""; first = false {
			page, err = ix.Search(t.Context(), parse(t, text), page.Next, 7)
			check(t, err)
			for _, hit := range page.Hits {
				paged = append(paged, hit.Result.Summary.PMID)
			}
		}
		facets, err := ix.Facets(t.Context(), parse(t, text), 1)
		if err != nil || !slices.Equal(paged, got) || facets.Total != len(got) || !facets.TotalExact {
			t.Fatalf("%s: the pages have %q of %q; the facets are %+v, %v", text, paged, got, facets, err)
		}
	}
}

func TestSearchAgreesWithMatches(t *testing.T) {
	t.Parallel()
	ix, source, held := open(t, newPath(t)), querytest.New(1), map[string]schemas.Result{}
	for range 20 { // Most are revisions, some of them within one batch.
		var batch []schemas.Result
		for range 25 {
			pmid := fmt.Sprint(source.IntN(90))
			result, known := held[pmid]
			if known && source.IntN(3) == 0 {
				result.Summary.DOI += "x" // No key changes.
			} else {
				result = source.Result(pmid)
			}
			batch, held[pmid] = append(batch, result), result
		}
		check(t, ix.Put(t.Context(), batch...))
	}
	checkAgainstMatches(t, ix, held, 300)

	// Search would hide stale keys, but counts would not.
	status, err := ix.Status(t.Context())
	check(t, err)
	var filed int64
	check(t, ix.reader.QueryRow(`SELECT count(*) FROM keys('"_"')`).Scan(&filed))
	if standing := int64(len(found(t, ix, ""))); filed != standing || status.Articles != standing {
		t.Errorf("%d articles stand, %d are filed, and %d counted", standing, filed, status.Articles)
	}
}

func TestNewestPaperFirst(t *testing.T) {
	t.Parallel()
	ix := open(t, newPath(t))
	put := func(pmid, title, added, published string) {
		result := article(pmid, title)
		result.Summary.Added, result.Summary.Published = added, published
		check(t, ix.Put(t.Context(), result))
	}
	put("ahead", "", "", "2199")
	put("undated", "", "", "spring")
	put("2020", "", "2020-05-01", "1950")
	put("1950", "", "", "1950")
	put("2010", "", "2010-05-01", "")
	expect(t, ix, "", "undated", "ahead", "2020", "2010", "1950")

	page, err := ix.Search(t.Context(), parse(t, ""), "", 3)
	check(t, err)
	put("1950", "revised", "", "1950")
	put("ahead", "revised", "", "2199")
	put("2021", "", "2021", "")
	expect(t, ix, "", "undated", "ahead", "2021", "2020", "2010", "1950")
	page, err = ix.Search(t.Context(), parse(t, ""), page.Next, 2)
	if err != nil || len(page.Hits) != 2 || page.Hits[0].Result.Summary.PMID != "2010" || page.Next != "" {
		t.Errorf("the last page is %+v, %v", page, err)
	}
	if _, err := ix.Search(t.Context(), parse(t, ""), "1 OR 1", 2); !errors.Is(err, ErrBadCursor) {
		t.Errorf("a bad cursor gives %v", err)
	}
}

func mention(pmid, text, name string) schemas.Result {
	result := article(pmid, text)
	entity := schemas.Entity{Field: schemas.FieldTitle, Type: "Protein", Span: schemas.Span{Text: text, End: len(text)}, Name: name}
	if name == "MAPK1" {
		entity.IDs = map[string]string{"HGNC": "6871"}
	}
	result.Summary.Entities = []schemas.Entity{entity}
	result.Events = []schemas.Event{{Structure: schemas.Structure{Type: "Binding", Arguments: []schemas.Argument{{Role: "Theme", Entity: &entity}}}}}
	return result
}

func TestGeneNamesAreLearned(t *testing.T) {
	t.Parallel()
	ix := open(t, newPath(t))
	check(t, ix.Put(t.Context(), mention("1", "Erk-2", "MAPK1"), mention("2", "MAPK1", "MAPK1"), mention("3", "p42", "MAPK1"),
		mention("4", "p42", "PSMC6"), mention("5", "FAS", "FASN"), mention("6", "FASN", "FASN"), mention("7", "CD95", "FAS"), mention("8", "2", "")))
	for _, text := range []string{"gene:MAPK1", "gene:ERK2", "event(theme:erk2)", "gene:HGNC:6871"} {
		expect(t, ix, text, "3", "2", "1")
	}
	expect(t, ix, "ERK2", "1")
	expect(t, ix, "gene:p42", "4", "3")
	expect(t, ix, "gene:FAS", "7", "5")

	facets, err := ix.Facets(t.Context(), parse(t, "NOT CD95"), 9)
	want := Facets{7, true, 7, []Count{{"Binding", 7}}, []Count{{"MAPK1", 3}, {"FASN", 2}, {"PSMC6", 1}}}
	if err != nil || !reflect.DeepEqual(facets, want) {
		t.Errorf("got %+v, %v", facets, err)
	}
}

func TestFacetsAreBounded(t *testing.T) {
	t.Parallel()
	ix, results := open(t, newPath(t)), make([]schemas.Result, maxCounted+10)
	for i := range results {
		results[i] = article(fmt.Sprint(i), "cell death")
	}
	check(t, ix.Put(t.Context(), results...))
	for text, total := range map[string]int{`cell`: len(results), `"cell death"`: maxCounted} {
		facets, err := ix.Facets(t.Context(), parse(t, text), 1)
		if err != nil || facets.Total != total || facets.TotalExact != (total == len(results)) || facets.Counted != maxCounted {
			t.Errorf("%s: got %+v, %v", text, facets, err)
		}
	}
}

// What Parse accepts, FTS5 must accept too.
func TestQueriesAtTheLimits(t *testing.T) {
	t.Parallel()
	ix := open(t, newPath(t))
	held := article("1", "b c d e")
	check(t, ix.Put(t.Context(), held))
	nested := func(open string, times int, inside string) string {
		return strings.Repeat(open, times) + inside + strings.Repeat(")", times)
	}
	texts := []string{
		nested("a OR b-c NOT x (", query.MaxDepth, "d-e"),
		nested("a OR b theme:event(negated:any ", query.MaxNesting, "a"+strings.Repeat(" OR a", 200)),
		"b" + strings.Repeat(" OR a", query.MaxKeys-1),
		strings.Repeat(" b", query.MaxKeys),
		"b" + strings.Repeat(" NOT a", 1500),
		strings.Repeat("a", query.MaxLength),
	}
	for depth := range query.MaxDepth / 2 {
		texts = append(texts, nested("a OR b NOT (", depth, "d"), nested("a OR b c NOT x NOT (", depth, "d-e"))
	}
	for _, text := range texts {
		if got, want := len(found(t, ix, text)) > 0, parse(t, text).Matches(query.NewDocument(&held)); got != want {
			t.Errorf("%.200s: found %v", text, got)
		}
	}
}
