package train

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/detector/train/graph"
)

// labels is what the teachers said of some sentences, for each sentence and then each scheme.
// It is saved, since it takes minutes to make and serves a model of any size.
type labels struct {
	Mentions [][]mention
	Soft     [][]uint8
}

// labelsPart is how many batches are labelled between checkpoints.
const labelsPart = 500

// label has the teachers annotate the network's unlabelled sentences.
func (r *run) label(ctx context.Context, teachers ensemble, bert votes, folder string) error {
	if len(teachers) == 0 {
		return nil
	}
	var findings []any
	if !r.extraEpochs {
		var err error
		if findings, err = teachers.review(ctx); err != nil {
			return err
		}
	}
	for _, e := range r.unlabelled {
		e.annotations = nil
	}
	r.log.Info("the teachers are labelling", append([]any{"sentences", len(r.unlabelled)}, findings...)...)
	// Sentences of one length fill every step of the recurrence.
	slices.SortStableFunc(r.unlabelled, func(a, b *example) int { return len(a.tokens) - len(b.tokens) })
	hash, done := xxh3.New(), 0
	for _, n := range teachers {
		_, _ = fmt.Fprint(hash, n.fingerprint(0), n.gateBias.Average)
	}
	for part := range slices.Chunk(r.unlabelled, labelsPart*r.Batch) {
		hashTokens(hash, part)
		if err := r.labelPart(ctx, teachers, bert, part, checkpointPath(folder, fmt.Sprintf("labels-%016x", hash.Sum64()^bert.hash))); err != nil {
			return err
		}
		done += len(part)
		r.log.Info("labelled", "sentences", done)
	}
	return nil
}

func (r *run) labelPart(ctx context.Context, teachers ensemble, bert votes, part []*example, path string) error {
	var saved labels
	if found, err := load(path, &saved); err != nil {
		return err
	} else if found {
		for i, h := range r.served() {
			for k, e := range part {
				at := k*len(saved.Soft)/len(part) + i
				e.annotations = append(e.annotations, &annotation{head: h, grammar: h.grammar, mentions: saved.Mentions[at], taught: true, soft: saved.Soft[at]})
			}
		}
		return nil
	}
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(runtime.GOMAXPROCS(0))
	for examples := range slices.Chunk(part, r.Batch) {
		running.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return teachers.annotate(slices.Clone(examples), r.served(), bert)
		})
	}
	if err := running.Wait(); err != nil {
		return err
	}
	for _, e := range part {
		for _, a := range e.annotations {
			saved.Mentions, saved.Soft = append(saved.Mentions, a.mentions), append(saved.Soft, a.soft)
		}
	}
	return store(path, &saved)
}

// annotate gives each example an annotation for each scheme, with the mean of the teachers' probabilities.
func (teachers ensemble) annotate(examples []*example, schemes []*head, bert votes) error {
	batches, mentions, err := teachers.read(examples, nearMiss)
	if err != nil {
		return err
	}
	cast := map[*annotation]*annotation{}
	for i, h := range schemes {
		for sentence, e := range examples {
			a := &annotation{head: h, grammar: h.grammar, mentions: mentions[i][sentence], taught: true}
			e.annotations, cast[a] = append(e.annotations, a), bert.cast(e, a)
		}
	}
	var answers []*lessons
	for i, n := range teachers {
		b := batches[i].again()
		answers = append(answers, n.addLessons(b))
		if err := b.Forward(); err != nil {
			return err
		}
	}
	var p, mean []float32
	for part, graded := range answers[0].graded {
		for _, c := range graded.choices {
			mean = append(mean[:0], make([]float32, c.Count)...)
			for _, a := range answers {
				p = c.Probabilities(p, a.graded[part].logits)
				kernel.Axpy(graph.Certain/float32(len(answers)), p, mean)
			}
			for i, share := range mean {
				c.Soft[i] = uint8(math.Round(float64(share)))
			}
		}
	}
	weighModifiers(answers[0].answers)
	for sentence, e := range examples {
		for _, a := range e.annotations {
			if cast[a] != nil {
				bert.count(batches[0], sentence, a, cast[a])
			}
		}
	}
	return nil
}

// weighModifiers weighs what is said of an argument's negation and hedging by the chance that it is an argument.
// The teachers were asked that of true arguments only.
func weighModifiers(answers []graph.Choice) {
	for i, role := range answers {
		if role.Column != model.AnswerRole {
			continue
		}
		for _, modifier := range answers[i-2 : i] {
			for k, share := range modifier.Soft {
				modifier.Soft[k] = uint8(int(share) * (graph.Certain - int(role.Soft[0])) / graph.Certain)
			}
		}
	}
}
