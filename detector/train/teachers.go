package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/train/graph"
	"github.com/bioevents/bioevents/detector/train/score"
	"github.com/bioevents/bioevents/internal/standoff"
)

// ensemble is networks with the same corpora, whose answers are averaged.
type ensemble []*network

// trainTeachers learns no devel split, so that the model's devel scores hold.
func trainTeachers(ctx context.Context, config *Config) (ensemble, error) {
	t, c := config.Teaching, *config
	if t.Teachers == 0 {
		return nil, nil
	}
	c.Corpora = slices.Clone(c.Corpora)
	for i := range c.Corpora {
		c.Corpora[i].LearnDevel = false
	}
	c.Words, c.Hidden, c.Embedding, c.Pair = len(c.Vectors.Words), t.Hidden, t.Hidden, t.Hidden
	c.Epochs, c.ExtraEpochs, c.Dropout, c.Teaching = t.Epochs, 0, t.Dropout, Teaching{}
	reader, err := trainReader(ctx, c, t.Read)
	if err != nil {
		return nil, err
	}
	var teachers ensemble
	for len(teachers) < t.Teachers {
		c.Seed++
		n, err := newNetwork(&c, shape{upperLayers: t.Layers - 1}, nil)
		if err != nil {
			return nil, err
		}
		for i, p := range n.firstLayer() {
			if t.Read > 0 {
				copy(p.Values, reader.firstLayer()[i].Average)
				copy(p.Average, p.Values)
			}
		}
		teachers = append(teachers, n)
		r, err := newRun(&c, fmt.Sprint("teacher-", len(teachers)), n, reader.Fingerprint)
		if err != nil {
			return nil, err
		}
		if err := r.follow(ctx, r.corpusCourse(t.Epochs, ensemble{n}.review)); err != nil {
			return nil, err
		}
		n.rounds = r.Steps
	}
	return teachers, nil
}

// learnDevel gives the teachers the extra epochs, with those of the model's examples that only these learn.
// Most of what the model sees is their labels, which would otherwise drown those few sentences.
func (teachers ensemble) learnDevel(ctx context.Context, config *Config, examples []*example) error {
	for i, n := range teachers {
		for _, e := range examples {
			if e.extra {
				n.examples = append(n.examples, &example{tokens: e.tokens, annotations: e.annotations, extra: true})
			}
		}
		r, err := newRun(config, fmt.Sprint("teacher-", i+1, "-extra"), n, uint64(config.ExtraEpochs))
		if err != nil {
			return err
		}
		if r.Epoch == 0 {
			r.Epoch, r.Steps = n.Epochs, n.rounds
		}
		if err := r.follow(ctx, r.corpusCourse(n.Epochs+config.ExtraEpochs, nil)); err != nil {
			return err
		}
	}
	return nil
}

// review returns the ensemble's devel scores.
func (teachers ensemble) review(context.Context) (findings []any, _ error) {
	for i, h := range teachers[0].served() {
		found, err := teachers.find(i, h.Devel)
		if err != nil {
			return nil, err
		}
		findings = append(findings, h.Name, fmt.Sprintf("triggers %.1f, entities %.1f",
			score.Triggers(h.Devel, found).Total().F1(), score.Entities(h.Devel, found).Total().F1()))
	}
	return findings, nil
}

// find returns the triggers and entities of the ith scheme.
func (teachers ensemble) find(scheme int, documents []*standoff.Document) ([]*standoff.Document, error) {
	return markDocuments(documents, teachers[0].Batch, func(examples []*example) ([][]mention, error) {
		_, mentions, err := teachers.read(examples, 0)
		if err != nil {
			return nil, err
		}
		return mentions[scheme], nil
	})
}

// read reorders examples. It returns each network's batch, and the mentions of each scheme in each example.
func (teachers ensemble) read(examples []*example, recall int32) ([]*batch, [][][]mention, error) {
	var batches []*batch
	schemes := teachers[0].served()
	means := make([][]float32, len(schemes))
	for _, n := range teachers {
		b := n.encode(newPass(nil, nil), examples)
		var logits []graph.Matrix
		for _, h := range n.served() {
			logits = append(logits, b.tokenLogits(h, b.allTokens()))
		}
		if err := b.Forward(); err != nil {
			return nil, nil, err
		}
		for i, l := range logits {
			if means[i] == nil {
				means[i] = make([]float32, len(l.Value()))
			}
			kernel.Axpy(1/float32(len(teachers)), l.Value(), means[i])
		}
		batches = append(batches, b)
	}
	mentions := make([][][]mention, len(schemes))
	for i, h := range schemes {
		for sentence := range examples {
			mentions[i] = append(mentions[i], h.findMentions(batches[0].sentenceRows(means[i], sentence), recall))
		}
	}
	return batches, mentions, nil
}
