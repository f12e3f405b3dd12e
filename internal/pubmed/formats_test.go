package pubmed_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/internal/pubmed"
)

func citationXML(pmid, abstract string) string {
	return "<MedlineCitation><PMID>" + pmid + "</PMID><Abstract><AbstractText>" + abstract + "</AbstractText></Abstract></MedlineCitation>\n"
}

func TestFaultsAreNamedWithTheirPlace(t *testing.T) {
	const set = "\n<PubmedArticleSet>\n"
	for content, want := range map[string][]string{
		set + citationXML("1", "A & B") + citationXML("2", "&#xD800;") + citationXML("", "") + citationXML("4", "\xb5") + "<Other/>" + citationXML("5", "E") + "</PubmedArticleSet>": {
			`stdin:3: bad XML: "& B" starts with no known entity (PMID "1")`, "stdin:4: bad XML", "stdin:5: no PMID",
			"stdin:6: invalid UTF-8", `stdin:7: "Other" is no record`, "5=E",
		},
		set + citationXML("1", "A") + citationXML("2", "<i>B</b>") + citationXML("3", "C"):     {"1=A", `stdin:4: bad XML: "i" is closed by "b"`},
		set + citationXML("1", "p < 0.05"):                                                     {`stdin:3: bad XML: "< 0.05`},
		xmlText + "\ufeff" + xmlText + "Error 502":                                             {"1=", "2=", "1=", "2=", "stdin:17: bad XML: text outside"},
		"<!DOCTYPE a [<!-- it's > --><!ENTITY e SYSTEM 'e.txt'>]>\n" + citationXML("1", "&e;"): {`stdin:2: bad XML: "&e;" starts with no known`},

		"[\n{\"pmid\":1},\n7,\n{\"pmid\":\n[]},\n{\"pmid\":4}\n{\"pmid\":5}]": {"1=", "stdin:3: bad JSON", "stdin:4: bad field", "4=", "stdin:7: bad JSON at byte"},
		`{"pmid":1,"PMID":2}`: {"stdin:1: bad JSON"},

		"PMID- 1\nAB  - A\nstray\nSO  - J\n\nPMC - 2\nTI  - B\nSO  - J\nPMID- 3\nSO  - J\n\nPMID- 4\nAB  - Cu": {
			"stdin:1: a line is neither", "stdin:6: no PMID", "3=", "stdin:12: the file is cut short",
		},
		"PMID- 1\n\nAB  - A\n\n      B\n\nPMID- 2\nPMID- 3\n": {"1=A B", "2=", "3="},

		"1|t|A\n1|a|B\nstray\n2|a|C\n3|t|D\n4|t|E\n4|a|F\n5|t|G": {
			"1=B", "stdin:3: no title, abstract or annotation", "stdin:4: the abstract of", "3=", "4=F", "stdin:8: the file is cut short",
		},

		"pmid,abstract,added\n1,A,b,c\n\n1.2E+07,B,\n3,C,01/02/2024\n4,\"D\nE\",\npmid,abstract,added\n5\n6,F,,\n7,G,\"2024": {
			"stdin:2: the row has 4 cells", "stdin:4: bad field: pmid must be written in plain digits", "stdin:5: bad field: added must be a date",
			"4=D\nE", "stdin:9: the row has 1 cells", "6=F", "stdin:11: bad row",
		},
		"pmid,title\n1,\"" + strings.Repeat("a\n", 3<<20): {"stdin:2: record too long"},
	} {
		expect(t, read(strings.NewReader(content)), want...)
	}
}

func TestACutGzipFileGivesNoPartOfARecord(t *testing.T) {
	for _, content := range []string{xmlText, medlineText, pubtatorText, jsonArray, csvText} {
		at := strings.Index(content, "binds") + 2
		var got []error
		for _, err := range pubmed.ReadFrom("a.gz", strings.NewReader(fixture.Gzipped(content[:at])+fixture.Gzipped(content[at:])[:11])) {
			got = append(got, err)
		}
		if fault, ok := errors.AsType[*pubmed.Error](errors.Join(got...)); len(got) != 1 || !ok || !fault.Final || !strings.Contains(fault.Error(), "the gzip file is cut short") {
			t.Errorf("%q gave %v", content, got)
		}
	}
}

func TestANameKeepsADamagedFileFromBeingPlainText(t *testing.T) {
	inFolder(t, map[string]string{"a.xml": "Not found.", "b.CSV": "1,A,B\n", "c.nbib": "Not found.", "d.pubtator": "Not found.", "e.xml.gz": ""})
	expect(t, read(nil, "a.xml", "b.CSV", "c.nbib", "d.pubtator", "e.xml.gz"),
		"a.xml:1: bad XML", "b.CSV:1: the table has no header", "c.nbib:1: a line is neither", "d.pubtator:1: no title", "e.xml.gz: the file is empty")
}

func TestLooseDates(t *testing.T) {
	for date, want := range map[string]string{
		"2017": "2017", "2017 Jul": "2017-07", "2017 Jul 4": "2017-07-04", "2017 Sept 4-10": "2017-09-04", "2017 07 04": "2017-07-04",
		"Summer 2017": "2017", "2017 Spring-Summer": "2017", "2017 Jul-Sep": "2017-07", "1998 Dec-1999 Jan": "1998-12",
		"1998-1999": "1998", "2000 3rd Quarter": "2000", "2017 Feb 30": "2017-02", "July 4, 2017": "2017-07-04", "Jul-Aug 2017": "2017-07",
		"2017 Jul 2018": "2017-07", "unknown": "",
	} {
		for article, err := range pubmed.ReadFrom("a", strings.NewReader("PMID- 1\nDP  - "+date)) {
			if err != nil || article.Published != want {
				t.Errorf("%q gave %q and %v, want %q", date, article.Published, err, want)
			}
		}
	}
}

func TestNLMsFilesAreSortedAmongThemselves(t *testing.T) {
	got := pubmed.InReleaseOrder([]string{"a/pubmed26n1335.xml.gz", "z.csv", "b/pubmed26n0002.xml", "-", "pubmed25n1700.xml.gz", "medline16n0902.xml"})
	if want := []string{"medline16n0902.xml", "z.csv", "pubmed25n1700.xml.gz", "-", "b/pubmed26n0002.xml", "a/pubmed26n1335.xml.gz"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
