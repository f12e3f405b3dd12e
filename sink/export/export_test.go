package export

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/internal/standoff"
	"github.com/bioevents/bioevents/schemas"
)

func TestMain(m *testing.M) { fixture.RunSeeded(m) }

// sample has three events: a blocked binding, that binding, and one that stands alone.
func sample(pmid string) *schemas.Result {
	const text = "𝛽 blocks A binding\r\nto B. C binds D."
	span := func(word string) schemas.Span {
		before, _, _ := strings.Cut(text, word)
		start := utf8.RuneCountInString(before)
		return schemas.Span{Text: word, Start: start, End: start + utf8.RuneCountInString(word)}
	}
	gene := func(role, name string) schemas.Argument {
		return schemas.Argument{Role: role, Entity: &schemas.Entity{Type: "Protein", Span: span(name), Name: name, IDs: map[string]string{"HGNC": "1"}}}
	}
	event := func(s schemas.Structure, parents ...string) schemas.Event {
		return schemas.Event{PMID: pmid, Structure: s, Parents: parents, Confidence: 0.5, Sentence: schemas.Sentence{Field: schemas.FieldAbstract, Span: span(text)}}
	}
	inner := schemas.Structure{ID: "inner", Type: "Binding", Trigger: span("binding\r\nto"), Arguments: []schemas.Argument{gene("Theme", "A"), gene("Theme", "B")}}
	outer := schemas.Structure{
		ID: "outer", Type: "Negative_regulation", Trigger: span("blocks"), Speculated: true,
		Arguments: []schemas.Argument{gene("Cause", "𝛽"), {Role: "Theme", Event: &inner}},
	}
	alone := schemas.Structure{ID: "alone", Type: "Binding", Trigger: span("binds"), Arguments: []schemas.Argument{gene("Theme", "C"), gene("Theme", "D")}}
	return &schemas.Result{
		Events:  []schemas.Event{event(outer), event(inner, "outer"), event(alone)},
		Summary: schemas.Summary{PMID: pmid, Status: schemas.StatusCurrent, Title: "\ufeffT𝛽", Abstract: text},
	}
}

