package main

import (
	"strings"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

// showAlert writes a message of the alerts topic: the query's name, the article, and the sentences that matched.
func (v *resultView) showAlert(alert *schemas.Alert) error {
	page := articlePage{width: v.width}
	heading := styled(markType, alert.Query.Name) + " " + styled(markHeading, strings.TrimSuffix(alert.PMID+": "+alert.Title, ": "))
	if alert.Type != schemas.AlertMatch {
		heading += " " + styled(markWarning, "("+string(alert.Type)+")")
	}
	page.paragraph("", heading)
	page.source(alert.Journal, alert.Published, alert.Added)
	for _, evidence := range alert.Evidence[:min(len(alert.Evidence), shownPassages)] {
		passage := query.Passage{Field: evidence.Field, Span: evidence.Span}
		// Anyone may have written the topic, so a mark need not lie in its sentence.
		at, end := evidence.Start, evidence.Start+len([]rune(printable(evidence.Text)))
		for _, mark := range evidence.Marks {
			if at <= mark.Start && mark.Start < mark.End && mark.End <= end {
				passage.Marks, at = append(passage.Marks, query.Highlight{Field: evidence.Field, Start: mark.Start, End: mark.End}), mark.End
			}
		}
		page.paragraph("  ", highlighted(&passage))
		page.text.WriteString("\n")
	}
	return v.write(&page)
}
