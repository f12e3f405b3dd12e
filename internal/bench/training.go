//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/bioevents/bioevents/detector/encoder"
	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/text"
	"github.com/bioevents/bioevents/detector/train"
	"github.com/bioevents/bioevents/detector/train/vectors"
	"github.com/bioevents/bioevents/internal/standoff"
)

// trainingConfig is one epoch of MLEE, with the shipped model's sizes and word vectors.
func (b *bench) trainingConfig() (c train.Config, err error) {
	if err := json.Unmarshal(b.model.Settings, &c.Settings); err != nil {
		return c, err
	}
	c.Epochs, c.ExtraEpochs, c.Lanes, c.Borrow, c.Teaching = 1, 0, 1, nil, train.Teaching{}
	corpus := train.Corpus{Name: "mlee", Weight: 1, Served: true}
	if corpus.Train, err = b.readCorpus("mlee/train"); err != nil {
		return c, err
	}
	if corpus.Devel, err = b.readCorpus("mlee/devel"); err != nil {
		return c, err
	}
	// Row 0 is the unknown word's.
	fixed := &b.model.Encoder.Fixed
	c.Corpora = []train.Corpus{corpus}
	c.Vectors = &vectors.Table{Words: strings.Split(string(b.model.Encoder.Words), "\n")[1:fixed.Rows()], Dim: fixed.Width}
	for _, value := range fixed.Values[fixed.Width:] {
		c.Vectors.Values = append(c.Vectors.Values, float32(value)*float32(kernel.Embedded.Step))
	}
	return c, nil
}

// prepareTraining times train from the end of an epoch's first batch to the end of its last.
func prepareTraining(b *bench) (trial, error) {
	config, err := b.trainingConfig()
	if err != nil {
		return nil, err
	}
	tokens := 0
	for _, document := range config.Corpora[0].Train {
		for _, sentence := range sentences([]string{document.Text}) {
			tokens += len(sentence)
		}
	}
	return func() (r reading, _ error) {
		ctx, cancel := context.WithCancel(b.ctx)
		defer cancel()
		var start time.Duration
		var skipped int
		config.Progress = func(_, done, due int) {
			if skipped == 0 {
				start, skipped = ownCPU(), done
			} else if done == due {
				r.speed = perSecond(tokens*(due-skipped)/due, ownCPU()-start)
				cancel()
			}
		}
		if _, err := train.Train(ctx, config); !errors.Is(err, context.Canceled) {
			return r, err
		}
		return r, nil
	}, nil
}

type torchToken struct {
	Word     int     `json:"word"`
	Spelling []int32 `json:"spelling"`
	Tag      int     `json:"tag"`
}

// prepareTorch gives PyTorch the same sentences and sizes. A token's tag is the type of its span.
func prepareTorch(b *bench) (trial, error) {
	c, err := b.trainingConfig()
	if err != nil {
		return nil, err
	}
	words, tags := numbering{}, numbering{}
	var all [][]torchToken
	for _, document := range c.Corpora[0].Train {
		for _, tokens := range sentences([]string{document.Text}) {
			sentence := make([]torchToken, len(tokens))
			for t, token := range tokens {
				sentence[t] = torchToken{
					Word:     words.of(string(text.AppendKey(nil, token.Form))),
					Spelling: encoder.AppendSpelling([]int32{}, token.Form, c.Buckets),
					Tag:      tags.of(typeAt(document, int(token.Start))),
				}
			}
			all = append(all, sentence)
		}
	}
	return b.startPeerWith(b.TorchPython, "torch_training.py", map[string]any{
		"sentences": all, "words": len(words), "tags": len(tags), "width": c.Vectors.Dim,
		"hidden": c.Hidden, "spelling": c.Spelling, "buckets": c.Buckets, "batch": c.Batch, "dropout": c.Dropout,
	})
}

// typeAt takes bytes for code points, since MLEE is ASCII.
func typeAt(document *standoff.Document, offset int) string {
	for _, span := range document.Spans {
		if span.Start <= offset && offset < span.End {
			return span.Type
		}
	}
	return ""
}

// numbering numbers names as they come.
type numbering map[string]int

func (n numbering) of(name string) int {
	if _, known := n[name]; !known {
		n[name] = len(n)
	}
	return n[name]
}
