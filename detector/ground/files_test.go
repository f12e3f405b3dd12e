package ground

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/schemas"
)

const (
	genesPath      = "genes.tsv"
	groundingsPath = "famplex/" + groundingsFile
	relationsPath  = "famplex/" + relationsFile
)

type files map[string]string

func tinyFiles() files {
	f := files{}
	for _, name := range []string{genesPath, groundingsPath, relationsPath} {
		f[name] = string(must(os.ReadFile("testdata/" + name)))
	}
	return f
}

func (f files) open(t *testing.T) (*Lexicon, error) {
	t.Helper()
	root := t.TempDir()
	for name, contents := range f {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(contents), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Open(filepath.Join(root, genesPath))
}

func replacing(old, with string) func(string) string {
	return func(s string) string { return strings.ReplaceAll(s, old, with) }
}

func TestFormsOfOneLexicon(t *testing.T) {
	forms := map[string]func(string) string{
		"gzip":         fixture.Gzipped,
		"CRLF":         replacing("\n", "\r\n"),
		"blank lines":  replacing("\n", "\n\n"),
		"BOM":          func(s string) string { return "\ufeff" + s },
		"no last line": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"UTF-16": func(s string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
		},
		"other order": func(s string) string {
			lines := slices.Collect(strings.Lines(s))
			slices.Reverse(lines[1:])
			return strings.Join(lines, "")
		},
		"other location": replacing("1p1", "2q2"),
	}
	for name, change := range forms {
		f := tinyFiles()
		for path := range f {
			f[path] = change(f[path])
		}
		l, err := f.open(t)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := groundMarked(l, schemas.Article{Abstract: "{ERK2}"}).Name; got != "MAPK1" || l.Version() != tiny.Version() {
			t.Errorf("%s: got %q from %s, want MAPK1 from %s", name, got, l.Version(), tiny.Version())
		}
	}
}

func TestVersionFollowsContent(t *testing.T) {
	for path := range tinyFiles() {
		f := tinyFiles()
		f[path] = strings.Replace(f[path], "JNK", "SAPK", 1)
		if version := must(f.open(t)).Version(); version == tiny.Version() {
			t.Errorf("a change to %s keeps the version %s", path, version)
		}
	}
}

func TestWhereFamPlexIs(t *testing.T) {
	f := tinyFiles()
	beside := files{genesPath: f[genesPath], groundingsFile: f[groundingsPath], relationsFile: f[relationsPath]}
	if version := must(beside.open(t)).Version(); version != tiny.Version() {
		t.Errorf("beside the genes: got %s, want %s", version, tiny.Version())
	}
	alone := must(files{genesPath: f[genesPath]}.open(t))
	if got := groundMarked(alone, schemas.Article{Abstract: "{ERK}"}).Name; got != "" || strings.Contains(alone.Version(), "famplex") {
		t.Errorf("without FamPlex: got %q from %s", got, alone.Version())
	}
	delete(f, relationsPath)
	if _, err := f.open(t); err == nil || !strings.Contains(err.Error(), relationsFile) {
		t.Errorf("without %s: got %v", relationsFile, err)
	}
}

func TestBadFiles(t *testing.T) {
	always := func(contents string) func(string) string { return func(string) string { return contents } }
	for _, test := range []struct {
		path   string
		change func(string) string
		want   string
	}{
		{genesPath, always(""), "genes.tsv: the file is empty"},
		{genesPath, always("<!DOCTYPE html>\n<p>Not found"), `not HGNC's complete set (hgnc_complete_set.txt): it begins "<!DOCTYPE`},
		{genesPath, replacing("\t", ","), "genes.tsv:1: no tab-separated header"},
		{genesPath, replacing("\n", "\r"), "lines end in a carriage return alone"},
		{genesPath, replacing("entrez_id", "NCBI Gene ID"), "the header lacks entrez_id"},
		{genesPath, replacing("Approved", "Entry Withdrawn"), "no gene has the status Approved"},
		{genesPath, replacing("Approved", "Approved."), `genes.tsv:2: status is "Approved."`},
		{genesPath, replacing("5594", "5594.0"), `genes.tsv:2: entrez_id is "5594.0"`},
		{genesPath, replacing("HGNC:2\t", "\t"), `genes.tsv:3: hgnc_id is ""`},
		{genesPath, replacing("MAPK3", "1-Mar"), "spreadsheets turn some into dates"},
		{genesPath, replacing("MAPK3", "MAPK1"), "MAPK1 is approved twice"},
		{genesPath, replacing("α", "\xe1"), "is not UTF-8"},
		{genesPath, func(s string) string { return s[:len(s)-30] }, "the file is cut short or damaged"},
		{genesPath, func(s string) string { return fixture.Gzipped(s)[:400] }, "the gzip file is cut short"},
		{genesPath, func(s string) string { return fixture.Gzipped(s)[:5] }, "the gzip file is damaged"},
		{groundingsPath, always("404: Not Found"), "grounding_map.csv:1: not a text, a namespace and an identifier"},
		{relationsPath, replacing(",", ";"), "relations.csv:1: not five columns"},
	} {
		f := tinyFiles()
		f[test.path] = test.change(f[test.path])
		if _, err := f.open(t); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}
