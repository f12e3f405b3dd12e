package pubmed_test

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/internal/pubmed"
)

const (
	jsonLines = `{"pmid":1,"abstract":"TNF-α binds."}` + "\n" + `{"pmid":"demo-2"}` + "\n"
	plainText = "TNF-α binds\nits receptor.\n\n[3H]thymidine was used.\n"

	xmlText = `<?xml version="1.0"?>
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><Abstract>
<AbstractText>TNF-&#x3b1;
<i>binds</i>.</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>

<MedlineCitation><PMID>2</PMID></MedlineCitation>
</PubmedArticleSet>
`
	medlineText  = "PMID- 1\nAB  - TNF-α\n      binds.\nSO  - J.\n\nPMID- 2\nSO  - J.\n"
	pubtatorText = "1|t|A.\n1|a|TNF-α binds.\n1\t3\t8\tTNF-α\tGene\tc|a|1\n\n2|t|B.\n2|a|\n"
	jsonArray    = `[{"PMID":1,"Abstract":"TNF-α binds."},` + "\n\n" + `{"pmid":"2"}]` + "\n"
	indentedJSON = "{\n  \"pmid\": 1,\n  \"abstract\": \"TNF-α binds.\"\n}\n\n{\n  \"pmid\": 2\n}\n"
	csvText      = "PMID,Abstract\n1,TNF-α binds.\n\n2,\n"
	tsvText      = "abstract\tPubMed ID\nTNF-α binds.\t1\n\nNA\t2.0\n"
)

var structured = []string{"1=TNF-α binds.", "2="}

// read returns "PMID=abstract" for each article, and the text of each error.
func read(stdin io.Reader, paths ...string) []string {
	var got []string
	for article, err := range pubmed.Read(paths, stdin) {
		if err != nil {
			got = append(got, err.Error())
		} else {
			got = append(got, article.PMID+"="+article.Abstract)
		}
	}
	return got
}

