package facta

import (
	"github.com/bioevents/bioevents/detector/crf"
	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/detector/text"
	"github.com/bioevents/bioevents/detector/train/score"
	"github.com/bioevents/bioevents/internal/standoff"
)

// Scores compares a model's spans, found in raw text, with the annotated ones by exact span and type.
type Scores struct {
	// Triggers are as served. BestSequence has only those of the best sequence of tags, as in the paper.
	Triggers, BestSequence score.ByType
	// Entities has the types that the model tags.
	Entities score.ByType
	// CalibrationError is that of the served triggers' confidence.
	CalibrationError float64
}

// Score measures a model that crf.Decode returned.
func Score(m *crf.Model, gold []*standoff.Document) *Scores {
	found := predict(m, m.Threshold, gold)
	s := &Scores{
		Triggers: score.Triggers(gold, found), BestSequence: score.Triggers(gold, predict(m, 1, gold)),
		Entities: score.ByType{}, CalibrationError: score.JudgeTriggers(gold, found).CalibrationError(),
	}
	entities := score.Entities(gold, found)
	for _, name := range m.Tags.Entities {
		s.Entities[name] = entities[name]
	}
	return s
}

// summary is what a model's file records: nothing, if there was nothing to find.
func (s *Scores) summary(corpus string) (scores []model.Score) {
	add := func(measure string, counts score.ByType) {
		if total := counts.Total(); total.Gold > 0 {
			scores = append(scores, model.Score{Scheme: corpus, Split: "devel", Measure: measure, F1: total.F1()})
		}
	}
	add("triggers", s.Triggers)
	add("triggers of the best sequence", s.BestSequence)
	add("entities", s.Entities)
	return scores
}

// predict returns what a model finds with the given threshold. Each trigger has an event with no arguments.
func predict(m *crf.Model, threshold float64, documents []*standoff.Document) []*standoff.Document {
	trial := *m
	trial.Threshold = threshold
	tagger := trial.NewTagger()
	var split text.Document
	var points text.CodePoints
	found := make([]*standoff.Document, len(documents))
	for i, d := range documents {
		found[i] = &standoff.Document{Name: d.Name, Text: d.Text}
		split.Split(d.Text)
		points.Reset(d.Text)
		for _, sentence := range split.Sentences {
			tokens := split.Tokens[sentence.First:sentence.Last]
			for _, s := range tagger.Tag(tokens) {
				span := &standoff.Span{Type: s.Type, Start: points.At(tokens[s.First].Start), End: points.At(tokens[s.Last].End), Trigger: s.Trigger}
				found[i].Spans = append(found[i].Spans, span)
				if s.Trigger {
					found[i].Events = append(found[i].Events, &standoff.Event{Trigger: span, Confidence: s.Confidence})
				}
			}
		}
	}
	return found
}
