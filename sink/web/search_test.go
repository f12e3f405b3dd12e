package web

import (
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/sink/query"
)

// found follows a query's pages to their end.
func (s *site) found(q string) (pmids []string) {
	for cursor := ""; ; {
		page := decode[hits](s.t, s.get("/api/v1/search?"+url.Values{"q": {q}, "cursor": {cursor}}.Encode()))
		for _, h := range page.Hits {
			pmids = append(pmids, h.Article.PMID)
		}
		if cursor = page.Next; cursor == "" {
			slices.Sort(pmids)
			return pmids
		}
	}
}

func TestPagesHaveEachHitOnce(t *testing.T) {
	if pmids := startSite(t, fullConfig(t)).found("zebra"); len(pmids) != fillers || len(slices.Compact(pmids)) != fillers {
		t.Errorf("got %q, want %d articles", pmids, fillers)
	}
}

func TestEachCountsQueryFindsThatManyArticles(t *testing.T) {
	s := startSite(t, fullConfig(t))
	for q, first := range map[string]string{
		"":                           "type:Negative_regulation",
		"U0126 ":                     "U0126 type:Negative_regulation",
		"zebra OR U0126":             "(zebra OR U0126) type:Negative_regulation",
		"pmid:101 NOT zebra":         "pmid:101 NOT zebra type:Negative_regulation",
		"type:Negative_regulation":   "type:Negative_regulation",
		"negated:true":               "",
		"theme:VEGF negated:true":    "",
		"theme:ERK2 confidence:0.85": "",
	} {
		got := decode[counts](t, s.get("/api/v1/counts?q="+url.QueryEscape(q)))
		if len(got.Types) < 2 || len(got.Genes) < 2 || first != "" && got.Types[0].Query != first {
			t.Errorf("%q: got %+v, want the first query to be %q", q, got, first)
		}
		for _, c := range append(got.Types, got.Genes...) {
			if pmids := s.found(c.Query); len(pmids) != c.Articles {
				t.Errorf("%q: %s has %d articles, but %q finds %q", q, c.Name, c.Articles, c.Query, pmids)
			}
		}
	}
}

func TestAMistakesPlaceCountsCodePoints(t *testing.T) {
	got := decode[problem](t, startSite(t, emptyConfig(t)).get("/api/v1/search?q="+url.QueryEscape("𝛽 )")))
	if got.Place == nil || *got.Place != (place{2, 3}) {
		t.Errorf("got %+v", got)
	}
}

func TestThePagesExamplesAreQueries(t *testing.T) {
	page, err := files.ReadFile("index.html")
	must(t, err)
	examples := regexp.MustCompile(`class="example">([^<]+)<`).FindAllSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, example := range examples {
		if _, err := query.Parse(string(example[1])); err != nil {
			t.Errorf("%s: %v", example[1], err)
		}
	}
}

func TestADownloadHasTheEventsThatWereAskedFor(t *testing.T) {
	s := startSite(t, fullConfig(t))
	got := s.get("/api/v1/export?format=tsv&q=" + url.QueryEscape("pmid:101 type:Regulation negated:true"))
	if rows := strings.Split(strings.TrimSpace(got.body), "\n"); len(rows) != 2 || !strings.Contains(rows[1], "\tRegulation\t") {
		t.Errorf("got %q, want a heading and the one negated event", rows)
	}
	if name := got.header.Get("Content-Disposition"); name != `attachment; filename="bioevents-tsv.tsv"` {
		t.Errorf("got %s", name)
	}
	if got := s.get("/api/v1/export?format=json&q=zebra"); strings.Count(got.body, "\n") != fillers {
		t.Errorf("got %d lines, want all %d hits", strings.Count(got.body, "\n"), fillers)
	}
}

// The phosphorylation has a confidence of 0.9, and the statement that it is part of has 0.8.
func TestDownloadedStatementsReachTheQuerysConfidence(t *testing.T) {
	s := startSite(t, fullConfig(t))
	for floor, want := range map[string]int{"0.7": 1, "0.85": 0} {
		q := "pmid:101 type:Phosphorylation confidence:" + floor
		statements := decode[[]struct{ Belief float64 }](t, s.get("/api/v1/export?format=indra&q="+url.QueryEscape(q)))
		if hits := s.found(q); len(hits) != 1 || len(statements) != want {
			t.Errorf("%s: got %v of the articles %q, want %d statements", q, statements, hits, want)
		}
	}
}

func TestAFailedDownloadDoesNotLookWhole(t *testing.T) {
	config := fullConfig(t)
	s := startSite(t, config)
	must(t, config.Index.Close())
	response, err := s.Client().Get(s.URL + "/api/v1/export?format=tsv")
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		if body, err := io.ReadAll(response.Body); err == nil && response.StatusCode == 200 {
			t.Errorf("the download ended well, with %q", body)
		}
	}
	if len(s.server.downloads) > 0 {
		t.Error("the download has kept its turn")
	}
}
