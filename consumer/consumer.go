// Package consumer is the worker: it reads articles from Kafka in micro-batches, has their events detected and
// published, and commits the offsets of what has been acknowledged.
package consumer

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
)

// Detector finds events.
type Detector interface {
	// Detect returns one result for each article, in order. Two calls run at once.
	Detect(ctx context.Context, articles []schemas.Article) ([]schemas.Result, error)
}

// Sink takes the outcome of every input record. The records of a partition come in order, one call at a time.
//
// A nil error acknowledges the records: their offsets will be committed. Any other error stops the worker,
// so a Sink waits out outages itself until ctx ends.
type Sink interface {
	// Publish stores the result of each record.
	Publish(ctx context.Context, records []kafka.Record, results []schemas.Result) error
	// Reject stores records that could not be read, each with its cause.
	Reject(ctx context.Context, records []kafka.Record, causes []error) error
}

// Config holds a worker's settings.
type Config struct {
	Group kafka.Group
	// BatchTokens closes a micro-batch. Tokens are estimated from the records' sizes.
	BatchTokens int
	// Linger is how long after the one before a micro-batch that is not full waits for more records. It goes on
	// growing after that while the detector is busy.
	Linger time.Duration
	// Selection narrows and slows what is read. The zero value takes everything as it comes.
	Selection
	// Monitor, if set, is told of the work, and watches the group while Run runs.
	Monitor *Monitor
}

// Validate says which setting is wrong, or returns nil.
func (c Config) Validate() error {
	if c.BatchTokens < 1 {
		return fmt.Errorf("a batch's token budget is %d, and must be at least 1", c.BatchTokens)
	}
	if c.Linger < 0 {
		return fmt.Errorf("the linger is %v, and must not be negative", c.Linger)
	}
	if err := c.checkSelection(); err != nil {
		return err
	}
	return c.Group.Validate()
}

// Run works as a member of the group until ctx ends. It then finishes and commits what it has begun, and returns nil.
//
// Delivery is at least once. Whether or not Run returns an error, it has committed no offset unless the sink
// has acknowledged every record below it.
func Run(ctx context.Context, client *kafka.Client, config Config, detector Detector, sink Sink) error {
	if err := config.Validate(); err != nil {
		return err
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if config.Monitor == nil {
		config.Monitor = NewMonitor(slog.Default())
	} else {
		watching.Go(func() { config.Monitor.watch(ctx, client, config.Group, config.Until) })
	}
	p := &pipeline{config: config, detector: detector, sink: sink}
	work := p.run
	if config.samples() || config.MaxRate > 0 {
		work = newIntake(client, config, ctx.Done()).before(work)
	}
	return client.ConsumeUntil(ctx, config.Group, config.Until, config.Monitor.attend(work))
}
