package consumer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
)

const (
	// piecesPerSecond is how finely a limited rate is dealt out.
	piecesPerSecond = 20
	// rebalanceCheck is how often a member whose rate is limited asks whether the group is waiting for it.
	rebalanceCheck = time.Second
)

// Selection says which records a worker takes, and how fast.
type Selection struct {
	// Until, if set, holds the offset after the last of each partition. Nothing is read from there on or committed
	// beyond it, and partitions that it does not name are left alone.
	Until kafka.Offsets
	// Sample, if set, is the share of PMIDs to take, up to 1. The choice depends on the PMID alone, so an article's
	// revisions stay together, and a larger sample holds every smaller one.
	Sample float64
	// MaxRate, if set, is the most records that the worker takes in a second. Those left out do not count.
	MaxRate float64
}

func (s Selection) checkSelection() error {
	if !(s.Sample >= 0 && s.Sample <= 1) {
		return fmt.Errorf("the sample is %v, and must be a share from 0 to 1, such as 0.01", s.Sample)
	}
	if !(s.MaxRate >= 0) || math.IsInf(s.MaxRate, 0) {
		return fmt.Errorf("the highest rate is %v, and must be a number of records a second, or 0 for no limit", s.MaxRate)
	}
	return nil
}

func (s Selection) samples() bool { return s.Sample > 0 && s.Sample < 1 }

// leavesOut decodes the record, since its key need not be its PMID. One that cannot be read is chosen by its bytes.
func (s Selection) leavesOut(record kafka.Record) bool {
	hash := xxh3.Hash(record.Value)
	if article, err := schemas.DecodeArticle(record.Key, record.Value); err == nil {
		hash = xxh3.HashString(article.PMID)
	}
	return float64(hash) >= s.Sample*math.MaxUint64
}

// intake applies a Selection's sample and rate to chunks on their way to the pipeline.
type intake struct {
	Selection
	client *kafka.Client
	group  kafka.Group
	// limiter is nil if there is no limit.
	limiter *rate.Limiter
	// stopped closes when the worker is asked to stop.
	stopped <-chan struct{}
}

func newIntake(client *kafka.Client, config Config, stopped <-chan struct{}) *intake {
	in := &intake{Selection: config.Selection, client: client, group: config.Group, stopped: stopped}
	if in.MaxRate > 0 {
		in.limiter = rate.NewLimiter(rate.Limit(in.MaxRate), 1+int(min(in.MaxRate/piecesPerSecond, math.MaxInt16)))
	}
	return in
}

// before returns work that sees only what is selected.
func (in *intake) before(work kafka.Work) kafka.Work {
	return func(ctx context.Context, chunks <-chan kafka.Chunk, done func(kafka.Offsets)) error {
		selected := make(chan kafka.Chunk)
		tasks, ctx := errgroup.WithContext(ctx)
		taking, stopTaking := context.WithCancel(ctx)
		tasks.Go(func() error { return work(ctx, selected, done) })
		tasks.Go(func() error {
			defer stopTaking()
			in.awaitDrain(taking)
			return nil
		})
		tasks.Go(func() error {
			defer close(selected)
			defer stopTaking()
			// What has not been passed on when taking ends is not committed, so it is read again.
			if err := in.pass(taking, chunks, selected); taking.Err() == nil {
				return err
			}
			return nil
		})
		return tasks.Wait()
	}
}

// awaitDrain returns at a stop or, if the rate is limited, at a rebalance. Both close the channel of chunks too,
// but at a low rate it can take minutes to finish a chunk and see that.
func (in *intake) awaitDrain(ctx context.Context) {
	var checks <-chan time.Time
	if in.limiter != nil {
		checks = time.Tick(rebalanceCheck)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-in.stopped:
			return
		case <-checks:
			asking, cancel := context.WithTimeout(ctx, rebalanceCheck)
			state, err := in.client.GroupState(asking, in.group.Name)
			cancel()
			if err == nil && !state.Stable() {
				return
			}
		}
	}
}

func (in *intake) pass(ctx context.Context, chunks <-chan kafka.Chunk, selected chan<- kafka.Chunk) error {
	for {
		var chunk kafka.Chunk
		var more bool
		select {
		case <-ctx.Done():
		case chunk, more = <-chunks:
		}
		if !more {
			return nil
		}
		if in.samples() {
			chunk.Records = slices.DeleteFunc(chunk.Records, in.leavesOut)
		}
		if err := in.deal(ctx, chunk, selected); err != nil {
			return err
		}
	}
}

// deal sends a chunk, in pieces if the rate is limited.
func (in *intake) deal(ctx context.Context, chunk kafka.Chunk, selected chan<- kafka.Chunk) error {
	for {
		piece := chunk
		if in.limiter != nil {
			if size := in.limiter.Burst(); len(chunk.Records) > size {
				piece.Records, piece.Next = chunk.Records[:size], chunk.Records[size].Offset
			}
			// The limiter's own Wait fails early if ctx has a deadline.
			pause(ctx, in.limiter.ReserveN(time.Now(), len(piece.Records)).Delay())
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case selected <- piece:
		}
		if chunk.Records = chunk.Records[len(piece.Records):]; len(chunk.Records) == 0 {
			return nil
		}
	}
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
