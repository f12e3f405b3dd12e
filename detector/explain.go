package detector

import (
	"context"

	"github.com/bioevents/bioevents/detector/encoder"
	"github.com/bioevents/bioevents/schemas"
)

// Attention is how stage 1 weighed the tokens of one sentence: α of the two-stage paper's equation 11.
type Attention struct {
	Field schemas.Field
	// Tokens are in order. Those that one character stands for (± for +/-) count as one.
	Tokens []schemas.Span
	// Weights has each token's share. They sum to 1.
	Weights []float32
}

// Explain returns the result that Detect gives for an article, and the attention of each of its sentences.
// The CRF has no attention. The cache is neither read nor written.
func (d *Detector) Explain(ctx context.Context, article schemas.Article) (result schemas.Result, attention []Attention, err error) {
	if err := article.Validate(); err != nil {
		return result, nil, err
	}
	var w *worker
	select {
	case w = <-d.workers:
		defer func() { d.workers <- w }()
	case <-ctx.Done():
		return result, nil, ctx.Err()
	}

	j := job{article: &article, result: &result}
	var split document
	split.split(&j)
	pending := make([]*encoder.Sentence, len(split.sentences))
	for i := range split.sentences {
		pending[i] = &split.sentences[i].Sentence
		pending[i].Attention = make([]float32, len(pending[i].Tokens))
	}
	if err := w.encode(pending); err != nil {
		return result, nil, err
	}
	w.finish(&j, &split)
	for i := range split.sentences {
		if a := split.sentences[i].attention(); len(a.Tokens) > 0 {
			attention = append(attention, a)
		}
	}
	return result, attention, nil
}

// attention has no tokens if the engine gave no weights.
func (s *sentence) attention() Attention {
	a, total := Attention{Field: s.field.name}, float32(0)
	for i, token := range s.Tokens {
		if i == 0 || token.Start >= s.Tokens[i-1].End {
			a.Tokens, a.Weights = append(a.Tokens, s.field.span(token.Start, token.End)), append(a.Weights, 0)
		}
		a.Weights[len(a.Weights)-1] += s.Attention[i]
		total += s.Attention[i]
	}
	if total == 0 {
		return Attention{}
	}
	return a
}
