package pubmed_test

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/internal/pubmed"
)

func realFiles(t testing.TB, pattern string) []string {
	paths := must(filepath.Glob(fixture.Path(t, "formats/"+pattern)))
	if len(paths) == 0 {
		t.Fatalf("no file is named %s", pattern)
	}
	return paths
}

func unpacked(path string) []byte {
	content := must(os.ReadFile(path))
	if strings.HasSuffix(path, ".gz") {
		return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(content)))))
	}
	return content
}

// plainRecord is what a much simpler reader finds in a record.
type plainRecord struct {
	pmid, title, abstract string
	deleted               bool
}

// plainXML reads with encoding/xml.
func plainXML(content []byte) (records []plainRecord) {
	decoder := xml.NewDecoder(bytes.NewReader(content))
	path := ""
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch token := token.(type) {
		case xml.StartElement:
			path += "/" + token.Name.Local
			for _, attribute := range token.Attr {
				if attribute.Name.Local == "Label" && attribute.Value != "UNLABELLED" && strings.HasSuffix(path, "/Abstract/AbstractText") {
					records[len(records)-1].abstract += strings.TrimRight(attribute.Value, ": ") + ":"
				}
			}
		case xml.EndElement:
			path = path[:strings.LastIndex(path, "/")]
		case xml.CharData:
			switch {
			case strings.HasSuffix(path, "Citation/PMID"), strings.HasSuffix(path, "Document/PMID"):
				records = append(records, plainRecord{pmid: string(token), deleted: strings.Contains(path, "Delete")})
			case strings.Contains(path, "/ArticleTitle"):
				records[len(records)-1].title += string(token)
			case strings.Contains(path, "/Abstract/AbstractText"):
				records[len(records)-1].abstract += string(token)
			}
		}
	}
	return records
}

func plainMedline(content []byte) (records []plainRecord) {
	field := func(tag, record string) string {
		return strings.TrimPrefix(regexp.MustCompile(`(?m)^`+tag+`.*(\n .*)*`).FindString(record), tag)
	}
	for _, record := range strings.Split(string(content), "PMID- ")[1:] {
		records = append(records, plainRecord{pmid: strings.Fields(record)[0], title: field("TI  - ", record), abstract: field("AB  - ", record)})
	}
	return records
}

func plainPubTator(content []byte) (records []plainRecord) {
	for _, match := range regexp.MustCompile(`(?m)^(\d+)\|t\|(.*)\n\d+\|a\|(.*)`).FindAllStringSubmatch(string(content), -1) {
		records = append(records, plainRecord{pmid: match[1], title: match[2], abstract: match[3]})
	}
	return records
}

func TestRealFilesReadWhole(t *testing.T) {
	// An empty text may be filled from another field, and spacing is the golden files' to check.
	same := func(got, want string) bool {
		want = strings.Join(strings.Fields(want), "")
		return want == "" || strings.Join(strings.Fields(got), "") == want
	}
	for pattern, plain := range map[string]func([]byte) []plainRecord{"*-xml/*": plainXML, "medline/*": plainMedline, "pubtator/*": plainPubTator} {
		for _, path := range realFiles(t, pattern) {
			want, count := plain(unpacked(path)), 0
			for got, err := range pubmed.Read([]string{path}, nil) {
				if err != nil || count == len(want) {
					t.Fatalf("%s, record %d of %d: %v", path, count+1, len(want), err)
				}
				w := want[count]
				count++
				if got.PMID != w.pmid || got.Deleted != w.deleted || !same(got.Title, w.title) || !same(got.Abstract, w.abstract) {
					t.Errorf("%s: got %+v\nwant %+v", path, got, w)
				}
				if pattern != "pubtator/*" && !got.Deleted && (got.Journal == "" || got.Published == "" || got.PublicationTypes == nil) {
					t.Errorf("%s: %s lacks metadata: %+v", path, got.PMID, got.Metadata)
				}
			}
			if count == 0 || count != len(want) {
				t.Errorf("%s: %d records, want %d", path, count, len(want))
			}
		}
	}
}

func BenchmarkXML(b *testing.B) {
	path := realFiles(b, "pubmed-xml/pubmed20n1015*")[0]
	packed, content := must(os.ReadFile(path)), unpacked(path)
	ours := func(file []byte) (records int) {
		for range pubmed.ReadFrom(path, bytes.NewReader(file)) {
			records++
		}
		return records
	}
	records := ours(content)
	for name, run := range map[string]func(){
		"gzip":  func() { ours(packed) },
		"plain": func() { ours(content) },
		"encoding-xml-tokens": func() {
			decoder := xml.NewDecoder(bytes.NewReader(content))
			for _, err := decoder.RawToken(); err == nil; _, err = decoder.RawToken() {
				continue
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(records*b.N)/b.Elapsed().Seconds(), "records/s")
		})
	}
}
