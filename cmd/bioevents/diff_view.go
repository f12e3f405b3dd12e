package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/diff"
)

const retypingsShown = 5

var kindHeadings = map[diff.Kind]string{
	diff.Gained:      "Gained",
	diff.Lost:        "Lost",
	diff.Negation:    "Negation flipped",
	diff.Speculation: "Speculation flipped",
	diff.Type:        "Another type",
	diff.Trigger:     "A longer or shorter trigger",
	diff.Arguments:   "Other arguments",
	diff.Nested:      "A change within a nested event",
	diff.Entities:    "Another entity type or grounding",
}

// diffPage lays out a report: what was compared, the counts, and then the examples.
type diffPage struct {
	articlePage
	// numbers groups thousands.
	numbers *message.Printer
}

func (v *resultView) showDiff(report *diff.Report) error {
	p := diffPage{articlePage{width: v.width}, message.NewPrinter(language.English)}
	p.side("A", &report.A)
	p.side("B", &report.B)
	p.articles(report)
	if report.Articles.Compared > 0 {
		p.table(report)
		p.changes(report)
		p.examples(report)
	}
	return v.write(&p.articlePage)
}

func (p *diffPage) line(format string, values ...any) {
	p.text.WriteString(p.numbers.Sprintf(format, values...) + "\n")
}

// count writes a line unless n is 0.
func (p *diffPage) count(n int, what string) {
	if n > 0 {
		p.line("%11d  %s", n, what)
	}
}

func (p *diffPage) side(letter string, side *diff.Side) {
	p.line("%s", styled(markHeading, letter+": "+side.Name))
	for _, maker := range side.Makers {
		made := fmt.Sprintf("articles by model %s, scheme %s", maker.Model, maker.Scheme)
		if maker.Lexicon != "" {
			made += ", lexicon " + maker.Lexicon
		}
		p.count(maker.Articles, printable(made))
	}
	p.count(side.Errors, styled(markWarning, "of them with an error"))
	p.count(side.Truncated, styled(markWarning, "of them truncated"))
	p.count(side.Incomplete, styled(markWarning, "of them without all the events that they list"))
	p.count(side.Superseded, "older or repeated results, left out")
	p.count(side.Unlisted, "events of no whole result, left out")
	p.count(side.Unreadable, styled(markWarning, "records that are no output messages, left out"))
}

func (p *diffPage) articles(report *diff.Report) {
	articles := &report.Articles
	p.line("\n%s", styled(markHeading, "Articles"))
	p.line("%11d  compared, and %d of them differ", articles.Compared, articles.Differing)
	p.count(articles.OnlyA, "not compared: only in A")
	p.count(articles.OnlyB, "not compared: only in B")
	p.count(articles.TextDiffers, "not compared: the text differs")
	p.count(articles.Deleted, "not compared: deleted on either side")
	p.count(articles.Partial, "not compared: an error, a cap or missing events on either side")
	if report.A.Makers[0].Scheme != report.B.Makers[0].Scheme {
		p.line("\n%s", styled(markWarning, "The schemes differ, so their types do not mean the same. Give both runs one --scheme."))
	}
}

func (p *diffPage) table(report *diff.Report) {
	heading := "Events"
	if report.MinConfidence > 0 {
		heading = fmt.Sprintf("Events from %v", report.MinConfidence)
	}
	differences := func(name string) int {
		counts := report.Types[name]
		return counts.Changed + counts.Gained + counts.Lost
	}
	names := slices.SortedFunc(maps.Keys(report.Types), func(a, b string) int { return cmp.Or(differences(b)-differences(a), cmp.Compare(a, b)) })
	width := len(heading)
	for _, name := range names {
		width = max(width, utf8.RuneCountInString(name))
	}
	pad := func(name string) string { return name + strings.Repeat(" ", width-utf8.RuneCountInString(name)) }
	p.line("\n%s", styled(markHeading, pad(heading)+fmt.Sprintf("%11s%11s%11s%11s%11s%11s", "A", "B", "unchanged", "changed", "gained", "lost")))
	row := func(name string, c *diff.Counts) {
		p.line("%s%11d%11d%11d%11d%11d%11d", pad(printable(name)), c.A, c.B, c.Unchanged, c.Changed, c.Gained, c.Lost)
	}
	row("All", &report.Events)
	for _, name := range names {
		row(name, report.Types[name])
	}
}

func (p *diffPage) changes(report *diff.Report) {
	events, confidence := &report.Events, &report.Confidence
	if events.Changed > 0 {
		p.line("\n%s", styled(markHeading, "Changes, of which an event can have several"))
	}
	for _, kind := range diff.Kinds {
		p.count(events.Changes[kind], kindHeadings[kind])
		if kind == diff.Type {
			for _, retyping := range report.Retyped[:min(len(report.Retyped), retypingsShown)] {
				p.line("%15s%s → %s: %d", "", printable(retyping.From), printable(retyping.To), retyping.Events)
			}
		}
	}
	if events.Unchanged+events.Gained+events.Lost > 0 {
		p.line("\n%s", styled(markHeading, "Mean confidence"))
	}
	if events.Unchanged > 0 {
		p.line("%11.2f  unchanged, in A\n%11.2f  unchanged, in B; an event moves by %.2f on average", confidence.A, confidence.B, confidence.Shift)
	}
	if events.Gained > 0 {
		p.line("%11.2f  gained", confidence.Gained)
	}
	if events.Lost > 0 {
		p.line("%11.2f  lost", confidence.Lost)
	}
}

func (p *diffPage) examples(report *diff.Report) {
	for i, example := range report.Examples {
		if i == 0 || report.Examples[i-1].Kind != example.Kind {
			p.line("\n%s", styled(markHeading, kindHeadings[example.Kind]+", for example"))
		}
		p.line("\n  %s", styled(markAside, "PMID "+example.PMID))
		p.evidence([]schemas.Event{*cmp.Or(example.B, example.A)})
		for i, event := range []*schemas.Event{example.A, example.B} {
			if event != nil {
				p.confidence = map[string]float64{event.ID: event.Confidence}
				label := "AB"[i:i+1] + ": "
				if len(event.Parents) > 0 {
					label += styled(markAside, "(nested) ")
				}
				p.event("    ", label, &event.Structure)
			}
		}
	}
}
