package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

// hitView writes what search finds.
type hitView interface {
	hit(*index.Hit) error
	counts(*index.Facets) error
}

// shownPassages is how many of an article's sentences a person is shown.
const shownPassages = 3

// hitPages is the view for a person.
type hitPages struct{ *resultView }

// newHitPages writes to out in the style that suits stdout.
func newHitPages(stdout, out io.Writer) hitPages {
	view := newResultView(stdout)
	view.out = out
	return hitPages{view}
}

func (v hitPages) hit(hit *index.Hit) error {
	summary := &hit.Result.Summary
	page := articlePage{width: v.width, confidence: map[string]float64{}}
	events := map[string]*schemas.Event{}
	for i := range hit.Result.Events {
		event := &hit.Result.Events[i]
		events[event.ID], page.confidence[event.ID] = event, event.Confidence
	}

	heading := styled(markHeading, summary.PMID)
	if summary.Title != "" {
		heading += ": " + highlighted(&query.Passage{Field: schemas.FieldTitle, Span: schemas.Span{Text: summary.Title}, Marks: hit.Spans})
	}
	if summary.Status != schemas.StatusCurrent {
		heading += " " + styled(markWarning, "("+string(summary.Status)+")")
	}
	page.paragraph("", heading)
	page.source(summary.Journal, summary.Published, summary.Added)

	passages, more := bestPassages(hit.Passages(hit.Result))
	for i := range passages {
		passage := &passages[i]
		page.paragraph("  ", highlighted(passage))
		for _, event := range outermost(passage.Events, events) {
			page.event("    ", "", &event.Structure)
		}
		page.text.WriteString("\n")
	}
	if more > 0 {
		page.text.WriteString("  " + styled(markAside, fmt.Sprintf("And %d more, which --json gives.", more)) + "\n\n")
	}
	return v.write(&page)
}

// source ends a heading with the journal and the date, where there are any.
func (p *articlePage) source(journal, published, added string) {
	if source := strings.TrimSpace(journal + " " + cmp.Or(published, added)); source != "" {
		p.paragraph("  ", styled(markAside, source))
	}
	p.text.WriteString("\n")
}

// bestPassages puts first the sentences in which a matching event meets a word or a gene that was asked for,
// and then those with an event. It counts the ones that it leaves out.
func bestPassages(passages []query.Passage) (best []query.Passage, more int) {
	// The heading has the title already.
	passages = slices.DeleteFunc(passages, func(p query.Passage) bool { return p.Field == schemas.FieldTitle && len(p.Events) == 0 })
	worth := func(p query.Passage) int {
		return min(len(p.Events), 1) * (1 + min(max(len(p.Marks)-len(p.Events), 0), 1))
	}
	slices.SortStableFunc(passages, func(a, b query.Passage) int { return worth(b) - worth(a) })
	best = passages[:min(len(passages), shownPassages)]
	return best, len(passages) - len(best)
}

// outermost returns the events at the top of those with the given ids, once each. An event is shown within what
// governs it, since "blocks phosphorylation" states no phosphorylation.
func outermost(ids []string, events map[string]*schemas.Event) (tops []*schemas.Event) {
	seen := map[string]bool{}
	for ids = slices.Clone(ids); len(ids) > 0; ids = ids[1:] {
		if seen[ids[0]] {
			continue
		}
		seen[ids[0]] = true
		event, before := events[ids[0]], len(ids)
		for _, parent := range event.Parents {
			if events[parent] != nil {
				ids = append(ids, parent)
			}
		}
		if len(ids) == before {
			tops = append(tops, event)
		}
	}
	return tops
}

// highlighted returns a passage's text with those of its marks that are in its field.
func highlighted(passage *query.Passage) string {
	letters, at := []rune(printable(passage.Text)), 0
	var marked strings.Builder
	for _, mark := range passage.Marks {
		if mark.Field == passage.Field {
			start, end := mark.Start-passage.Start, mark.End-passage.Start
			marked.WriteString(string(letters[at:start]) + markTrigger + string(letters[start:end]) + markTriggerEnd)
			at = end
		}
	}
	return marked.String() + string(letters[at:])
}

func (v hitPages) counts(facets *index.Facets) error {
	var page articlePage
	total := fmt.Sprint(facets.Total)
	if !facets.TotalExact {
		total = "at least " + total
	}
	if facets.Counted < facets.Total || !facets.TotalExact {
		total += fmt.Sprintf("; what follows counts the newest %d", facets.Counted)
	}
	page.text.WriteString("Articles: " + total + "\n")
	table := func(heading string, counts []index.Count) {
		if len(counts) > 0 {
			page.text.WriteString("\n" + styled(markHeading, heading) + "\n")
		}
		for _, count := range counts {
			fmt.Fprintf(&page.text, "%6d  %s\n", count.Articles, printable(count.Name))
		}
	}
	table("Types of event", facets.Types)
	table("Genes", facets.Genes)
	return v.write(&page)
}

// hitLines is the view for a program.
type hitLines struct{ encoder *json.Encoder }

func newHitLines(stdout, out io.Writer) hitLines {
	lines := newJSONLines(stdout)
	lines.out = out
	encoder := json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	return hitLines{encoder}
}

// hitFormat is the version of hitLines' objects. New fields keep it.
const hitFormat = 1

func (v hitLines) hit(hit *index.Hit) error {
	summary := &hit.Result.Summary
	matched := slices.DeleteFunc(slices.Clone(hit.Result.Events), func(e schemas.Event) bool { return !slices.Contains(hit.Events, e.ID) })
	return v.encoder.Encode(struct {
		PMID   string         `json:"pmid"`
		Status schemas.Status `json:"status"`
		Title  string         `json:"title"`
		schemas.Metadata
		Passages []query.Passage `json:"passages"`
		Events   []schemas.Event `json:"events"`
		Format   int             `json:"format"`
	}{summary.PMID, summary.Status, summary.Title, summary.Metadata, hit.Passages(hit.Result), append([]schemas.Event{}, matched...), hitFormat})
}

func (v hitLines) counts(facets *index.Facets) error {
	return v.encoder.Encode(struct {
		*index.Facets
		Format int `json:"format"`
	}{facets, hitFormat})
}
