package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"
)

// Follow is Fetch with no end, of every partition of the topic that has this TopicID. Partitions that from does not
// name are read from their earliest record, and at each interval it takes up those that have been added.
// It returns ErrTopicReplaced before it would deliver anything of a later topic of the same name.
func (c *Client) Follow(ctx context.Context, topic, id string, from Offsets, interval time.Duration, deliver func(Chunk) error) error {
	next := Offsets{}
	maps.Copy(next, from)
	for {
		found, err := c.awaitTopic(ctx, topic)
		if err != nil {
			return err
		}
		if found.topicID() != id {
			return fmt.Errorf("reading topic %q: %w", topic, ErrTopicReplaced)
		}
		for partition := range found.partitions {
			if _, known := next[partition]; !known {
				next[partition] = Earliest
			}
		}
		round, cancel := context.WithTimeout(ctx, interval)
		var undelivered error
		err = c.fetch(round, Range{Topic: topic, From: next}, found, func(chunk Chunk) error {
			next[chunk.Partition] = chunk.Next
			undelivered = deliver(chunk)
			return undelivered
		})
		cancel()
		if undelivered != nil || ctx.Err() != nil || err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return cmp.Or(err, ctx.Err())
		}
	}
}
