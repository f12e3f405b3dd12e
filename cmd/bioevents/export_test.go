package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/detector/train/score"
	"github.com/bioevents/bioevents/internal/standoff"
	"github.com/bioevents/bioevents/internal/streamtest"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/export"
	"github.com/bioevents/bioevents/sink/index"
)

var standoffAbstracts = flag.Int("standoff-abstracts", 40, "how many abstracts to write as standoff and read back")

func orFail[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func detectorToExport(t *testing.T, flags detectorFlags) *detector.Detector {
	t.Helper()
	d, closeAll, err := flags.open(cacheFlags{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(closeAll)
	return d
}

// The files are scored against the detector's results as eval sees them, which share no code with the export.
func TestStandoffReadsBackWithFullScores(t *testing.T) {
	articles := streamtest.Abstracts(t, *standoffAbstracts)
	for i := range articles {
		articles[i] = schemas.Article{PMID: fmt.Sprintf("%06d", i), Abstract: articles[i].Title + " " + articles[i].Abstract}
	}
	for _, flags := range []detectorFlags{{Scheme: "mlee"}, {Scheme: "genia"}, {Engine: "crf"}} {
		if flags.Device = "cpu"; flags.Scheme != "mlee" {
			articles = articles[:min(len(articles), 500)]
		}
		d, folder := detectorToExport(t, flags), t.TempDir()
		w := orFail(export.NewFolderWriter(folder))(t)
		var texts []*standoff.Document
		for _, result := range orFail(d.Detect(t.Context(), articles))(t) {
			if err := w.Write(&result, nil); err != nil {
				t.Fatal(err)
			}
			texts = append(texts, &standoff.Document{Text: result.Summary.Abstract})
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		read := orFail(standoff.ReadFolder(folder))(t)
		for name, found := range map[string][]*standoff.Document{"itself": read, "the detector": orFail(score.Predict(t.Context(), d, texts, false))(t)} {
			report := score.Compare(read, found, nil)
			for measure, counts := range map[string]score.ByType{
				"triggers": report.Triggers, "entities": report.Entities, "events": report.Events.Events, "modifiers": report.Events.Modifiers,
			} {
				total := counts.Total()
				t.Logf("%s%s against %s: %s %+v", flags.Scheme, flags.Engine, name, measure, total)
				if total.F1() != 100 && (measure != "modifiers" || len(counts) > 0) {
					t.Errorf("%s%s against %s: %s score %v", flags.Scheme, flags.Engine, name, measure, total.F1())
				}
			}
		}
	}
}

// exportedColumn returns the distinct values of a column of a TSV export, in order.
func exportedColumn(t *testing.T, table []byte, name string) []string {
	t.Helper()
	reader := csv.NewReader(bytes.NewReader(table))
	reader.Comma = '\t'
	rows := orFail(reader.ReadAll())(t)
	var values []string
	for _, row := range rows[1:] {
		values = append(values, strings.Split(row[slices.Index(rows[0], name)], " | ")...)
	}
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(v string) bool { return v == "" })
}

func TestStatementsOfTheShippedModel(t *testing.T) {
	detectors := map[string]*detector.Detector{}
	format, _ := export.Lookup(export.TSV)
	for _, c := range []struct{ scheme, text, want string }{
		{"mlee", "U0126 inhibits the phosphorylation of ERK2.", "Dephosphorylation(U0126, ERK2)"},
		{"mlee", "MEK1 phosphorylates ERK2 at Thr185.", "Phosphorylation(MEK1, ERK2, T185)"},
		{"mlee", "Knockdown of STAT3 reduces VEGF.", "IncreaseAmount(STAT3, VEGF)"},
		{"mlee", "PTEN deficiency increased VEGF expression.", "DecreaseAmount(PTEN, VEGF)"},
		{"mlee", "TNF increases NF-kappaB activity.", "Activation(TNF, NF-kappaB)"},
		{"mlee", "Nutlin-3 inhibits the binding of MDM2 to p53.", ""},
		{"genia", "Knockdown of STAT3 reduces VEGF.", "IncreaseAmount(STAT3, VEGF)"},
		{"genia", "Loss of PTEN activates AKT.", "Inhibition(PTEN, AKT)"},
		{"genia", "MDM2 does not bind p73.", "not Complex(MDM2, p73)"},
	} {
		if detectors[c.scheme] == nil {
			detectors[c.scheme] = detectorToExport(t, detectorFlags{Scheme: c.scheme, Device: "cpu"})
		}
		results := orFail(detectors[c.scheme].Detect(t.Context(), []schemas.Article{{PMID: "1", Abstract: c.text}}))(t)
		var table bytes.Buffer
		if err := format.NewWriter(&table).Write(&results[0], nil); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(exportedColumn(t, table.Bytes(), "statements"), "; "); got != c.want {
			t.Errorf("%s, %q: got %q, want %q", c.scheme, c.text, got, c.want)
		}
	}
}

func indexToExport(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "events.db")
	ix := orFail(index.Open(t.Context(), path))(t)
	results := orFail(detectorToExport(t, detectorFlags{Device: "cpu"}).Detect(t.Context(), []schemas.Article{
		{PMID: "1", Abstract: "U0126 inhibits the phosphorylation of ERK2. MDM2 binds p53."},
		{PMID: "2", Abstract: "BRCA1 binds BARD1."},
		{PMID: "2", Deleted: true},
		{PMID: "3", Abstract: "MDM2 binds p73."},
		{PMID: "3", Abstract: "VEGF induces angiogenesis.", Metadata: schemas.Metadata{Retracted: true}},
	}))(t)
	if err := ix.Put(t.Context(), results...); err != nil {
		t.Fatal(err)
	}
	if err := ix.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestExportGivesTheMatchingEvents(t *testing.T) {
	path := indexToExport(t)
	run := func(args ...string) ([]byte, string, error) {
		var stderr strings.Builder
		process := exec.CommandContext(t.Context(), "bioevents", append([]string{"export", "--index", path}, args...)...)
		process.Stderr = &stderr
		out, err := process.Output()
		return out, stderr.String(), err
	}
	for query, want := range map[string]string{
		"":                     "angiogenesis binds induces inhibits phosphorylation",
		"MDM2":                 "binds inhibits phosphorylation",
		"type:Binding":         "binds",
		"type:Phosphorylation": "phosphorylation",
		"BARD1":                "",
	} {
		table, stderr, err := run(query)
		if got := strings.Join(exportedColumn(t, table, "trigger"), " "); got != want || err != nil {
			t.Errorf("%q: got %q, want %q; %v, %s", query, got, want, err, stderr)
		}
	}
	if out, _, _ := run("--format=indra", "type:Phosphorylation"); bytes.Count(out, []byte(`"type":`)) != 1 || !bytes.Contains(out, []byte(`"type":"Dephosphorylation"`)) {
		t.Errorf("a nested event lost its context: %s", out)
	}
	// The phosphorylation is likelier than this floor, and its inhibition is not.
	if out, stderr, _ := run("--format=indra", "type:Phosphorylation confidence:0.8"); string(out) != "[\n]\n" || !strings.Contains(stderr, "1  in a statement that is below") {
		t.Errorf("got %s and %s", out, stderr)
	}
	if out, stderr, _ := run("--format=indra"); bytes.Contains(out, []byte("VEGF")) || !strings.Contains(stderr, "2  in a retracted article") {
		t.Errorf("got %s and %s", out, stderr)
	}
	for want, args := range map[string][]string{"is being read": {"--output", path}, "^": {"(MDM2"}} {
		if out, stderr, err := run(args...); err == nil || len(out) > 0 || !strings.Contains(stderr, want) {
			t.Errorf("%q: got %q, %q, %v", args, out, stderr, err)
		}
	}
}

func TestCancelledExportKeepsTheOldFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	output := outputFlags{filepath.Join(t.TempDir(), "events.tsv")}
	if err := os.WriteFile(output.Output, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := output.writeExport(export.TSV, nil, func(w *export.Writer) error {
		_ = w.Write(&schemas.Result{}, nil)
		cancel()
		return ctx.Err()
	})
	if files := orFail(os.ReadDir(filepath.Dir(output.Output)))(t); err == nil || len(files) != 1 || string(orFail(os.ReadFile(output.Output))(t)) != "old" {
		t.Errorf("got %v and %v", err, files)
	}
}

func TestInterruptedDetectDoesNotEndItsExport(t *testing.T) {
	for format, unwanted := range map[string]func(string) bool{
		"tsv":  func(rest string) bool { return !strings.Contains(rest, "INCOMPLETE") },
		"bioc": func(rest string) bool { return strings.Contains(rest, "\n]}") },
	} {
		process := detectProcess(t, "--format", format)
		in, out := orFail(process.StdinPipe())(t), orFail(process.StdoutPipe())(t)
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		orFail(io.WriteString(in, `{"pmid":"1","abstract":"MDM2 binds p53."}`+"\n"))(t)
		orFail(out.Read(make([]byte, 1)))(t)
		if err := process.Process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		if rest := string(orFail(io.ReadAll(out))(t)); process.Wait() == nil || unwanted(rest) {
			t.Errorf("%s looks complete: %s", format, rest)
		}
	}
}
