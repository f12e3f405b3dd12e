package export

import (
	"strconv"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
)

// annotations is an article as standoff and BioC both see it: numbered spans, and events that refer to them.
type annotations struct {
	// abstractOffset is where the abstract starts in a text that has the title, if any, and one character before it.
	abstractOffset int
	marks          []mark
	links          []link
	markIDs        map[markKey]string
}

// mark is an entity or a trigger. Its Field is set, and its offsets are those of the message.
type mark struct {
	id      string
	trigger bool
	schemas.Entity
}

type markKey struct {
	trigger    bool
	field      schemas.Field
	kind       string
	start, end int
}

// link is an event whose trigger and arguments are given by their ids.
type link struct {
	id, trigger string
	arguments   []node
	event       *schemas.Event
}

type node struct {
	ID   string `json:"refid"`
	Role string `json:"role"`
}

func annotate(summary *schemas.Summary, events []*schemas.Event) *annotations {
	a := &annotations{markIDs: map[markKey]string{}}
	if summary.Title != "" {
		a.abstractOffset = utf8.RuneCountInString(summary.Title) + 1
	}
	for _, entity := range summary.Entities {
		a.markID(entity.Field, entity, false)
	}
	linkIDs := make(map[string]string, len(events))
	for i, e := range events {
		linkIDs[e.ID] = "E" + strconv.Itoa(i+1)
	}
	for _, e := range events {
		l := link{id: linkIDs[e.ID], trigger: a.markID(e.Sentence.Field, schemas.Entity{Type: e.Type, Span: e.Trigger}, true), event: e}
		for _, argument := range e.Arguments {
			if argument.Entity != nil {
				// The article's list may lack it, having a cap of its own.
				l.arguments = append(l.arguments, node{a.markID(e.Sentence.Field, *argument.Entity, false), argument.Role})
			} else if id, found := linkIDs[argument.Event.ID]; found {
				l.arguments = append(l.arguments, node{id, argument.Role})
			}
		}
		a.links = append(a.links, l)
	}
	return a
}

func (a *annotations) markID(field schemas.Field, entity schemas.Entity, trigger bool) string {
	key := markKey{trigger, field, entity.Type, entity.Start, entity.End}
	if a.markIDs[key] == "" {
		entity.Field = field
		a.markIDs[key] = "T" + strconv.Itoa(len(a.marks)+1)
		a.marks = append(a.marks, mark{a.markIDs[key], trigger, entity})
	}
	return a.markIDs[key]
}

// offset is where a mark starts in the whole text.
func (a *annotations) offset(m *mark) int {
	if m.Field == schemas.FieldTitle {
		return m.Start
	}
	return a.abstractOffset + m.Start
}
