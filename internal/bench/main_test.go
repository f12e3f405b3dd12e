//go:build linux

package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/internal/bench/rig"
)

func TestWorkloadAlternatesNumbersAndCounts(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"a": `{"pmid":7,"title":"One two","abstract":"three."}` + "\n" + `{"title":"five"}`,
		"b": `{"abstract":"four"}`,
	} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	w, err := readWorkload([]string{"a", "b"}, 3)
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"pmid":"10000000","title":"One two","abstract":"three."}
{"pmid":"10000001","abstract":"four"}
{"pmid":"10000002","title":"five"}
`
	if got := jsonLines(w.articles); w.tokens != 6 || string(got) != want {
		t.Errorf("got %d tokens and\n%s", w.tokens, got)
	}
	if _, err := readWorkload([]string{"a", "b"}, 4); err == nil || !strings.Contains(err.Error(), "b has only 1") {
		t.Errorf("with too few abstracts: got %v", err)
	}
}

func TestOutputMustHaveEveryArticleAndSomeEvents(t *testing.T) {
	const event, article = `{"kind":"event"}` + "\n", `{"kind":"article"}` + "\n"
	for output, good := range map[string]bool{event + article + article: true, event + article: false, article + article: false} {
		if _, _, err := checkOutput(strings.NewReader(output), 2); (err == nil) != good {
			t.Errorf("got %v for\n%s", err, output)
		}
	}
}

func TestVerdictGoesByTheMedianRound(t *testing.T) {
	for name, c := range map[string]struct {
		speeds, starts []float64
		missed         string
	}{
		"at the musts":   {[]float64{4, 4, 4}, []float64{150, 150, 150}, ""},
		"one bad round":  {[]float64{5, 1, 5}, []float64{900, 20, 20}, ""},
		"mostly slow":    {[]float64{3, 9, 3}, []float64{20, 20, 20}, "row detect is 3.00×, and misses its must of 4×"},
		"slow to answer": {[]float64{5, 5, 5}, []float64{200, 20, 160}, "row start is 160 ms, and misses its must of 150 ms"},
	} {
		all := results{}
		for i := range c.speeds {
			for s, r := range map[*side]reading{oneThread: {speed: c.speeds[i]}, paperLSTM: {speed: 1}, ceiling: {}, startUp: {wall: c.starts[i]}} {
				all[s] = append(all[s], r)
			}
		}
		err := (&report{rows: chooseRows([]string{"detect", "start"}), results: all}).verdict()
		if (err == nil) != (c.missed == "") || err != nil && err.Error() != c.missed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheWarmReplayFollowsTheRunThatFillsTheCache(t *testing.T) {
	if got := sidesOf(chooseRows([]string{"replay"})); !slices.Equal(got, []*side{runCold, replayWarm, replayPlain}) {
		t.Errorf("got %v", got)
	}
}

func TestQuantile(t *testing.T) {
	var values []float64
	for i := range 200 {
		values = append(values, float64(200-i))
	}
	if p99, middle := quantile(values, 0.99), median(values); p99 != 199 || middle != 100.5 {
		t.Errorf("got %v and %v", p99, middle)
	}
}

func TestWriteReplacesOnlyTheTablesOfTheRealPage(t *testing.T) {
	original, err := os.ReadFile("../../docs/speed.md")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "speed.md")
	if err := os.WriteFile(path, original, 0o644); err != nil {
		t.Fatal(err)
	}
	r := &report{rows: rows, results: results{}}
	for _, s := range sides {
		r.results[s] = []reading{{speed: 1_234_567, wall: 10, p99: 20, megabytes: 500, kilobytes: 5}}
	}
	r.results[paperLSTM][0].speed /= 5
	for range 2 {
		if err := r.write(path); err != nil {
			t.Fatal(err)
		}
	}
	page, _ := os.ReadFile(path)
	before, _, _ := strings.Cut(string(original), beginMarker)
	_, after, _ := strings.Cut(string(original), rig.EndMarker)
	for _, want := range []string{
		before, after, "| **5.00×** | 5.00 to 5.00 | 4× | 6× | must |", "| **5.00 KB** | 5.00 to 5.00 | 16 KB | 6 KB | goal |",
		"| **500 MB** | 500 to 500 | 400 MB | 200 MB | **neither** |", "| `train` | 1,230,000 |",
	} {
		if strings.Count(string(page), want) != 1 {
			t.Errorf("want %q once in\n%s", want, page)
		}
	}
	var image struct {
		Texts []string `xml:"text"`
	}
	drawn, _ := os.ReadFile(filepath.Join(filepath.Dir(path), chartName))
	if err := xml.Unmarshal(drawn, &image); err != nil || !slices.Contains(image.Texts, "247,000") {
		t.Errorf("the chart has %q (%v)", image.Texts, err)
	}
}
