//go:build linux

package main

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/detector/text"
	"github.com/bioevents/bioevents/internal/bench/rig"
	"github.com/bioevents/bioevents/internal/pubmed"
	"github.com/bioevents/bioevents/schemas"
)

var samples = []schemas.Article{
	{Title: `TNF-α & "ERK".`, Abstract: strings.Repeat("U0126 blocks ERK2 phosphorylation (p < 0.05). ", 9) + "Does it?"},
	{Title: "A title alone."},
}

func TestEachFormatReadsBack(t *testing.T) {
	in := (&bench{}).newInput("sample", samples, 5)
	for _, f := range formats {
		n := 0
		for got, err := range pubmed.Read(nil, in.articles(f, in.count)) {
			want := samples[n%len(samples)]
			if err != nil || strings.TrimSpace(got.Title+" "+got.Abstract) != strings.TrimSpace(want.Title+" "+want.Abstract) {
				t.Errorf("%s: article %d is %+v, %v", f.name, n, got, err)
			}
			n++
		}
		if n != in.count {
			t.Errorf("%s: read %d articles, want %d", f.name, n, in.count)
		}
	}
}

func TestResultsRepeatUnderNewPMIDs(t *testing.T) {
	in := (&bench{ctx: context.Background(), folder: t.TempDir()}).newInput("sample", samples[:1], 3)
	event := schemas.Event{PMID: rig.PMID(0), Structure: schemas.Structure{ID: "a1"}}
	summary := schemas.Summary{PMID: rig.PMID(0), Events: []string{"a1"}}
	path := in.path(".jsonl")
	if err := os.WriteFile(path, summary.AppendJSON(append(event.AppendJSON(nil), '\n')), 0o600); err != nil {
		t.Fatal(err)
	}
	in.detected = func() (string, error) { return path, nil }
	var pmids []string
	err := in.eachResult(func(r schemas.Result) error {
		pmids = append(pmids, r.Events[0].PMID)
		return nil
	})
	if want := []string{rig.PMID(0), rig.PMID(1), rig.PMID(2)}; err != nil || !slices.Equal(pmids, want) {
		t.Errorf("got %v, %v; want %v", pmids, err, want)
	}
	if changed, err := io.ReadAll(in.messages(path, true)); err != nil || strings.Count(string(changed), `"negated":true`) != in.count {
		t.Errorf("the changed run is %s, %v", changed, err)
	}
}

func TestOddInputsKeepTheAmountOfText(t *testing.T) {
	abstracts := slices.Repeat(samples, 500)
	size := textSize(abstracts)
	long := longSentences(abstracts)
	for name, articles := range map[string][]schemas.Article{
		"titles": titles(slices.Repeat(abstracts, titlesPerAbstract), size), "long": long, "unknown": unknownWords(abstracts),
	} {
		if got := textSize(articles); got < size || got > size+size/100 {
			t.Errorf("%s has %d bytes, want %d", name, got, size)
		}
	}
	var document text.Document
	if document.Split(long[0].Abstract); len(long[0].Abstract)/len(document.Sentences) < 1500 {
		t.Errorf("%d bytes make %d sentences", len(long[0].Abstract), len(document.Sentences))
	}
}

func TestAPartialRunKeepsTheOtherRows(t *testing.T) {
	old := headers[smallMarker] + "| `detect` | 1 |\n| `gone` | 2 |\n| `diff` | 3 |\n"
	for line, want := range map[string]string{
		"| `eval` | 4 |\n":   "| `detect` | 1 |\n| `eval` | 4 |\n| `diff` | 3 |\n",
		"| `detect` | 4 |\n": "| `detect` | 4 |\n| `diff` | 3 |\n",
	} {
		if got := withRow(old, line); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
