package vectors

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bioevents/bioevents/internal/fixture"
)

// TestMain fixes rapid's seed. The flag on the command line overrides it.
func TestMain(m *testing.M) { fixture.RunSeeded(m) }

// The same table as word2vec.c writes it: "%s ", then fwrite or "%lf " for each value, then "\n".
const (
	cell       = "cell \x00\x00\x80\x3f\x00\x00\x00\xc0"
	gene       = "gène \x00\x00\x00\x3f\x00\x00\x80\x3e"
	binaryFile = "2 2\n" + cell + "\n" + gene + "\n"
	textFile   = "2 2\ncell 1.000000 -2.000000 \ngène 0.500000 0.250000 \n"
)

func smallTable() *Table {
	return &Table{Words: []string{"cell", "gène"}, Dim: 2, Values: []float32{1, -2, 0.5, 0.25}}
}

func TestReadAcceptsEachDialect(t *testing.T) {
	for name, file := range map[string]string{
		"binary":                    binaryFile,
		"binary with no line feeds": "2 2\n" + cell + gene,
		"text":                      textFile,
		"text from Windows":         "\uFEFF" + strings.ReplaceAll(textFile, "\n", "\r\n"),
		"text with tabs":            "2\t2\n\ncell\t1\t-2\ngène\t5e-1\t.25",
	} {
		if got, err := Read(strings.NewReader(file)); err != nil || !reflect.DeepEqual(got, smallTable()) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestReadNamesTheDamage(t *testing.T) {
	for file, want := range map[string]string{
		"":                              "not a word2vec file",
		"cell 0.1 0.2\n":                `the first line is "cell 0.1 0.2"`,
		"1 99999999\n":                  "not a word2vec file",
		"99999999999 2\n" + cell:        "1 of the 99999999999 vectors",
		binaryFile[:len(binaryFile)-3]:  "cut short: it has 1 of the 2 vectors",
		binaryFile + cell:               "goes on after the 2 vectors",
		"2 3" + textFile[3:]:            `vector 1: "cell" has 2 values, but the header declares 3`,
		"2 2\ncell 1 2\ngene 1,5 2\n":   `vector 2: "gene" has the value "1,5"`,
		"1 2\ncell 1 nan\n":             "has the value NaN",
		"1 1\ncell \x00\x00\x80\x7f\n":  "has the value +Inf",
		"1 2\ncell 1,5 2,5\n":           `has the value "1,5"`,
		"2 2\ncell 1.0 2.0\ngene 1.0\n": `"gene" has 1 values`,
	} {
		if _, err := Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestWriteFollowsTheFormats(t *testing.T) {
	for format, want := range map[Format]string{Binary: binaryFile, Text: "2 2\ncell 1 -2\ngène 0.5 0.25\n"} {
		var got bytes.Buffer
		if err := smallTable().Write(&got, format); err != nil || got.String() != want {
			t.Errorf("%s: got %q, %v", format, got.String(), err)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	values := rapid.OneOf(rapid.Float32(), rapid.Map(rapid.Uint32(), math.Float32frombits).Filter(isFinite))
	rapid.Check(t, func(t *rapid.T) {
		want := &Table{
			Words: rapid.SliceOfN(rapid.StringMatching(`\S{1,6}`), 1, 5).Draw(t, "words"),
			Dim:   rapid.IntRange(2, 20).Draw(t, "dim"),
		}
		size := len(want.Words) * want.Dim
		want.Values = rapid.SliceOfN(values, size, size).Draw(t, "values")
		var file bytes.Buffer
		if err := want.Write(&file, rapid.SampledFrom([]Format{Binary, Text}).Draw(t, "format")); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(&file); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestWriteFileIsAllOrNothing(t *testing.T) {
	for _, name := range []string{"vectors.bin", "vectors.bin.gz"} {
		folder := t.TempDir()
		path := filepath.Join(folder, name)
		if err := smallTable().WriteFile(path, Binary); err != nil {
			t.Fatal(err)
		}
		bad := smallTable()
		bad.Words[1] = "two words"
		if err := bad.WriteFile(path, Binary); err == nil {
			t.Error("a word with a space was written")
		}
		if got, err := ReadFile(path); err != nil || !reflect.DeepEqual(got, smallTable()) {
			t.Errorf("%s after a failed write: %v, %v", name, got, err)
		}
		if files, err := os.ReadDir(folder); err != nil || len(files) != 1 {
			t.Errorf("the folder holds %v (%v)", files, err)
		}
	}
}
