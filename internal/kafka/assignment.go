package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"
)

// topicChecks is how many heartbeats pass between two looks at the topic.
const topicChecks = 5

// assignment is a member's share of a topic, for one generation of its group.
type assignment struct {
	*member
	from, until Offsets
	// ended asks for a commit when a partition is done to its end, so that a replay does not wait for the next tick.
	ended chan struct{}

	mu          sync.Mutex
	uncommitted Offsets
}

func newAssignment(m *member, from, until Offsets) *assignment {
	maps.DeleteFunc(from, func(partition int, _ int64) bool {
		_, named := until[partition]
		return until != nil && !named
	})
	return &assignment{member: m, from: from, until: until, ended: make(chan struct{}, 1), uncommitted: Offsets{}}
}

// run returns once the generation or ctx has ended, and the work is drained and committed. Until then a rebalance
// waits, so no other member has these partitions.
func (a *assignment) run(ctx context.Context, work Work) error {
	a.client.log.Info("joined the group", "group", a.group.Name, "generation", a.generation,
		"topic", a.group.Topic, "partitions", slices.Sorted(maps.Keys(a.from)))
	intake, stopIntake := context.WithCancel(ctx)
	defer stopIntake()
	var once sync.Once
	rebalance := func(cause error) {
		once.Do(func() {
			stopIntake()
			a.client.log.Info("the group is rebalancing", "group", a.group.Name, "cause", cause)
		})
	}
	var watchers sync.WaitGroup
	defer watchers.Wait()
	held, release := context.WithCancel(context.WithoutCancel(ctx))
	defer release()
	watchers.Go(func() { repeat(held, a.group.heartbeatInterval(), a.heartbeat, rebalance) })
	watchers.Go(func() { repeat(held, topicChecks*a.group.heartbeatInterval(), a.checkTopic, rebalance) })
	return a.process(intake, work)
}

// repeat makes a check at intervals until ctx ends, and reports each failure.
func repeat(ctx context.Context, interval time.Duration, check func(context.Context) error, failed func(error)) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if err := check(ctx); err != nil && ctx.Err() == nil {
			failed(err)
		}
	}
}

// checkTopic fails if the topic has changed. An outage is no change.
func (a *assignment) checkTopic(ctx context.Context) error {
	topic, err := a.client.lookUp(ctx, a.group.Topic)
	switch {
	case errors.Is(err, kafkago.UnknownTopicOrPartition):
		return ErrNoTopic
	case err == nil && topic != a.topic:
		return errors.New("the topic has other partitions")
	}
	return nil
}

// process fetches until intake ends, and gives the work the drain timeout more.
func (a *assignment) process(intake context.Context, work Work) error {
	draining, abandon := context.WithCancel(context.WithoutCancel(intake))
	defer abandon()
	tasks, ctx := errgroup.WithContext(draining)
	chunks := make(chan Chunk)
	finished := make(chan struct{})
	tasks.Go(func() error {
		defer close(finished)
		return work(ctx, chunks, a.markDone)
	})
	tasks.Go(func() error { return a.commitUntil(finished) })
	tasks.Go(func() error {
		if err := a.feed(ctx, intake, chunks); err != nil {
			return err
		}
		select {
		case <-finished:
		case <-time.After(a.group.drainTimeout()):
			a.client.log.Warn("out of time for draining; what is unfinished will be read again",
				"group", a.group.Name, "timeout", a.group.drainTimeout())
			abandon()
		}
		return nil
	})
	err := tasks.Wait()
	if draining.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// feed sends the partitions' chunks until either context ends, which is no error, and closes the channel.
func (a *assignment) feed(ctx, intake context.Context, chunks chan<- Chunk) error {
	defer close(chunks)
	intake, stop := context.WithCancel(intake)
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	err := a.client.fetch(intake, Range{Topic: a.group.Topic, From: a.from, Until: a.until}, a.topic, func(chunk Chunk) error {
		if err := intake.Err(); err != nil {
			return err
		}
		select {
		case chunks <- chunk:
			return nil
		case <-intake.Done():
			return intake.Err()
		}
	})
	if err != nil && intake.Err() == nil && !errors.Is(err, ErrTopicReplaced) {
		return err
	}
	<-intake.Done() // A member with nothing to read stands by, and one whose topic was replaced waits for checkTopic.
	return nil
}

func (a *assignment) markDone(offsets Offsets) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.Copy(a.uncommitted, offsets)
	for partition, offset := range offsets {
		if end, bounded := a.until[partition]; bounded && offset >= end {
			select {
			case a.ended <- struct{}{}:
			default:
			}
		}
	}
}

// commitUntil commits at intervals, at each partition's end, and once more when the work has finished.
func (a *assignment) commitUntil(finished <-chan struct{}) error {
	ticker := time.NewTicker(a.group.heartbeatInterval())
	defer ticker.Stop()
	for last := false; !last; {
		select {
		case <-ticker.C:
		case <-a.ended:
		case <-finished:
			last = true
		}
		if err := a.commitDone(); permanent(err) {
			return fmt.Errorf("committing the offsets of group %q: %w", a.group.Name, err)
		} else if err != nil {
			a.client.log.Warn("cannot commit; some records may be read again", "group", a.group.Name, "error", err)
		}
	}
	return nil
}

func (a *assignment) commitDone() error {
	a.mu.Lock()
	offsets := maps.Clone(a.uncommitted)
	a.mu.Unlock()
	if len(offsets) == 0 {
		return nil
	}
	if err := a.commit(offsets); err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.uncommitted, func(partition int, offset int64) bool {
		committed, ok := offsets[partition]
		return ok && committed == offset
	})
	return nil
}
