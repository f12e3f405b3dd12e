package export

import (
	"io"
	"strconv"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// collection writes BioC JSON. It has no date, so that the same results give the same bytes.
type collection struct{ array }

func newCollection(out io.Writer, _ *Report) encoder {
	return &collection{newArray(out, `{"source":"bioevents","date":"","key":"","infons":{"format":"1"},"documents":[`, "]}")}
}

type infons map[string]string

// set leaves an empty value out.
func (i infons) set(key, value string) {
	if value != "" {
		i[key] = value
	}
}

type document struct {
	ID          string       `json:"id"`
	Infons      infons       `json:"infons"`
	Passages    []passage    `json:"passages"`
	Annotations []annotation `json:"annotations"`
	Relations   []relation   `json:"relations"`
}

type passage struct {
	Offset      int          `json:"offset"`
	Infons      infons       `json:"infons"`
	Text        string       `json:"text"`
	Sentences   []struct{}   `json:"sentences"`
	Annotations []annotation `json:"annotations"`
	Relations   []relation   `json:"relations"`
}

type annotation struct {
	ID        string      `json:"id"`
	Infons    infons      `json:"infons"`
	Text      string      `json:"text"`
	Locations [1]location `json:"locations"`
}

type location struct {
	Offset int `json:"offset"`
	Length int `json:"length"`
}

type relation struct {
	ID     string `json:"id"`
	Infons infons `json:"infons"`
	Nodes  []node `json:"nodes"`
}

func (c *collection) write(s *selection) error {
	if s.Summary.Status == schemas.StatusDeleted {
		return nil
	}
	a := annotate(&s.Summary, s.whole())
	d := document{ID: s.Summary.PMID, Infons: articleInfons(&s.Summary)}
	d.addPassage(a, schemas.FieldTitle, s.Summary.Title, 0)
	d.addPassage(a, schemas.FieldAbstract, s.Summary.Abstract, a.abstractOffset)
	for _, l := range a.links {
		d.Relations = append(d.Relations, relation{l.id, eventInfons(l.event), append([]node{{l.trigger, "Trigger"}}, l.arguments...)})
	}
	return c.add(&d)
}

func (d *document) addPassage(a *annotations, field schemas.Field, text string, offset int) {
	if text == "" {
		return
	}
	p := passage{Offset: offset, Infons: infons{"type": string(field)}, Text: text}
	for i := range a.marks {
		if m := &a.marks[i]; m.Field == field {
			p.Annotations = append(p.Annotations, annotation{m.id, markInfons(m), m.Text, [1]location{{a.offset(m), m.End - m.Start}}})
		}
	}
	d.Passages = append(d.Passages, p)
}

func articleInfons(s *schemas.Summary) infons {
	i := infons{"status": string(s.Status), "scheme": s.Scheme, "model": s.Model}
	i.set("lexicon", s.Lexicon)
	i.set("doi", s.DOI)
	i.set("journal", s.Journal)
	i.set("published", s.Published)
	i.set("authors", strings.Join(s.Authors, "; "))
	i.set("error", s.Error)
	if s.Truncated {
		i["truncated"] = "true"
	}
	return i
}

func markInfons(m *mark) infons {
	i := infons{"type": m.Type, "kind": "entity"}
	if m.trigger {
		i["kind"] = "trigger"
	}
	i.set("name", m.Name)
	i.set("identifier", strings.Join(identifiers(&m.Entity), ","))
	i.set("residue", m.Residue)
	if m.Position > 0 {
		i["position"] = strconv.Itoa(m.Position)
	}
	return i
}

func eventInfons(e *schemas.Event) infons {
	return infons{
		"type": e.Type, "event_id": e.ID, "confidence": confidence(e),
		"negated": strconv.FormatBool(e.Negated), "speculated": strconv.FormatBool(e.Speculated),
		"governed": strconv.FormatBool(len(e.Parents) > 0),
	}
}
