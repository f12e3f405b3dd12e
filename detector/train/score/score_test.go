package score_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/detector/train/score"
	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/internal/standoff"
)

const (
	text = "TNF (cachectin) very strongly induces IL2 gene expression at exon 2."
	gold = `T1 Protein 0 3
T2 Protein 5 14
T3 Protein 38 41
* Equiv T1 T2
T4 Positive_regulation 30 37
T5 Gene_expression 42 57
T6 Site 61 67
E1 Positive_regulation:T4 Theme:E2 Cause:T1
E2 Gene_expression:T5 Theme:T3 Site:T6
M1 Negation E1
`
)

func read(t *testing.T, annotations string) []*standoff.Document {
	t.Helper()
	folder := t.TempDir()
	for name, content := range map[string]string{"a.txt": text, "a.ann": annotations} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	documents, err := standoff.ReadFolder(folder)
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func TestMatchingRules(t *testing.T) {
	grammar := model.Grammar{"Positive_regulation": {NeedsTheme: true}}
	for _, c := range []struct {
		name, from, to string
		// Each is the number right and the number found.
		triggers, tokens, events, core, negation [2]int
	}{
		{"the same", "", "", [2]int{2, 2}, [2]int{3, 3}, [2]int{2, 2}, [2]int{2, 2}, [2]int{1, 1}},
		{"an equivalent", "Cause:T1", "Cause:T2", [2]int{2, 2}, [2]int{3, 3}, [2]int{2, 2}, [2]int{2, 2}, [2]int{1, 1}},
		{"both equivalents", "M1", "E3 Positive_regulation:T4 Theme:E2 Cause:T2\nM1", [2]int{2, 2}, [2]int{3, 3}, [2]int{2, 2}, [2]int{2, 2}, [2]int{1, 1}},
		{"part of a trigger", "42 57", "47 57", [2]int{1, 2}, [2]int{2, 2}, [2]int{2, 2}, [2]int{2, 2}, [2]int{1, 1}},
		{"a word more", "30 37", "21 37", [2]int{1, 2}, [2]int{3, 4}, [2]int{2, 2}, [2]int{2, 2}, [2]int{1, 1}},
		{"two words more", "30 37", "16 37", [2]int{1, 2}, [2]int{3, 5}, [2]int{1, 2}, [2]int{1, 2}, [2]int{0, 0}},
		{"a trigger over a protein", "42 57", "38 57", [2]int{1, 2}, [2]int{3, 4}, [2]int{0, 2}, [2]int{0, 2}, [2]int{0, 0}},
		{"a longer protein", "38 41", "38 46", [2]int{2, 2}, [2]int{3, 3}, [2]int{0, 2}, [2]int{0, 2}, [2]int{0, 0}},
		{"no site in the nested event", " Site:T6", "", [2]int{2, 2}, [2]int{3, 3}, [2]int{1, 2}, [2]int{2, 2}, [2]int{1, 1}},
		{"no cause", " Cause:T1", "", [2]int{2, 2}, [2]int{3, 3}, [2]int{1, 2}, [2]int{1, 2}, [2]int{0, 0}},
		{"a trigger alone", " Theme:E2 Cause:T1", "", [2]int{2, 2}, [2]int{3, 3}, [2]int{1, 1}, [2]int{1, 1}, [2]int{0, 0}},
		{"the other event negated", "Negation E1", "Negation E2", [2]int{2, 2}, [2]int{3, 3}, [2]int{2, 2}, [2]int{2, 2}, [2]int{0, 1}},
	} {
		r := score.Compare(read(t, gold), read(t, strings.Replace(gold, c.from, c.to, 1)), grammar)
		pair := func(counts score.Counts) [2]int { return [2]int{counts.Right, counts.Found} }
		got := [...][2]int{
			pair(r.Triggers.Total()), pair(r.TriggerTokens.Total()), pair(r.Events.Events.Total()),
			pair(r.CoreEvents.Events.Total()), pair(r.Events.Modifiers[score.Negation]),
		}
		if want := [...][2]int{c.triggers, c.tokens, c.events, c.core, c.negation}; got != want {
			t.Errorf("%s: got %v, want %v", c.name, got, want)
		}
	}
}

func TestCounts(t *testing.T) {
	c := score.ByType{"A": {Gold: 6, Recalled: 1, Found: 1, Right: 1}, "B": {Gold: 6, Recalled: 2, Found: 3, Right: 2}, "C": {Gold: 9}}.Total("A", "B")
	if c.Precision() != 75 || c.Recall() != 25 || c.F1() != 37.5 || (score.Counts{}).F1() != 0 {
		t.Errorf("%+v gives %v, %v and %v", c, c.Precision(), c.Recall(), c.F1())
	}
}

func TestGoldScores100AgainstItself(t *testing.T) {
	for _, corpus := range []string{"mlee", "bionlp09", "pc13", "epi11"} {
		documents, err := standoff.ReadFolder(fixture.Path(t, "corpora/"+corpus+"/devel"))
		if err != nil {
			t.Fatal(err)
		}
		r := score.Compare(documents, documents, nil)
		for i, counts := range []score.ByType{r.Triggers, r.TriggerTokens, r.Entities, r.Events.Events, r.CoreEvents.Events, r.Events.Modifiers} {
			if f1 := counts.Total().F1(); f1 != 100 {
				t.Errorf("%s: measure %d is %.2f", corpus, i, f1)
			}
		}
	}
}
