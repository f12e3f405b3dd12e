package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bioevents/bioevents/consumer"
	"github.com/bioevents/bioevents/internal/kafka"
)

// planFormat is the version of the records in a topic of plans.
const planFormat = 1

// plan is what is fixed under a replay's name. The first plan that is written for a name holds, so Kafka's order
// decides between workers that start together. How far the replay has come is in its group's offsets.
type plan struct {
	Format  int       `json:"format"`
	Name    string    `json:"name"`
	Started time.Time `json:"started"`
	// Settings are what every worker must agree on. Those that are empty are left out.
	Settings map[string]string `json:"settings"`
	TopicID  string            `json:"topic_id"`
	From     kafka.Offsets     `json:"from"`
	Until    kafka.Offsets     `json:"until"`
	// Finished is set in a copy that is written at the end, since a broker forgets an idle group's offsets.
	Finished bool `json:"finished"`

	// unreadable is why the record could not be used.
	unreadable error
}

func decodePlan(value []byte) *plan {
	p := &plan{}
	err := json.Unmarshal(value, p)
	switch {
	case p.Format > planFormat:
		p.unreadable = fmt.Errorf("it has format %d, and this bioevents reads format %d", p.Format, planFormat)
	case err != nil:
		p.unreadable = err
	case p.Format != planFormat || len(p.Until) == 0 || !slices.Equal(partitionsOf(p.From), partitionsOf(p.Until)):
		p.unreadable = errors.New("it lacks its format or its offsets")
	}
	return p
}

func partitionsOf(offsets kafka.Offsets) []int { return slices.Sorted(maps.Keys(offsets)) }

// admit says why a worker with these settings may not take part, or returns nil.
func (p *plan) admit(name string, settings map[string]string) error {
	if p.unreadable != nil {
		return fmt.Errorf("the plan of replay %q cannot be read: %w; give another --name", name, p.unreadable)
	}
	if differences := p.differences(settings); len(differences) > 0 {
		return fmt.Errorf("replay %q was begun with %s: use its settings, or give another --name", name, strings.Join(differences, "; "))
	}
	return nil
}

// differences names each setting that is not the plan's, with both values.
func (p *plan) differences(settings map[string]string) (differences []string) {
	all := maps.Clone(settings)
	maps.Copy(all, p.Settings)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if fixed, given := p.Settings[key], settings[key]; fixed != given {
			differences = append(differences, fmt.Sprintf("%s %s, not %s", key, quoteSetting(fixed), quoteSetting(given)))
		}
	}
	return differences
}

func quoteSetting(value string) string {
	if value == "" {
		return "unset"
	}
	return fmt.Sprintf("%q", value)
}

func size(stretch kafka.Range) int64 { return consumer.Total(consumer.Lag(stretch, nil)) }

// PlanTopic names the topic that holds the plans of an input topic's replays.
func PlanTopic(input string) string { return input + ".replays" }

// planStore is a topic of plans, keyed by name.
type planStore struct {
	client *kafka.Client
	name   string
}

// describe finds the topic, or returns an error that wraps kafka.ErrNoTopic.
func (s planStore) describe(ctx context.Context) (kafka.Topic, error) {
	topic, err := s.client.Describe(ctx, s.name)
	if err == nil && topic.Compacted {
		err = fmt.Errorf("topic %q is compacted, which could erase a replay's plan: set its cleanup.policy to delete "+
			"and its retention.ms to -1", s.name)
	}
	return topic, err
}

// read returns the plan that holds for each name.
func (s planStore) read(ctx context.Context) (map[string]*plan, error) {
	plans := map[string]*plan{}
	if _, err := s.describe(ctx); errors.Is(err, kafka.ErrNoTopic) {
		return plans, nil
	} else if err != nil {
		return nil, err
	}
	extent, err := s.client.Extent(ctx, s.name)
	if err != nil {
		return nil, err
	}
	return plans, s.client.Fetch(ctx, extent, func(chunk kafka.Chunk) error {
		for _, record := range chunk.Records {
			name, p := string(record.Key), decodePlan(record.Value)
			if first := plans[name]; first == nil {
				plans[name] = p
			} else if p.Finished {
				first.Finished = true
			}
		}
		return nil
	})
}

// write adds a plan, and makes the topic if there is none.
func (s planStore) write(ctx context.Context, p *plan) error {
	topic, err := s.describe(ctx)
	if errors.Is(err, kafka.ErrNoTopic) {
		forever := map[string]string{"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
		topic, err = s.client.Create(ctx, kafka.TopicSpec{Name: s.name, Partitions: 1, Settings: forever})
	}
	if err != nil {
		return fmt.Errorf("keeping the replay's plan: %w", err)
	}
	value, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return s.client.Produce(ctx, topic, []kafka.Message{{Key: []byte(p.Name), Value: value}})
}
