package alert

import (
	"encoding/xml"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bioevents/bioevents/schemas"
)

func (s *stream) get(path, etag string) (*httptest.ResponseRecorder, atomFeed) {
	request, response := httptest.NewRequestWithContext(s.Context, http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", etag)
	s.alerts.Feeds().ServeHTTP(response, request)
	var feed atomFeed
	if response.Code == http.StatusOK {
		s.Check(xml.Unmarshal(response.Body.Bytes(), &feed))
	}
	return response, feed
}

func TestFeedHasEachAlertOnceAcrossItsPages(t *testing.T) {
	t.Parallel()
	s := newStream(t, "queries: {erk2: ERK2, p53: p53}").open().follow()
	empty, feed := s.get("/feeds/erk2.atom", "")
	etag := empty.Header().Get("ETag")
	if again, _ := s.get("/feeds/erk2.atom", etag); again.Code != http.StatusNotModified || feed.Updated.IsZero() || len(feed.Entries) > 0 {
		t.Errorf("an empty feed gave %s and then %d", empty.Body, again.Code)
	}

	results := []schemas.Result{paper("other", "p53")}
	for i := range feedEntries {
		results = append(results, paper(fmt.Sprint(i), "ERK2"))
	}
	s.publish(results...)
	s.catchUp()
	s.publish(withStatus(paper("7", "ERK2"), schemas.StatusRetracted))
	s.catchUp()
	_, first := s.get("/feeds/erk2.atom", etag)
	_, second := s.get(first.Links[2].Href, "")
	ids := map[string]bool{}
	for _, e := range append(first.Entries, second.Entries...) {
		ids[e.ID] = true
	}
	if newest := first.Entries[0]; len(ids) != feedEntries+1 || len(second.Entries) != 1 || len(second.Links) != 2 ||
		newest.Title != "Retracted: PMID 7" || !first.Updated.Equal(newest.Updated) {
		t.Errorf("the pages have %d ids, and start with %+v and %+v", len(ids), newest, second)
	}

	for path, want := range map[string]int{"/feeds/none.atom": http.StatusNotFound, "/feeds/erk2.atom?before=1'--": http.StatusBadRequest} {
		if response, _ := s.get(path, ""); response.Code != want {
			t.Errorf("%s gave %d", path, response.Code)
		}
	}
}

var ownTags = regexp.MustCompile(`</?[pb]>|<a href="https://(doi.org|pubmed.ncbi.nlm.nih.gov)/[^"<>]*">|</a>`)

func TestUsersTextStaysTextInAFeed(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"<script>", "</p>", "<b>", "]]>", "&amp;", "&", `"`, "'", "=1+1", "\x00", "\uffff", "𝛽", "javascript:", "7", " "})
	texts := rapid.Map(rapid.SliceOfN(pieces, 1, 6), func(parts []string) string { return strings.Join(parts, "") })
	inXML := strings.NewReplacer("\x00", "\ufffd", "\uffff", "\ufffd").Replace
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		n := len([]rune(text))
		page := feedPage{Standing: Standing{Query: text}, entries: []entry{{Alert: &schemas.Alert{
			PMID: "a" + text, Title: text, Authors: []string{text}, Journal: text, DOI: text, Published: text,
			Evidence: []schemas.Evidence{{Span: schemas.Span{Text: text + text + text, Start: 5}, Marks: []schemas.Span{{Start: 5 + n, End: 5 + 2*n}}}},
		}}}}
		document, err := page.atom()
		var feed atomFeed
		if err == nil {
			err = xml.Unmarshal(document, &feed)
		}
		if err != nil {
			t.Fatal(err)
		}
		e, want := feed.Entries[0], inXML(text)
		shown := ownTags.ReplaceAllString(e.Content.HTML, "")
		if feed.Subtitle != want || e.Title != want || e.Authors[0].Name != want || strings.ContainsAny(shown, "<>") ||
			html.UnescapeString(shown) != strings.ReplaceAll("%%%% · % · a% · doi:%", "%", want) {
			t.Fatalf("got %s", document)
		}
	})
}
