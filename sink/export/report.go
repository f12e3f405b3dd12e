package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// reasonRetracted is why a format with no place for the mark leaves a retracted article's events out.
const reasonRetracted = "in a retracted article"

// Report counts what an export was given, and what became of it.
type Report struct {
	// Format is the format's title.
	Format string
	// Articles does not count Deletions. Events counts the chosen ones, left out or not.
	Articles, Deletions, Events int
	// Partial counts the articles that lack results because of a cap or an error.
	Partial int
	// Statements is set for INDRA.
	Statements int
	// Ungrounded counts the articles that have events and were detected with no lexicon.
	Ungrounded int
	// LeftOut counts the events that the format cannot express, by the reason.
	LeftOut map[string]int
}

func (r *Report) count(s *selection) {
	if s.Summary.Status == schemas.StatusDeleted {
		r.Deletions++
		return
	}
	r.Articles++
	r.Events += s.count
	if s.count > 0 && s.Summary.Lexicon == "" {
		r.Ungrounded++
	}
	if s.Summary.Truncated || s.Summary.Error != "" {
		r.Partial++
	}
}

func (r *Report) leaveOut(reason string, events int) {
	if events == 0 {
		return
	}
	if r.LeftOut == nil {
		r.LeftOut = map[string]int{}
	}
	r.LeftOut[reason] += events
}

// String returns lines for a person, the last with no line break.
func (r *Report) String() string {
	left := 0
	for _, events := range r.LeftOut {
		left += events
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: exported %s of %s", r.Format, counted(r.Events-left, "event"), counted(r.Articles, "article"))
	if r.Statements > 0 {
		fmt.Fprintf(&text, ", as %s", counted(r.Statements, "statement"))
	}
	if left > 0 {
		fmt.Fprintf(&text, "\nleft out %s that the format cannot express:", counted(left, "event"))
	}
	commonestFirst := func(a, b string) int { return cmp.Or(r.LeftOut[b]-r.LeftOut[a], cmp.Compare(a, b)) }
	for _, reason := range slices.SortedFunc(maps.Keys(r.LeftOut), commonestFirst) {
		fmt.Fprintf(&text, "\n%9d  %s", r.LeftOut[reason], reason)
	}
	if r.Deletions > 0 {
		fmt.Fprintf(&text, "\n%s had no events to export", counted(r.Deletions, "deleted article"))
	}
	if r.Partial > 0 {
		fmt.Fprintf(&text, "\n%s had results cut by a cap or an error", counted(r.Partial, "article"))
	}
	if r.Statements > 0 && r.Ungrounded > 0 {
		fmt.Fprintf(&text, "\nwarning: the genes of %s have no identifiers, so INDRA cannot join their statements: "+
			"give --genes to detect, index or run (docs/grounding.md)", counted(r.Ungrounded, "article"))
	}
	return text.String()
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
