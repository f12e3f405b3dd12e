package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/bioevents/bioevents/detector/model"
)

// Train returns a model. The same Config gives the same model on the same kind of CPU, resumed or not.
// If ctx ends, the checkpoints hold the last whole epoch.
func Train(ctx context.Context, config Config) (*model.Model, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	teachers, err := trainTeachers(ctx, &config)
	if err != nil {
		return nil, err
	}
	var unlabelled []*example
	var bert votes
	if len(teachers) > 0 {
		unlabelled, bert = config.BERT.sentences(chooseTexts(&config), len(teachers))
	}
	n, err := newNetwork(&config, shape{}, unlabelled)
	if err != nil {
		return nil, err
	}
	r, err := newRun(&config, "model", n, hashTexts(config.Texts)^bert.hash)
	if err != nil {
		return nil, err
	}
	extra := n.ExtraEpochs > 0 && slices.ContainsFunc(config.Corpora, func(c Corpus) bool { return c.LearnDevel })
	// follow has the teachers label the texts as they now would, and runs the epochs up to the last.
	follow := func(last int) error {
		if err := r.label(ctx, teachers, bert, config.Checkpoints); err != nil {
			return err
		}
		return r.follow(ctx, r.corpusCourse(last, r.review))
	}
	if r.Epoch < n.Epochs || !extra {
		if err := follow(n.Epochs); err != nil {
			return nil, err
		}
	}
	if n.extraEpochs = extra; extra {
		if err := teachers.learnDevel(ctx, &config, n.examples); err != nil {
			return nil, err
		}
		if err := follow(n.Epochs + n.ExtraEpochs); err != nil {
			return nil, err
		}
	}
	m, err := r.finish(ctx)
	if err == nil && config.BERT != nil {
		err = config.BERT.record(m, config.Settings)
	}
	return m, err
}

// review returns an epoch's devel scores. After the last that has not seen the devel splits, it tunes on them.
func (r *run) review(ctx context.Context) (findings []any, _ error) {
	if r.extraEpochs {
		return nil, nil
	}
	m, err := r.export()
	if err != nil {
		return nil, err
	}
	r.Tunings = map[string]model.Tuning{}
	for i, h := range r.served() {
		scheme := m.Schemes[i]
		scheme.Tuning = untuned
		if r.Epoch == r.Epochs {
			if err := tune(ctx, m, scheme, h.Devel); err != nil {
				return nil, err
			}
			scores, err := r.scores(ctx, m, h, "devel", h.Devel)
			if err != nil {
				return nil, err
			}
			r.Tunings[h.Name], r.Scores = scheme.Tuning, append(r.Scores, scores...)
		}
		report, err := measure(ctx, m, scheme, h.Devel, false)
		if err != nil {
			return nil, err
		}
		findings = append(findings, h.Name, fmt.Sprintf("triggers %.1f, entities %.1f, events %.1f, calibration error %.3f",
			report.Triggers.Total().F1(), report.Entities.Total().F1(), report.Events.Events.Total().F1(), report.CalibrationError()))
	}
	return findings, nil
}

func (n *network) served() []*head {
	return slices.DeleteFunc(slices.Clone(n.heads), func(h *head) bool { return !h.Served })
}

func (r *run) finish(ctx context.Context) (*model.Model, error) {
	m, err := r.export()
	if err != nil {
		return nil, err
	}
	m.Scores = r.Scores
	for i, h := range r.served() {
		m.Schemes[i].Tuning = r.Tunings[h.Name]
		if len(h.Test) > 0 {
			scores, err := r.scores(ctx, m, h, "test", h.Test)
			if err != nil {
				return nil, err
			}
			m.Scores = append(m.Scores, scores...)
		}
	}
	return m, nil
}
