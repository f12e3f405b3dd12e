package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/bioevents/bioevents/detector/train/graph"
)

// run is the training of one network.
type run struct {
	*network
	*checkpoint
	path     string
	progress func(epoch, done, due int)
	log      *slog.Logger
}

// newRun resumes the named network, if it has a checkpoint. start is as for fingerprint.
func newRun(c *Config, name string, n *network, start uint64) (_ *run, err error) {
	r := &run{network: n, progress: c.Progress, log: cmp.Or(c.Logger, slog.New(slog.DiscardHandler)).With("network", name)}
	r.path = checkpointPath(c.Checkpoints, name)
	r.checkpoint, err = n.resume(r.path, start)
	return r, err
}

// course is what a run does in each epoch.
type course struct {
	epochs int
	// draw returns the epoch's sentences.
	draw func(*rand.Rand) []*example
	// addLoss adds the loss of some of them to a pass. It may return what to do once that has run.
	addLoss func(*pass, []*example) (after func())
	// review, if set, returns what to log of the epoch besides its loss.
	review func(context.Context) ([]any, error)
}

// catchUp is how much more often the extra epochs see a devel sentence than one that all epochs have seen.
const catchUp = 2

// corpusCourse learns the corpora, and whatever the teachers have labelled.
func (r *run) corpusCourse(epochs int, review func(context.Context) ([]any, error)) course {
	return course{epochs: epochs, review: review, draw: func(random *rand.Rand) []*example {
		r.extraEpochs = r.Epoch > r.Epochs
		var drawn []*example
		draw := func(e *example, due float64) {
			for ; due > 0; due-- {
				if random.Float64() < due {
					drawn = append(drawn, e)
				}
			}
		}
		for _, e := range r.examples {
			if weight := e.annotations[0].head.Weight; !e.extra {
				draw(e, weight)
			} else if r.extraEpochs {
				draw(e, catchUp*weight)
			}
		}
		for _, e := range r.unlabelled {
			draw(e, r.Teaching.Share)
		}
		return drawn
	}, addLoss: func(g *pass, examples []*example) func() {
		lessons := r.addLoss(g, examples)
		if r.Epoch == 1 {
			return nil // Nearly everything would be a mistake.
		}
		return lessons.noteMistakes
	}}
}

// follow runs the epochs that are still to do.
func (r *run) follow(ctx context.Context, c course) error {
	for r.Epoch < c.epochs {
		r.Epoch++
		loss, err := r.learn(ctx, c)
		if err != nil {
			return err
		}
		var findings []any
		if c.review != nil {
			if findings, err = c.review(ctx); err != nil {
				return err
			}
		}
		r.log.Info("learned", append([]any{"epoch", r.Epoch, "of", c.epochs, "loss", fmt.Sprintf("%.3f", loss)}, findings...)...)
		if err := r.save(r.path, r.checkpoint); err != nil {
			return err
		}
	}
	return nil
}

// The averages follow the values once in followEvery rounds, and reach back about a quarter of the rounds so far.
const (
	followEvery = 8
	memoryShare = 4
)

// learn runs an epoch, and returns the mean loss of a sentence.
func (r *run) learn(ctx context.Context, c course) (float64, error) {
	random := rand.New(rand.NewPCG(r.Seed, uint64(r.Epoch)))
	drawn, done, total := c.draw(random), 0, 0.0
	random.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	for examples := range slices.Chunk(drawn, r.Lanes*r.Batch) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		loss, err := r.round(c, examples, random)
		if err != nil {
			return 0, err
		}
		done, total, r.Steps = done+len(examples), total+loss*float64(r.Batch), r.Steps+1
		if r.Steps%followEvery == 0 || done == len(drawn) {
			for _, p := range r.parameters {
				p.follow(memoryShare / (memoryShare + float32(r.Steps/followEvery)))
			}
		}
		if r.progress != nil {
			r.progress(r.Epoch, done, len(drawn))
		}
	}
	return total / float64(max(done, 1)), nil
}

// round learns a batch in each lane, and then takes their steps in order, so that timing changes nothing.
func (r *run) round(c course, examples []*example, random *rand.Rand) (float64, error) {
	var running errgroup.Group
	pending, losses := make([][]func(), r.Lanes), make([]float32, r.Lanes)
	for lane, examples := range slices.Collect(slices.Chunk(examples, r.Batch)) {
		g := newPass(func(p *parameter, at int, gradient []float32) {
			pending[lane] = append(pending[lane], func() { p.step(at, gradient, float32(r.Rate)*p.Pace) })
		}, rand.New(rand.NewPCG(random.Uint64(), 0)))
		running.Go(func() (err error) {
			after := c.addLoss(g, examples)
			switch losses[lane], err = g.Backward(); {
			case errors.Is(err, graph.ErrCollision):
				r.log.Info("skipped a batch", "cause", err)
				return nil
			case math.IsNaN(float64(losses[lane])):
				return errors.New("training diverged: lower the pace")
			case after != nil:
				pending[lane] = append(pending[lane], after)
			}
			return err
		})
	}
	if err := running.Wait(); err != nil {
		return 0, err
	}
	var total float64
	for lane, steps := range pending {
		for _, step := range steps {
			step()
		}
		total += float64(losses[lane])
	}
	return total, nil
}
