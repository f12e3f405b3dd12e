package consumer

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bioevents/bioevents/internal/kafka"
)

const (
	// concurrentDetects is two so that one batch's cache round trips overlap the other's arithmetic.
	concurrentDetects = 2
	// publishQueue is how many detected batches may wait for the sink before detection waits too.
	publishQueue = 2
)

// pipeline overlaps batching, detecting and publishing. Every hand-over blocks, so a stalled sink stops fetching
// with at most 2 + concurrentDetects + 2*publishQueue batches in memory.
type pipeline struct {
	config   Config
	detector Detector
	sink     Sink
}

// run is a kafka.Work.
func (p *pipeline) run(ctx context.Context, chunks <-chan kafka.Chunk, done func(kafka.Offsets)) error {
	batches := make(chan *batch)
	detected := make(chan *batch, publishQueue)
	stages, ctx := errgroup.WithContext(ctx)
	stages.Go(func() error {
		defer close(batches)
		return p.gather(ctx, chunks, batches)
	})
	stages.Go(func() error {
		defer close(detected)
		detectors, ctx := errgroup.WithContext(ctx)
		for range concurrentDetects {
			detectors.Go(func() error { return p.detect(ctx, batches, detected) })
		}
		return detectors.Wait()
	})
	stages.Go(func() error { return p.publish(ctx, detected, done) })
	return stages.Wait()
}

// gather cuts chunks into batches. A batch is offered once it is full or has lingered, and grows until it is taken.
// The linger counts from the batch before, so a record that comes after a lull does not wait for others that are
// unlikely to come. BenchmarkLatency shows it.
func (p *pipeline) gather(ctx context.Context, chunks <-chan kafka.Chunk, batches chan<- *batch) error {
	first := make(chan struct{})
	close(first)
	var (
		open      = newBatch(first)
		rest      *kafka.Chunk
		lingering = time.After(p.config.Linger)
		lingered  bool
	)
	for {
		if rest != nil {
			rest = open.take(rest, p.config.BatchTokens)
		}
		if chunks == nil && open.empty() {
			return nil
		}
		in, out := chunks, batches
		if open.tokens >= p.config.BatchTokens {
			in = nil
		} else if open.empty() || !lingered && chunks != nil {
			out = nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-lingering:
			lingered = true
		case out <- open:
			open, lingering, lingered = newBatch(open.queued), time.After(p.config.Linger), false
		case chunk, ok := <-in:
			if ok {
				rest = &chunk
			} else {
				chunks = nil
			}
		}
	}
}

// detect runs beside others of its kind. Together they pass batches on in the order in which they were gathered.
func (p *pipeline) detect(ctx context.Context, batches <-chan *batch, detected chan<- *batch) error {
	for {
		var b *batch
		select {
		case <-ctx.Done():
			return ctx.Err()
		case b = <-batches:
		}
		if b == nil {
			return nil
		}
		p.config.Monitor.gathered(b)
		if err := p.config.Monitor.during(stageDetect, func() error { return b.detect(ctx, p.detector) }); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-b.turn:
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case detected <- b:
			close(b.queued)
		}
	}
}

func (p *pipeline) publish(ctx context.Context, detected <-chan *batch, done func(kafka.Offsets)) error {
	for b := range detected {
		// Batches that are waiting go along, so that a distant broker costs one round trip for all of them.
		for range len(detected) {
			b.absorb(<-detected)
		}
		if err := p.config.Monitor.during(stagePublish, func() error { return b.publish(ctx, p.sink) }); err != nil {
			return err
		}
		p.config.Monitor.acknowledged(b)
		done(b.next)
	}
	return nil
}
