package alert

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bioevents/bioevents/schemas"
)

// The elements of RFC 4287. Titles are plain text, which is Atom's default. encoding/xml escapes every value, and
// replaces the characters that XML forbids.
type (
	atomFeed struct {
		XMLName  xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
		ID       string      `xml:"id"`
		Title    string      `xml:"title"`
		Subtitle string      `xml:"subtitle"`
		Updated  time.Time   `xml:"updated"`
		Author   string      `xml:"author>name"`
		Links    []atomLink  `xml:"link"`
		Entries  []atomEntry `xml:"entry"`
	}
	atomEntry struct {
		ID       string       `xml:"id"`
		Title    string       `xml:"title"`
		Updated  time.Time    `xml:"updated"`
		Authors  []atomPerson `xml:"author"`
		Link     atomLink     `xml:"link"`
		Category struct {
			Term schemas.AlertType `xml:"term,attr"`
		} `xml:"category"`
		Content struct {
			Type string `xml:"type,attr"`
			HTML string `xml:",chardata"`
		} `xml:"content"`
	}
	atomPerson struct {
		Name string `xml:"name"`
	}
	atomLink struct {
		Rel  string `xml:"rel,attr"`
		Href string `xml:"href,attr"`
	}
)

var followUpLabels = map[schemas.AlertType]string{schemas.AlertRetraction: "Retracted: ", schemas.AlertDeletion: "Deleted: "}

// feedPage is a page of one query's feed. self and next are what their URLs add to the feed's path.
type feedPage struct {
	Standing
	entries    []entry
	self, next string
}

// atom gives links no host, so that they hold behind a proxy.
func (p *feedPage) atom() ([]byte, error) {
	feed := atomFeed{
		ID: "urn:bioevents:query:" + p.Name, Title: "bioevents: " + p.Name, Subtitle: p.Query, Updated: p.Since, Author: "bioevents",
		Links: []atomLink{{"self", p.Feed + p.self}, {"alternate", "/search?q=" + url.QueryEscape(p.Query)}},
	}
	if p.next != "" {
		feed.Links = append(feed.Links, atomLink{"next", p.Feed + p.next})
	}
	for _, e := range p.entries {
		feed.Entries = append(feed.Entries, newAtomEntry(e.Alert))
		if e.Timestamp.After(feed.Updated) {
			feed.Updated = e.Timestamp
		}
	}
	document, err := xml.MarshalIndent(feed, "", " ")
	return slices.Concat([]byte(xml.Header), document, []byte("\n")), err
}

func newAtomEntry(alert *schemas.Alert) atomEntry {
	e := atomEntry{
		ID: "urn:bioevents:alert:" + alert.ID, Updated: alert.Timestamp,
		Title: followUpLabels[alert.Type] + cmp.Or(alert.Title, "PMID "+alert.PMID),
		Link:  atomLink{"alternate", "/article/" + url.PathEscape(alert.PMID)},
	}
	for _, name := range alert.Authors {
		e.Authors = append(e.Authors, atomPerson{name})
	}
	e.Category.Term = alert.Type
	e.Content.Type, e.Content.HTML = "html", alertHTML(alert)
	return e
}

// alertHTML is the evidence with its marks in bold, which unlike <mark> passes readers' filters, and then the citation.
func alertHTML(alert *schemas.Alert) string {
	var out strings.Builder
	for _, evidence := range alert.Evidence {
		text, done := []rune(evidence.Text), 0
		out.WriteString("<p>")
		for _, mark := range evidence.Marks {
			start, end := mark.Start-evidence.Start, mark.End-evidence.Start
			fmt.Fprintf(&out, "%s<b>%s</b>", html.EscapeString(string(text[done:start])), html.EscapeString(string(text[start:end])))
			done = end
		}
		fmt.Fprintf(&out, "%s</p>", html.EscapeString(string(text[done:])))
	}
	citation := slices.DeleteFunc([]string{alert.Journal, alert.Published}, func(part string) bool { return part == "" })
	for i, part := range citation {
		citation[i] = html.EscapeString(part)
	}
	if strings.Trim(alert.PMID, "0123456789") == "" {
		citation = append(citation, fmt.Sprintf(`<a href="https://pubmed.ncbi.nlm.nih.gov/%s/">PMID %[1]s</a>`, alert.PMID))
	} else {
		citation = append(citation, html.EscapeString(alert.PMID))
	}
	if alert.DOI != "" {
		target := url.URL{Scheme: "https", Host: "doi.org", Path: "/" + alert.DOI}
		citation = append(citation, fmt.Sprintf(`<a href="%s">doi:%s</a>`, html.EscapeString(target.String()), html.EscapeString(alert.DOI)))
	}
	fmt.Fprintf(&out, "<p>%s</p>", strings.Join(citation, " · "))
	return out.String()
}