func expect(t *testing.T, got []string, prefixes ...string) {
	t.Helper()
	if !slices.EqualFunc(got, prefixes, strings.HasPrefix) {
		t.Errorf("got %.200q\nwant them to start with %q", got, prefixes)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	must(0, os.Mkdir("sub", 0o755))
	for name, content := range files {
		must(0, os.WriteFile(name, []byte(content), 0o644))
	}
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	utf16 := func(order unicode.Endianness, s string) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s))
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, save := range map[string]func(string) string{
		"clean":            func(s string) string { return s },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"CRLF":             crlf,
		"UTF-16LE":         func(s string) string { return utf16(unicode.LittleEndian, crlf(s)) },
		"UTF-16BE gzipped": func(s string) string { return fixture.Gzipped(utf16(unicode.BigEndian, s)) },
		"blank lines":      func(s string) string { return "\n \n" + strings.ReplaceAll(s, "\n\n", "\n\t\n\n") + "\n\n" },
		"trailing spaces":  strings.NewReplacer("\n", " \n").Replace,
		"no final newline": strings.TrimSpace,
		"gzip":             fixture.Gzipped,
		"two gzip members": func(s string) string { return fixture.Gzipped(s[:9]) + fixture.Gzipped(s[9:]) },
	} {
		for content, want := range map[string][]string{
			jsonLines: {"1=TNF-α binds.", "demo-2="},
			plainText: {"stdin-1=TNF-α binds\nits receptor.", "stdin-2=[3H]thymidine was used."},
			"":        nil,
			xmlText:   structured, medlineText: structured, pubtatorText: structured, jsonArray: structured, indentedJSON: structured,
			csvText: structured, tsvText: structured,
		} {
			if content == "" && name == "two gzip members" {
				continue
			}
			if got := read(iotest.OneByteReader(strings.NewReader(save(content)))); !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for content, cause := range map[string]string{
		"MD5(pubmed26n0001.xml.gz)= 0123\n":                         "this is a checksum",
		"TY  - JOUR\nTI  - A title.\n":                              "this is the RIS format",
		"@article{a,\n":                                             "this is BibTeX",
		"<html><body>503</body></html>":                             "this is not PubMed's XML",
		"<eFetchResult><ERROR>Empty id list</ERROR></eFetchResult>": "this is not PubMed's XML",
		"Title,Abstract\nA,B\n":                                     "no PMID: the table has no column pmid",
		"PMID,text\n1,A\n":                                          "the table has no column title or abstract",
		"PMID\n1\n2\n":                                              "the table has no column title or abstract",
		"pmid,title,Article Title\n":                                "the columns \"title\" and \"Article Title\" both give the title",
		"Saved today\npmid,title\n1,A\n":                            "a table in a plain text file",
		"Saved today\nPMID- 1\n\nPMID- 2\n":                         "MEDLINE text in a plain text file",
		"Saved today\n1|t|A title.\n":                               "PubTator in a plain text file",
		"{\x00\"\x00p\x00":                                          "this is a binary file, or UTF-16",
		"PK\x03\x04":                                                "this is a binary file",
		"%PDF-1.7\n":                                                "this is a binary file",
		strings.ReplaceAll(jsonLines, "\n", "\r"):                   "the lines end in CR alone",
		"# exported today\n" + jsonLines:                            "JSON in a plain text file",
	} {
		expect(t, read(strings.NewReader(content)), "stdin:1: "+cause)
	}
}

func TestTextThatResemblesOtherFormats(t *testing.T) {
	for _, text := range []string{"[3H]thymidine was used.", "[A translated title].", "<i>TP53</i> is lost.", "PMID 1, a trial, shows it.", "a",
		"We read each\ntitle, abstract, and text", "Abstract", "We screened each record, title, abstract, and text."} {
		expect(t, read(strings.NewReader(text)), "stdin-1="+text)
	}
}

func TestBadRecordsFailAlone(t *testing.T) {
	inFolder(t, map[string]string{
		"a.jsonl": "pmid\":0}\n\n{\"pmid\":1}\n{}\n{\"pmid\":2,\"title\":\"\xb5\"}\n{\"pmid\":3}\n{\"pmid\":4,\"ti",
		"b.txt":   "One.\n\nTwo\n5 \xb5M.\n\n" + strings.Repeat("Three. ", 30000) + "\n\nFour.",
		"bom.txt": "\ufeff5 \xb5M.",
	})
	expect(t, read(strings.NewReader(`{"pmid":5}`), "a.jsonl", "absent", "sub", "b.txt", "bom.txt", "-"),
		"a.jsonl:1: bad JSON", "1=", "a.jsonl:4: no PMID", "a.jsonl:5: invalid UTF-8", "3=", "a.jsonl:7: bad JSON",
		"absent: no such file", "sub: is a directory",
		"b-1=One.", "b.txt:3: invalid UTF-8", "b.txt:6: text too long", "b-4=Four.", "bom.txt:1: invalid UTF-8", "5=")
}

func TestTextFilesNeverSharePMIDs(t *testing.T) {
	inFolder(t, map[string]string{"a.txt": "A.", "sub/a.txt.gz": fixture.Gzipped("B."), "a~2.txt": "C."})
	expect(t, read(nil, "a.txt", "sub/a.txt.gz", "a~2.txt"), "a-1=A.", "a~2-1=B.", "a~2~2-1=C.")
}

func TestDamagedGzip(t *testing.T) {
	for content, first := range map[string]string{jsonLines: "1=", plainText: "stdin-1="} {
		cut := fixture.Gzipped(content[:len(content)-5]) + fixture.Gzipped(content[len(content)-5:])[:11]
		got := read(strings.NewReader(cut))
		expect(t, got, first, fmt.Sprintf("stdin:%d: the gzip file is cut short", strings.Count(content, "\n")))
	}
	expect(t, read(strings.NewReader("\x1f\x8b and then no gzip")), "stdin: the gzip file is damaged")
}

type repeated struct {
	text string
	at   int
}

func (r *repeated) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

func TestGiantRecordsTakeBoundedMemory(t *testing.T) {
	const size, second = 96 << 20, "<MedlineCitation><PMID>2</PMID></MedlineCitation>"
	chunk := strings.Repeat("a", 32<<10)
	for _, c := range []struct{ start, filling, end, cause, next string }{
		{`{"title":"`, chunk, "\"}\n{\"pmid\":2}", "line too long", "2="},
		{"", chunk, "\n\nNext.", "text too long", "stdin-2=Next."},
		{"", chunk + "\n", "\n\nNext.", "text too long", "stdin-2=Next."},
		{`[{"title":"`, chunk, `"}]`, "record too long", ""},
		{"<MedlineCitation><ArticleTitle>", chunk, "", "bad XML: a tag or a run of text is over 4 MiB", ""},
		{"<MedlineCitation>", "<a>", "", "bad XML: elements are nested", ""},
		{"<MedlineCitation><ArticleTitle>", chunk[:1020] + "<b/>", "</ArticleTitle></MedlineCitation>" + second, "record too long", "2="},
		{"<MedlineCitation>", "<DescriptorName>" + chunk[:991] + "</DescriptorName>", "</MedlineCitation>" + second, "record too long", "2="},
		{"PMID- 1\nAB  - a\n", " " + chunk[:1022] + "\n", "PMID- 2", "record too long", "2="},
		{"1|t|", chunk, "\n2|t|B", "line too long", "2="},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := read(io.MultiReader(strings.NewReader(c.start), io.LimitReader(&repeated{text: c.filling}, size), strings.NewReader(c.end)))
		runtime.ReadMemStats(&after)
		expect(t, got, slices.DeleteFunc([]string{"stdin:1: " + c.cause, c.next}, func(s string) bool { return s == "" })...)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size*2/3 {
			t.Errorf("allocated %d bytes for an input of %d", allocated, size)
		}
	}
}

type forbidden struct{ t *testing.T }

func (f forbidden) Read([]byte) (int, error) {
	f.t.Error("read on with a whole article at hand, which would hold up a slow pipe")
	return 0, io.EOF
}

func TestYieldsWithoutWaitingForMore(t *testing.T) {
	for _, content := range []string{
		"{\"pmid\":1}\n", "One.\n\n", "[{\"pmid\":1},\n", "pmid,title\n1,A\n", "1|t|A\n1|a|B\n", "PMID- 1\nSO  - J.\n\n",
		"<PubmedArticleSet>\n<MedlineCitation><PMID>1</PMID></MedlineCitation>",
	} {
		for _, err := range pubmed.Read([]string{"-", "-"}, io.MultiReader(strings.NewReader(content), forbidden{t})) {
			if err != nil {
				t.Error(err)
			}
			break
		}
	}
}
