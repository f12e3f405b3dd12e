package query

import (
	"slices"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// Document is an article as queries see it. Each part is analysed when it is first needed, so use one Document
// for many queries. It is not safe for concurrent use.
type Document struct {
	// Result must not change.
	Result *schemas.Result

	text   *documentText
	facts  keySet
	events *documentEvents
	// names saves spelling out a mention each time that it occurs.
	names map[mention][]string
}

// NewDocument returns the Document for a result.
func NewDocument(result *schemas.Result) *Document { return &Document{Result: result} }

type keySet map[string]struct{}

func (s keySet) add(key string) { s[key] = struct{}{} }

func (s keySet) hasAny(keys []string) bool { return slices.ContainsFunc(keys, s.has) }

func (s keySet) has(key string) bool {
	_, ok := s[key]
	return ok
}

// Keys returns, in no order, what an index must file the article under for Query.Filter to find it.
func (d *Document) Keys() []string {
	if !d.stands() {
		return nil
	}
	sets := [...]keySet{d.words(), d.articleFacts(), d.allEvents().keys}
	keys := make([]string, 0, len(sets[0])+len(sets[1])+len(sets[2]))
	for _, set := range sets {
		for key := range set {
			keys = append(keys, key)
		}
	}
	return keys
}

func (d *Document) stands() bool { return d != nil && d.Result.Summary.Status != schemas.StatusDeleted }

var fields = [...]schemas.Field{schemas.FieldTitle, schemas.FieldAbstract}

type documentText struct {
	units [len(fields)][]unit
	words keySet
	// sought counts the phrases that have been looked for.
	sought int
}

func (d *Document) units() *[len(fields)][]unit {
	if d.text == nil {
		d.text = &documentText{units: [...][]unit{split(d.Result.Summary.Title), split(d.Result.Summary.Abstract)}}
	}
	return &d.text.units
}

func (d *Document) words() keySet {
	if units := d.units(); d.text.words == nil {
		words := make(keySet, min(len(units[0])+len(units[1]), 1000))
		for _, field := range units {
			for i := range field {
				wordsAt(field, i, func(word string, _ int) { words.add(word) })
			}
		}
		d.text.words = words
	}
	return d.text.words
}

type mention struct {
	text, name, kind, residue string
	position                  int
}

func (d *Document) spellings(entity *schemas.Entity) []string {
	m := mention{entity.Text, entity.Name, entity.Type, entity.Residue, entity.Position}
	names, ok := d.names[m]
	if !ok {
		if d.names == nil {
			d.names = map[mention][]string{}
		}
		names = spellings(entity)
		d.names[m] = names
	}
	return names
}

// NameKeys returns the NameKey of an entity's text, and of its name or "". The Document remembers them.
func (d *Document) NameKeys(entity *schemas.Entity) (text, name string) {
	names := d.spellings(entity)
	if entity.Name == "" {
		return names[0], ""
	}
	return names[0], names[1]
}

// mentions calls yield with every entity and its field. Those of events may come twice.
func (d *Document) mentions(yield func(schemas.Field, *schemas.Entity)) {
	for i := range d.Result.Summary.Entities {
		entity := &d.Result.Summary.Entities[i]
		yield(entity.Field, entity)
	}
	for i := range d.Result.Events {
		event := &d.Result.Events[i]
		everyEntity(&event.Structure, func(entity *schemas.Entity) { yield(event.Sentence.Field, entity) })
	}
}

// articleFacts returns the keys of the article's genes and metadata.
func (d *Document) articleFacts() keySet {
	if d.facts != nil {
		return d.facts
	}
	summary := &d.Result.Summary
	d.facts = keySet{keyArticle: {}, pmidKey(summary.PMID): {}}
	d.mentions(func(_ schemas.Field, entity *schemas.Entity) {
		if IsGene(entity) {
			for _, name := range d.spellings(entity) {
				if !d.facts.has(keyGene + name) { // The lookup does not allocate.
					d.facts.add(keyGene + name)
				}
			}
		}
	})
	if summary.Status == schemas.StatusRetracted {
		d.facts.add(keyRetracted)
	}
	if summary.Journal != "" {
		d.facts.add(keyJournal + NameKey(summary.Journal))
	}
	for _, name := range summary.PublicationTypes {
		d.facts.add(keyPubType + NameKey(name))
	}
	for _, heading := range summary.MeSH {
		descriptor, _, _ := strings.Cut(heading, "/")
		d.facts.add(keyMeSH + NameKey(descriptor))
		d.facts.add(keyMeSH + NameKey(heading))
	}
	d.addDate(keyPublished, summary.Published)
	d.addDate(keyAdded, summary.Added)
	return d.facts
}

// addDate files a partial date under its first day.
func (d *Document) addDate(prefix, date string) {
	if day, _, ok := Period(date); ok {
		digits := day.Format(dayDigits)
		for _, period := range calendar {
			d.facts.add(prefix + digits[:period.digits])
		}
	}
}

// event is an event with its keys.
type event struct {
	*schemas.Event
	keys []string
}

type documentEvents struct {
	list []event
	// keys are those that the article has from its events.
	keys keySet
}

func (d *Document) allEvents() *documentEvents {
	if d.events != nil {
		return d.events
	}
	all := &documentEvents{list: make([]event, len(d.Result.Events)), keys: make(keySet, min(3*len(d.Result.Events), 1000))}
	highest := -1
	for i := range all.list {
		e := &all.list[i]
		e.Event = &d.Result.Events[i]
		e.keys = d.eventKeys(e.Event)
		for _, key := range e.keys {
			if e.Negated {
				key = keyNegated + key
			}
			all.keys.add(key)
		}
		highest = max(highest, confidenceStep(e.Confidence))
	}
	if highest >= 0 {
		all.keys.add(confidenceKey(highest))
	}
	d.events = all
	return all
}

func (d *Document) eventKeys(e *schemas.Event) []string {
	keys := append(make([]string, 0, 8), keyEvent, typeKey(e.Type))
	if other := otherSchemeType(&e.Structure); other != "" {
		keys = append(keys, typeKey(other))
	}
	if e.Speculated {
		keys = append(keys, keySpeculated)
	}
	if len(e.Parents) > 0 {
		keys = append(keys, keyNested)
	}
	for i := range e.Arguments {
		if prefix := roleKey(e.Arguments[i].Role); prefix != "" {
			participants(&e.Arguments[i], func(entity *schemas.Entity) {
				for _, name := range d.spellings(entity) {
					keys = append(keys, prefix+name)
				}
			})
		}
	}
	return keys
}
