package query_test

import (
	"errors"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

// Each query has its mistake between ⟦ and ⟧.
func TestErrorsPointAtTheMistake(t *testing.T) {
	for marked, want := range map[string]string{
		`NF-κB ⟦(⟧a OR b`: "never closed", `a ⟦)⟧`: "closes nothing", `⟦)⟧`: "closes nothing", `a ⟦"⟧b c`: "never closed",
		`a ⟦OR⟧`: "after it", `⟦AND⟧ a`: "before it", `a OR ⟦OR⟧ b`: "before it", `⟦(⟧)`: "after it", `a ⟦NOT⟧`: "after it",
		`⟦event(⟧a`: "never closed", `a ⟦or⟧ b`: "capitals", `a ⟦-b⟧`: "NOT", `⟦'cell⟧ death'`: "double quotes", `⟦a[tiab]⟧`: "PubMed",
		`⟦tpye:⟧Binding`: "did you mean type:", `⟦year:⟧2020`: "did you mean published:", `⟦colour:⟧red`: "no field",
		`⟦gene:⟧`: "needs a value", `⟦gene:⟧ OR a`: "needs a value", `⟦gene:⟧ type:Binding`: "needs a value",
		`type:⟦Phosphorilation⟧`: "did you mean Phosphorylation", `GENIA:⟦expression⟧`: "did you mean Gene_expression",
		`type:⟦Apoptosis⟧`: "no event type", `negated:⟦maybe⟧`: "true, false or any", `confidence:⟦80⟧`: "0 to 1",
		`confidence:⟦NaN⟧`: "0 to 1", `confidence:⟦<0.5⟧`: "lowest", `⟦confidence>0.5⟧`: "colon",
		`published:⟦2020-13⟧`: "write a date", `published:⟦01/02/2024⟧`: "write a date", `added:⟦..⟧`: "write a date",
		`added:⟦2020-2022⟧`: "write a date", `added:⟦>=⟧`: "write a date", `added:⟦2022..2020⟧`: "ends before",
		`event(⟦journal:⟧Cell)`: "outside event", `event(⟦event(⟧a))`: "needs its role", `gene:⟦event(⟧a)`: "only theme",
		`theme:(⟦type:⟧Binding)`: "theme:event(", `⟦event:⟧Binding`: "no colon",
		`⟦a*⟧`: "at least 3", `⟦*ase⟧`: "only at the end", `⟦"cell* death"⟧`: "only at the end", `⟦tum*r⟧`: "only at the end",
		`gene:⟦KRAS,NRAS⟧`: "gene:(A OR B)", `gene:(⟦KRAS,⟧ NRAS)`: "gene:(A OR B)", `pmid:⟦1,2⟧`: "pmid:(A OR B)",
		`mesh:⟦Carcinoma,⟧ Hepatocellular`: "in quotes", `cause:1,25-D3 ⟦-/-⟧`: "no letter",
		`gene:⟦MAPK*⟧`: "only on words", `⟦""⟧`: "no letter", `⟦%⟧`: "no letter",
		strings.Repeat("(", query.MaxDepth) + "⟦(⟧a":                         "deep",
		strings.Repeat("theme:event(", query.MaxNesting) + "theme:⟦event(⟧a": "deep",
		strings.Repeat("abc* ", query.MaxStars) + "⟦abc*⟧":                   "stars",
		strings.Repeat("é", query.MaxLength) + "⟦a⟧":                         "limit",
		strings.Repeat("a ", query.MaxKeys) + "gene:⟦TP53⟧":                  "over",
	} {
		before, rest, _ := strings.Cut(marked, "⟦")
		wrong, after, _ := strings.Cut(rest, "⟧")
		_, err := query.Parse(before + wrong + after)
		start := utf8.RuneCountInString(before)
		if got, ok := errors.AsType[*query.Error](err); !ok || got.Start != start || got.End != start+utf8.RuneCountInString(wrong) ||
			!strings.Contains(got.Message, want) {
			t.Errorf("%.60s: got %v, want %q", marked, err, want)
		}
	}
}

func TestPointer(t *testing.T) {
	_, err := query.Parse("NF-κB\x1b[2J\n tpye:x")
	mistake, _ := errors.AsType[*query.Error](err)
	if got, want := mistake.Pointer(), "NF-κB [2J  tpye:x\n           ^^^^^"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAQueryAsAnEditorSavesIt(t *testing.T) {
	if !parse(t, "\ufeff(“ERK2 phosphorylation”)\r\n\tAND\u00a0Type:phosphorylation\r\n").Matches(query.NewDocument(sample())) {
		t.Error("no match")
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`a OR "b c"* NOT (gene:x)`, `event(theme:event(nested:any) confidence:.9) added:2001..`, "\xff:(", "OR", `x" OR "y`, "'a", "type:½"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q, err := query.Parse(text)
		if mistake, ok := errors.AsType[*query.Error](err); ok {
			if strings.ContainsFunc(strings.Replace(mistake.Pointer(), "\n", "", 1)+err.Error(), unicode.IsControl) {
				t.Fatalf("%q", err)
			}
		} else {
			q.Filter()
			checkEvidence(t, q, query.NewDocument(sample()))
		}

		// Whatever a text holds, Term finds it and nothing in it is syntax.
		if query.NameKey(text) == "" || len(text) > 500 {
			return
		}
		d := query.NewDocument(&schemas.Result{Summary: schemas.Summary{Title: text, Metadata: schemas.Metadata{Journal: text}}})
		for _, field := range []string{"", "journal"} {
			if term := query.Term(field, text); !parse(t, term).Matches(d) {
				t.Fatalf("%s does not find %q", term, text)
			}
		}
	})
}
