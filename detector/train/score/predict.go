package score

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/internal/standoff"
	"github.com/bioevents/bioevents/schemas"
)

// batchSize bounds the results that are held at once, which are larger than what is kept of them.
const batchSize = 500

// Predict returns what a detector publishes for each document's text. With given, it is told the documents' given entities.
func Predict(ctx context.Context, d *detector.Detector, documents []*standoff.Document, given bool) ([]*standoff.Document, error) {
	articles := make([]schemas.Article, len(documents))
	var entities [][]schemas.Entity
	for i, document := range documents {
		articles[i] = schemas.Article{PMID: strconv.Itoa(i + 1), Abstract: document.Text}
		if err := articles[i].Validate(); err != nil {
			return nil, fmt.Errorf("%s: %w", document.Name, err)
		}
		if given {
			entities = append(entities, givenEntities(document))
		}
	}
	size := batchSize
	if given {
		size = max(len(articles), 1) // The detector learns from the whole batch which types of entity are given.
	}
	found := make([]*standoff.Document, 0, len(articles))
	for batch := range slices.Chunk(articles, size) {
		results, err := d.DetectGiven(ctx, batch, entities)
		if err != nil {
			return nil, err
		}
		for i := range results {
			found = append(found, documentOf(documents[len(found)].Name, &results[i]))
		}
	}
	return found, nil
}

func givenEntities(document *standoff.Document) []schemas.Entity {
	var entities []schemas.Entity
	text := []rune(document.Text)
	for _, s := range document.Spans {
		if s.Given {
			span := schemas.Span{Text: string(text[s.Start:s.End]), Start: s.Start, End: s.End}
			entities = append(entities, schemas.Entity{Field: schemas.FieldAbstract, Type: s.Type, Span: span})
		}
	}
	return entities
}

func documentOf(name string, r *schemas.Result) *standoff.Document {
	document := &standoff.Document{Name: name, Text: r.Summary.Abstract}
	spans := map[item]*standoff.Span{}
	span := func(spanType string, s schemas.Span, trigger bool) *standoff.Span {
		key := item{spanType, s.Start, s.End}
		if spans[key] == nil {
			spans[key] = &standoff.Span{Type: spanType, Start: s.Start, End: s.End, Trigger: trigger}
			document.Spans = append(document.Spans, spans[key])
		}
		return spans[key]
	}
	for _, entity := range r.Summary.Entities {
		span(entity.Type, entity.Span, false)
	}
	events := map[string]*standoff.Event{}
	for _, e := range r.Events {
		events[e.ID] = &standoff.Event{Trigger: span(e.Type, e.Trigger, true), Negated: e.Negated, Speculated: e.Speculated, Confidence: e.Confidence}
		document.Events = append(document.Events, events[e.ID])
	}
	for _, e := range r.Events {
		for _, a := range e.Arguments {
			argument := standoff.Argument{Role: a.Role}
			if a.Event != nil {
				argument.Event = events[a.Event.ID]
			} else {
				argument.Entity = span(a.Entity.Type, a.Entity.Span, false)
			}
			events[e.ID].Arguments = append(events[e.ID].Arguments, argument)
		}
	}
	return document
}
