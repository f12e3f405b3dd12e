package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

// searchable returns an index that stays open for writing, as serve keeps it.
func searchable(t *testing.T, results ...schemas.Result) indexFlags {
	t.Helper()
	flags := indexFlags{Index: filepath.Join(t.TempDir(), "index.db")}
	ix, err := flags.openIndexToWrite(t.Context())
	if err == nil {
		t.Cleanup(func() { _ = ix.Close() })
		err = ix.Put(t.Context(), results...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return flags
}

func runSearch(t *testing.T, flags indexFlags, args ...string) (stdout, stderr string, _ error) {
	t.Helper()
	var cli commands
	if _, err := newParser(&cli).Parse(append([]string{"search", "--index", flags.Index}, args...)); err != nil {
		return "", "", err
	}
	var out, notes strings.Builder
	err := cli.Search.search(t.Context(), &out, &notes)
	return out.String(), notes.String(), err
}

func blockedPhosphorylation() schemas.Result {
	const text = "β: U0126 blocks ERK2 phosphorylation."
	gene := schemas.Entity{Field: schemas.FieldAbstract, Type: "Protein", Span: schemas.Span{Text: "ERK2", Start: 16, End: 20}, Name: "MAPK1"}
	sentence := schemas.Sentence{Field: schemas.FieldAbstract, Span: schemas.Span{Text: text, End: 37}}
	inner := schemas.Structure{ID: "a", Type: "Phosphorylation", Trigger: schemas.Span{Text: "phosphorylation", Start: 21, End: 36},
		Arguments: []schemas.Argument{{Role: "Theme", Entity: &gene}}}
	outer := schemas.Structure{ID: "b", Type: "Negative_regulation", Trigger: schemas.Span{Text: "blocks", Start: 9, End: 15},
		Arguments: []schemas.Argument{{Role: "Theme", Event: &inner}}}
	return schemas.Result{
		Events: []schemas.Event{
			{PMID: "7", Structure: inner, Sentence: sentence, Confidence: 0.9, Parents: []string{"b"}},
			{PMID: "7", Structure: outer, Sentence: sentence, Confidence: 0.8},
		},
		Summary: schemas.Summary{PMID: "7", Status: schemas.StatusRetracted, Title: "MEK inhibition", Abstract: text + " Nothing else.",
			Metadata: schemas.Metadata{Journal: "J Demo", Published: "2020"}, Events: []string{"a", "b"}, Entities: []schemas.Entity{gene}},
	}
}

func TestSearchShowsEvidence(t *testing.T) {
	t.Parallel()
	flags := searchable(t, blockedPhosphorylation())
	const want = `7: [MEK] inhibition (retracted)
  J Demo 2020

  β: U0126 blocks [ERK2] [phosphorylation].
    Negative_regulation [blocks] 0.80
      Theme: Phosphorylation [phosphorylation] 0.90
        Theme: ERK2 (Protein, MAPK1)

`
	if out, notes, err := runSearch(t, flags, "mek", "gene:MAPK1 GENIA:Phosphorylation"); out != want || notes != "" || err != nil {
		t.Errorf("got\n%s%s%v", out, notes, err)
	}

	out, _, err := runSearch(t, flags, "--json", "type:Phosphorylation")
	var hit struct {
		PMID     string
		Passages []query.Passage
		Events   []schemas.Event
	}
	if err != nil || json.Unmarshal([]byte(out), &hit) != nil || strings.Count(out, "\n") != 1 || hit.PMID != "7" || len(hit.Events) != 1 ||
		hit.Events[0].Type != "Phosphorylation" || fmt.Sprint(hit.Passages[0].Marks) != "[{abstract 21 36}]" {
		t.Errorf("got %s, %v", out, err)
	}

	const counts = "Articles: 1\n\nTypes of event\n     1  Negative_regulation\n     1  Phosphorylation\n\nGenes\n     1  MAPK1\n"
	if out, _, err := runSearch(t, flags, "--counts", ""); out != counts || err != nil {
		t.Errorf("got\n%s%v", out, err)
	}
}

func TestBestPassagesJoinEventsAndWords(t *testing.T) {
	passage := func(text string, marks, events int) query.Passage {
		return query.Passage{Span: schemas.Span{Text: text}, Marks: make([]query.Highlight, marks), Events: make([]string, events)}
	}
	best, more := bestPassages([]query.Passage{passage("word", 1, 0), passage("words", 3, 0), passage("event", 1, 1), passage("both", 2, 1)})
	if got := fmt.Sprintln(best[0].Text, best[1].Text, best[2].Text, len(best), more); got != "both event word 3 1\n" {
		t.Errorf("got %s", got)
	}
}

func TestSearchSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	results := make([]schemas.Result, searchBatch+1)
	for i := range results {
		results[i].Summary = schemas.Summary{PMID: fmt.Sprint(i), Status: schemas.StatusCurrent, Title: "cell"}
	}
	flags := searchable(t, results...)
	out, notes, err := runSearch(t, flags, "cell")
	cursor := regexp.MustCompile(`--cursor (\w+)`).FindStringSubmatch(notes)
	if err != nil || strings.Count(out, "[cell]") != searchPage || cursor == nil {
		t.Fatalf("got %s%s%v", out, notes, err)
	}
	if out, _, err := runSearch(t, flags, "cell", "--cursor", cursor[1], "--limit", "1"); out != "480: [cell]\n\n" || err != nil {
		t.Errorf("the next is %q, %v", out, err)
	}
	if out, notes, err := runSearch(t, flags, "cell", "--json"); strings.Count(out, "\n") != len(results) || notes != "" || err != nil {
		t.Errorf("--json gives %d lines, %q, %v", strings.Count(out, "\n"), notes, err)
	}
	if out, notes, err := runSearch(t, flags, "absent", "--json"); out != "" || !strings.Contains(notes, "has 501") || err != nil {
		t.Errorf("no hit gives %q, %q, %v", out, notes, err)
	}
	if _, _, err := runSearch(t, flags, "cell", "tpye:x"); err == nil || !strings.HasSuffix(err.Error(), "\ncell tpye:x\n     ^^^^^") {
		t.Errorf("a mistake gives %v", err)
	}
	if _, _, err := runSearch(t, indexFlags{Index: flags.Index + "x"}, "cell"); err == nil || !strings.Contains(err.Error(), "there is no index") {
		t.Errorf("a missing index gives %v", err)
	}
}

func TestArgumentsKeepTheShellsQuotes(t *testing.T) {
	for arguments, want := range map[string]string{
		`cell death`:                            `cell death`,
		`ERK2|cell death|journal:J Biol Chem`:   `ERK2 "cell death" journal:"J Biol Chem"`,
		`ERK2|poly(A) tail`:                     `ERK2 "poly(A) tail"`,
		`ERK2|a OR b|"c d"|gene:e type:f|(g h)`: `ERK2 a OR b "c d" gene:e type:f (g h)`,
	} {
		if got := joinArguments(strings.Split(arguments, "|")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSearchKeepsTextFromTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "\x1b[2J\x01\u009b\u202e<b>"
	r := blockedPhosphorylation()
	r.Summary.PMID, r.Summary.Title, r.Summary.Journal = hostile, hostile+" MEK", hostile
	r.Summary.Abstract += hostile + " MEK"
	r.Summary.Entities[0].Name, r.Events[1].Type = hostile, hostile
	flags := searchable(t, r)
	for _, args := range [][]string{{"MEK type:Phosphorylation"}, {"--counts", "MEK"}, {hostile + " type:" + hostile}} {
		out, notes, err := runSearch(t, flags, args...)
		all := fmt.Sprint(out, notes, err)
		if strings.ContainsFunc(strings.ReplaceAll(all, "\n", ""), drivesTerminal) || !strings.Contains(all, "<b>") {
			t.Errorf("%q gives %q", args, all)
		}
	}
}
