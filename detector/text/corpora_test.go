package text_test

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/detector/text"
	"github.com/bioevents/bioevents/internal/fixture"
)

func readText(t testing.TB, path string) string {
	t.Helper()
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(contents)
}

func readAbstracts(t testing.TB) []string {
	t.Helper()
	unzipped, err := gzip.NewReader(strings.NewReader(readText(t, fixture.Path(t, "text/abstracts-00.jsonl.gz"))))
	if err != nil {
		t.Fatal(err)
	}
	var abstracts []string
	for records := json.NewDecoder(unzipped); records.More(); {
		var record struct{ Abstract string }
		if err := records.Decode(&record); err != nil {
			t.Fatal(err)
		}
		abstracts = append(abstracts, record.Abstract)
	}
	return abstracts
}

// A share counts how many cases of some kind hold.
type share struct{ held, of int }

func (s *share) add(holds bool) {
	s.of++
	if holds {
		s.held++
	}
}

func (s *share) percent() float64 { return 100 * float64(s.held) / float64(s.of) }

// agreement compares the splitting of documents with their standoff annotations.
type agreement struct{ triggers, entities, events share }

func (a *agreement) add(t *testing.T, stem string) {
	t.Helper()
	d := split(readText(t, stem+".txt"))
	spans, events := map[string][2]int32{}, map[string][]string{}
	aligned := func(span [2]int32) bool {
		return slices.ContainsFunc(d.Tokens, func(token text.Token) bool { return token.Start == span[0] }) &&
			slices.ContainsFunc(d.Tokens, func(token text.Token) bool { return token.End == span[1] })
	}
	for _, extension := range []string{".a1", ".a2"} {
		for line := range strings.Lines(readText(t, stem+extension)) {
			switch fields := strings.Fields(line); line[0] {
			case 'T':
				spans[fields[0]] = [2]int32{parseOffset(t, fields[2]), parseOffset(t, fields[3])}
				if extension == ".a1" {
					a.entities.add(aligned(spans[fields[0]]))
				}
			case 'E':
				for _, field := range fields[1:] {
					events[fields[0]] = append(events[fields[0]], field[strings.Index(field, ":")+1:])
				}
			}
		}
	}
	triggers := map[string]bool{}
	for _, parts := range events {
		triggers[parts[0]] = true
		start, end := spans[parts[0]][0], spans[parts[0]][1]
		for _, id := range parts[1:] {
			if nested, ok := events[id]; ok {
				id = nested[0]
			}
			start, end = min(start, spans[id][0]), max(end, spans[id][1])
		}
		a.events.add(slices.ContainsFunc(d.Sentences, func(s text.Sentence) bool { return s.Start <= start && end <= s.End }))
	}
	for id := range triggers {
		a.triggers.add(aligned(spans[id]))
	}
}

func parseOffset(t *testing.T, field string) int32 {
	t.Helper()
	offset, err := strconv.ParseInt(field, 10, 32)
	if err != nil {
		t.Fatal(err)
	}
	return int32(offset)
}

func TestAgreementWithTrainingCorpora(t *testing.T) {
	for _, corpus := range []string{"mlee", "bionlp09", "cg13", "pc13", "epi11", "ge13"} {
		paths, err := filepath.Glob(fixture.Path(t, "corpora/"+corpus+"/train/*.txt"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no documents of %s (%v)", corpus, err)
		}
		var a agreement
		for _, path := range paths {
			a.add(t, strings.TrimSuffix(path, ".txt"))
		}
		t.Logf("%s: on token boundaries: %.2f%% of %d triggers, %.2f%% of %d entities; %d of %d events cross a break",
			corpus, a.triggers.percent(), a.triggers.of, a.entities.percent(), a.entities.of,
			a.events.of-a.events.held, a.events.of)
		if a.triggers.percent() < 98 || a.entities.percent() < 95 || a.events.percent() < 88 {
			t.Errorf("%s agrees too little", corpus)
		}
	}
}

// wrap breaks source into lines of at most width characters, as far as its spaces allow.
func wrap(source string, width int) string {
	var lines []string
	line := ""
	for word := range strings.FieldsSeq(source) {
		if line != "" && len([]rune(line+" "+word)) > width {
			lines, line = append(lines, line), ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	return strings.Join(append(lines, line), "\r\n")
}

func TestWrappedAbstracts(t *testing.T) {
	abstracts := readAbstracts(t)
	for _, width := range []int{60, 80, 120} {
		var same share
		for _, abstract := range abstracts {
			same.add(formsOf(wrap(abstract, width)) == formsOf(strings.Join(strings.Fields(abstract), " ")))
		}
		// A line can end by chance just where a label or a title would.
		t.Logf("wrapping at %d changes %d of %d abstracts", width, same.of-same.held, same.of)
		if same.percent() < 99.9 {
			t.Errorf("wrapping at %d changes too many", width)
		}
	}
}

func BenchmarkSplit(b *testing.B) {
	abstracts := readAbstracts(b)
	var d text.Document
	tokens := 0
	for b.Loop() {
		for _, abstract := range abstracts {
			d.Split(abstract)
			tokens += len(d.Tokens)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(tokens), "ns/token")
}
