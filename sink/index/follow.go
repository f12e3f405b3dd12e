package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bioevents/bioevents/internal/kafka"
)

const (
	// batchArticles is where a transaction stops taking more. Large ones are quicker, but make other writes wait.
	batchArticles = 2_000
	// readAhead is how many chunks are made ready while a transaction is written.
	readAhead = 16
)

// FollowConfig says what Follow reads. Only Topic is needed.
type FollowConfig struct {
	Topic string
	Hook  Hook
	// Committed is called after each batch has been committed.
	Committed func()
	// PartitionCheck is how often added partitions are looked for. The default is 30 seconds.
	PartitionCheck time.Duration
	Log            *slog.Logger
}

// Follow applies a topic of events until ctx ends, and then returns nil. It joins no consumer group: it resumes
// from the offsets in the file, so a crash at any moment loses and repeats nothing.
//
// It waits out outages and the topic's absence, and logs and skips records that it cannot read. A topic that is not
// the one it read before, by name or because it was made anew, is read from its start; the articles stay.
// Call it once at a time.
func (ix *Index) Follow(ctx context.Context, client *kafka.Client, config FollowConfig) error {
	config.Log = cmp.Or(config.Log, slog.Default())
	config.PartitionCheck = cmp.Or(config.PartitionCheck, 30*time.Second)
	for {
		err := ix.followIncarnation(ctx, client, &config)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The error comes from being stopped.
		}
		if !errors.Is(err, kafka.ErrTopicReplaced) {
			return fmt.Errorf("indexing topic %q: %w", config.Topic, err)
		}
	}
}

// followIncarnation reads one topic for as long as it exists.
func (ix *Index) followIncarnation(ctx context.Context, client *kafka.Client, config *FollowConfig) error {
	id, err := client.TopicID(ctx, config.Topic)
	if err != nil {
		return err
	}
	in := &intake{maxBytes: maxPendingBytes, log: config.Log}
	var from kafka.Offsets
	err = ix.Write(ctx, func(tx *Tx) (err error) {
		if from, err = tx.turnTo(ctx, config, id); err != nil {
			return err
		}
		return in.resume(ctx, tx)
	})
	if err != nil {
		return err
	}

	ready := make(chan *stretch, readAhead)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return ix.commitStretches(ctx, ready, config) })
	err = client.Follow(groupCtx, config.Topic, id, from, config.PartitionCheck, func(chunk kafka.Chunk) error {
		select {
		case ready <- in.read(chunk):
			return nil
		case <-groupCtx.Done():
			return groupCtx.Err()
		}
	})
	close(ready) // What was read from a topic that has gone is still written.
	return cmp.Or(group.Wait(), err)
}

// turnTo returns the offsets to resume from, and forgets them if they are another topic's.
func (tx *Tx) turnTo(ctx context.Context, config *FollowConfig, id string) (kafka.Offsets, error) {
	position, err := tx.Position(ctx)
	if err != nil || position.Topic == config.Topic && position.TopicID == id {
		return position.Next, err
	}
	if position.Topic == config.Topic {
		config.Log.Warn("the topic was made anew, or is on another cluster; reading it from its start", "topic", config.Topic)
	} else if position.Topic != "" {
		config.Log.Warn("the index was made from another topic; reading this one from its start", "topic", config.Topic, "before", position.Topic)
	}
	_, err = tx.ExecContext(ctx, `UPDATE state SET topic = ?, topic_id = ?; DELETE FROM offsets; DELETE FROM pending`, config.Topic, id)
	return nil, err
}

// commitStretches writes all that is ready in one transaction, so batches grow under load and nothing waits when idle.
func (ix *Index) commitStretches(ctx context.Context, ready <-chan *stretch, config *FollowConfig) error {
	for first := range ready {
		stretches := []*stretch{first}
		for articles := len(first.entries); articles < batchArticles && len(ready) > 0; {
			next := <-ready
			stretches, articles = append(stretches, next), articles+len(next.entries)
		}
		err := ix.Write(ctx, func(tx *Tx) error {
			entries, err := tx.save(ctx, stretches)
			if err != nil {
				return err
			}
			return tx.apply(ctx, entries, config.Hook)
		})
		if err != nil {
			return err
		}
		if config.Committed != nil {
			config.Committed()
		}
	}
	return nil
}