func check(t rapid.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func exported(t rapid.TB, name string, r *schemas.Result, chosen []int) (string, *Report) {
	t.Helper()
	format, _ := Lookup(name)
	var out bytes.Buffer
	w := format.NewWriter(&out)
	check(t, w.Write(r, chosen), w.Close())
	return out.String(), w.Report()
}

func rows(t rapid.TB, table string) [][]string {
	t.Helper()
	reader := csv.NewReader(strings.NewReader(table))
	reader.Comma = '\t'
	all, err := reader.ReadAll()
	check(t, err)
	return all
}

func unpacked(archive string) (map[string]string, error) {
	unpacker, err := gzip.NewReader(strings.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for entries := tar.NewReader(unpacker); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		content, _ := io.ReadAll(entries) // Next repeats its error.
		files[header.Name] = string(content)
	}
}

func TestChosenEventKeepsWhatGovernsIt(t *testing.T) {
	r := sample("1")
	chosen := matching(r, []string{"inner"})
	table, _ := exported(t, TSV, r, chosen)
	all := rows(t, table)
	if len(all) != 2 || all[1][slices.Index(all[0], "governed_by")] != "maybe Negative_regulation[blocks](Cause: 𝛽, Theme: Binding[binding  to](Theme: A, Theme: B))" {
		t.Errorf("got %q", all)
	}
	for _, name := range []string{BioC, JSON} {
		if out, _ := exported(t, name, r, chosen); !strings.Contains(out, `"outer"`) || strings.Contains(out, `"alone"`) {
			t.Errorf("%s: %s", name, out)
		}
	}
	if out, report := exported(t, INDRA, r, chosen); out != "[\n]\n" || report.Events != 1 || len(report.LeftOut) != 1 {
		t.Errorf("got %s and %v", out, report)
	}
	archive, _ := exported(t, Standoff, r, chosen)
	files, err := unpacked(archive)
	check(t, err)
	const want = "T1\tNegative_regulation 6 12\tblocks\nT3\tBinding 15 26\tbinding  to\n" +
		"E1\tNegative_regulation:T1 Cause:T2 Theme:E2\nE2\tBinding:T3 Theme:T4 Theme2:T5\nM1\tSpeculation E1\n"
	if got := files["standoff/1.a2"]; got != want || !strings.HasPrefix(files["standoff/1.a1"], "T2\tProtein 4 5\t𝛽\nN1\tReference T2 HGNC:1\t𝛽\n") {
		t.Errorf("got %q", files)
	}
}

func TestEventUnderAMissingParentIsNoFact(t *testing.T) {
	r := sample("1")
	r.Events = r.Events[1:2]
	for name, mark := range map[string]string{TSV: "below the confidence floor", BioC: `"governed":"true"`} {
		if out, _ := exported(t, name, r, nil); !strings.Contains(out, mark) {
			t.Errorf("%s: %s", name, out)
		}
	}
	for _, name := range []string{INDRA, Standoff} {
		if _, report := exported(t, name, r, nil); !strings.Contains(report.String(), "exported 0 events") {
			t.Error(report)
		}
	}
}

func TestRetractionIsMarkedOrLeftOut(t *testing.T) {
	r := sample("1")
	r.Summary.Status = schemas.StatusRetracted
	for _, format := range Formats() {
		out, report := exported(t, format.Name, r, nil)
		if strings.Contains(out, "retracted") == (report.LeftOut[reasonRetracted] == 3) {
			t.Errorf("%s: %v, %s", format.Name, report, out)
		}
	}
}

func TestOnlyAClosedExportLooksWhole(t *testing.T) {
	whole := map[string]func(string) bool{
		TSV:      func(out string) bool { return strings.HasPrefix(out, "pmid\t") && !strings.Contains(out, "INCOMPLETE") },
		INDRA:    func(out string) bool { return json.Valid([]byte(out)) },
		BioC:     func(out string) bool { return json.Valid([]byte(out)) },
		Standoff: func(out string) bool { _, err := unpacked(out); return err == nil },
	}
	for name, looksWhole := range whole {
		for articles := range 3 {
			for _, closed := range []bool{false, true} {
				format, _ := Lookup(name)
				var out bytes.Buffer
				w := format.NewWriter(&out)
				for range articles {
					check(t, w.Write(sample("1"), nil))
				}
				if closed {
					check(t, w.Close())
				} else {
					w.Abort()
				}
				if looksWhole(out.String()) != closed {
					t.Errorf("%s, %d articles, closed %v: %q", name, articles, closed, &out)
				}
			}
		}
	}
}

func TestCells(t *testing.T) {
	for text, want := range map[string]string{
		"IL-6, NF-κB": "IL-6, NF-κB", "=1+1": "'=1+1", "\t@SUM(1)": "' @SUM(1)", "-/-": "'-/-", "＋1": "'＋1", "Oct-4": "'Oct-4", "MARCH1": "'MARCH1",
		`"=1"`: `"""=1"""`, "a;=1": `"a;=1"`, "a\r\n=1": "a  =1", "\x1b[2J<b>": " [2J<b>", "": "",
	} {
		if got := string(appendCell(nil, text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAnyTextStaysInItsCell(t *testing.T) {
	awkward := rapid.StringOfN(rapid.RuneFrom([]rune("=+-@\"',; \t\r\n\x00\u00a0\u2028\ufeffa1")), 1, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		r := sample(awkward.Draw(t, "pmid"))
		e := &r.Events[2]
		for _, text := range []*string{&e.Sentence.Text, &e.Sentence.Section, &e.Trigger.Text, &e.Type, &e.Arguments[0].Entity.Text, &r.Summary.Journal} {
			*text = awkward.Draw(t, "text")
		}
		table, _ := exported(t, TSV, r, nil)
		all := rows(t, table)
		if len(all) != 4 || strings.Count(table, "\n") != 4 || strings.Count(table, "\t") != 4*(len(all[0])-1) {
			t.Fatalf("got %q", table)
		}
		for _, cell := range slices.Concat(all...) {
			if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
				t.Fatalf("%q is a formula", cell)
			}
		}
	})
}

func TestFolderHoldsEveryPMID(t *testing.T) {
	parent := t.TempDir()
	name := filepath.Join(parent, "out")
	w, err := NewFolderWriter(name)
	check(t, err)
	long := strings.Repeat("𝛽", 127)
	pmids := []string{"1", "../1", "..", ".", filepath.Join(parent, "1"), `..\1`, "a/b", "a%2Fb", "-rf", ".hidden", unfinished, "", long + "a", long + "b"}
	for _, pmid := range append(pmids, "1", "deleted") {
		check(t, w.Write(sample(pmid), nil))
	}
	check(t, w.Write(&schemas.Result{Summary: schemas.Summary{PMID: "deleted", Status: schemas.StatusDeleted}}, nil))
	if _, err := standoff.ReadFolder(name); err == nil {
		t.Error("an unfinished folder was read")
	}
	check(t, w.Close())
	documents, err := standoff.ReadFolder(name)
	beside, _ := os.ReadDir(parent)
	inside, _ := os.ReadDir(name)
	if err != nil || len(documents) != len(pmids) || len(beside) != 1 || len(inside) != 3*len(pmids) || len(documents[0].Events) != 3 {
		t.Errorf("%v; %d documents in %v, beside %v", err, len(documents), inside, beside)
	}
	if _, err := NewFolderWriter(name); err == nil {
		t.Error("a folder with files was taken")
	}
}

func TestAbortedFolderIsEmpty(t *testing.T) {
	name := t.TempDir()
	w, err := NewFolderWriter(name)
	check(t, err)
	check(t, w.Write(sample("1"), nil))
	w.Abort()
	if files, err := os.ReadDir(name); err != nil || len(files) > 0 {
		t.Errorf("got %v, %v", files, err)
	}
}

func BenchmarkFormats(b *testing.B) {
	for _, format := range Formats() {
		b.Run(format.Name, func(b *testing.B) {
			w, r := format.NewWriter(io.Discard), sample("1")
			for b.Loop() {
				check(b, w.Write(r, nil))
			}
		})
	}
}
