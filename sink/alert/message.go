package alert

import (
	"slices"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

// An alert says enough to decide whether to read the article.
const (
	// targetBytes is the size that the Standard Webhooks specification advises. Only a query or a title that is long,
	// and full of escapes, can take an alert past it, and never past minTopicBytes.
	targetBytes = 20_000
	maxAuthors  = 10
	// These count characters.
	maxQueryText, maxTitle, maxDetail = 4000, 1000, 200
)

// newMatch returns an alert with no timestamp, and with its texts cut to size.
func newMatch(q *standingQuery, result *schemas.Result, evidence query.Evidence) *schemas.Alert {
	article := &result.Summary
	alert := &schemas.Alert{
		ID: schemas.AlertID(q.name, article.PMID, schemas.AlertMatch), Type: schemas.AlertMatch,
		PMID: article.PMID, Truncated: len(article.Authors) > maxAuthors,
	}
	for _, passage := range evidence.Passages(result) {
		shown, text := schemas.Evidence{Field: passage.Field, Span: passage.Span}, []rune(passage.Text)
		for _, mark := range passage.Marks {
			marked := string(text[mark.Start-passage.Start : mark.End-passage.Start])
			shown.Marks = append(shown.Marks, schemas.Span{Text: marked, Start: mark.Start, End: mark.End})
		}
		alert.Evidence = append(alert.Evidence, shown)
	}
	for i := range result.Events {
		if slices.Contains(evidence.Events, result.Events[i].ID) {
			alert.Events = append(alert.Events, result.Events[i])
		}
	}
	clip := func(text string, limit int) string {
		if utf8.RuneCountInString(text) <= limit {
			return text
		}
		alert.Truncated = true
		return string([]rune(text)[:limit-1]) + "…"
	}
	alert.Query = schemas.AlertQuery{Name: q.name, Text: clip(q.text, maxQueryText)}
	alert.Title, alert.Journal, alert.DOI = clip(article.Title, maxTitle), clip(article.Journal, maxDetail), clip(article.DOI, maxDetail)
	alert.Published, alert.Added = clip(article.Published, maxDetail), clip(article.Added, maxDetail)
	alert.Authors = slices.Clone(article.Authors[:min(len(article.Authors), maxAuthors)])
	for i, name := range alert.Authors {
		alert.Authors[i] = clip(name, maxDetail)
	}
	return alert
}

// encode returns an alert's message. It first drops events and evidence from the end until that is small.
func encode(alert *schemas.Alert) ([]byte, error) {
	for {
		body, err := alert.MarshalJSON()
		if err != nil || len(body) <= targetBytes || len(alert.Events)+len(alert.Evidence) == 0 {
			return body, err
		}
		alert.Truncated = true
		if len(alert.Events) >= len(alert.Evidence) {
			alert.Events = alert.Events[:len(alert.Events)*3/4]
		} else {
			alert.Evidence = alert.Evidence[:len(alert.Evidence)*3/4]
		}
	}
}
