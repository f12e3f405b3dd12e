package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

const (
	minSessionTimeout = time.Second
	maxSessionTimeout = 30 * time.Minute
)

// Group says how to take part in a consumer group.
type Group struct {
	Name  string
	Topic string
	// SessionTimeout is how long the group waits for a silent member. Brokers allow 6s to 30m by default.
	// The other intervals follow from it.
	SessionTimeout time.Duration
}

// Validate says which setting is wrong, or returns nil.
func (g Group) Validate() error {
	if g.Name == "" {
		return errors.New("the group needs a name")
	}
	if g.SessionTimeout < minSessionTimeout || g.SessionTimeout > maxSessionTimeout {
		return fmt.Errorf("the session timeout is %v, and must be from %v to %v", g.SessionTimeout, minSessionTimeout, maxSessionTimeout)
	}
	return CheckTopicName(g.Topic)
}

// heartbeatInterval is also the interval between commits, and the most that a rebalance waits to be noticed.
func (g Group) heartbeatInterval() time.Duration { return min(g.SessionTimeout/30, time.Second) }

// drainTimeout leaves half of the session for the last commit and for joining again, since a rebalance
// waits for a member as long as a session lasts.
func (g Group) drainTimeout() time.Duration { return g.SessionTimeout / 2 }

// Work processes what a member is given between two rebalances.
//
// It reads chunks until the channel closes, finishes what it has read, and returns nil. It calls done, from any
// goroutine, with the offsets below which everything is finished; only those are committed. The channel closes
// at a rebalance or a stop. ctx lasts longer: it ends when the time for draining is up.
type Work func(ctx context.Context, chunks <-chan Chunk, done func(Offsets)) error

// Consume joins the group and calls work for each assignment of partitions, one call at a time. A partition with
// no committed offset starts at its earliest record. Added partitions cause a rebalance. A topic that is deleted is
// waited for, and read from its start when it is back.
//
// When ctx ends, Consume drains, commits, leaves the group and returns nil. It waits out outages. It returns
// work's error or a broker's lasting refusal, after committing what was done.
func (c *Client) Consume(ctx context.Context, group Group, work Work) error {
	return c.ConsumeUntil(ctx, group, nil, work)
}

// ConsumeUntil is Consume with an end for each partition, unless until is nil. Nothing is fetched from an end on,
// or from a partition that has none, so an offset that is committed beyond an end stays. The member remains in the
// group until ctx ends, to take over from others.
func (c *Client) ConsumeUntil(ctx context.Context, group Group, until Offsets, work Work) error {
	if err := group.Validate(); err != nil {
		return err
	}
	m := &member{client: c, group: group}
	defer m.leave()
	for ctx.Err() == nil {
		from, err := m.rejoin(ctx)
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			return fmt.Errorf("joining group %q: %w", group.Name, err)
		}
		if err := newAssignment(m, from, until).run(ctx, work); err != nil {
			return err
		}
	}
	return nil
}

// rejoin returns where the member's next share of the topic starts. It waits out outages.
func (m *member) rejoin(ctx context.Context) (from Offsets, _ error) {
	err := m.client.retry(ctx, func() error {
		topic, err := m.client.awaitTopic(ctx, m.group.Topic)
		if err != nil {
			return err
		}
		if topic.replaces(m.topic.stamp()) {
			m.client.log.Error(ErrTopicReplaced.Error()+"; going on from its earliest record", "topic", m.group.Topic)
		}
		if topic != m.topic {
			m.topic = topic
			m.client.refresh()
		}
		partitions, err := m.join(ctx)
		if err == nil {
			from, err = m.startingOffsets(ctx, partitions)
		}
		return err
	}, slog.LevelWarn, "cannot join the group", "group", m.group.Name)
	return from, err
}
