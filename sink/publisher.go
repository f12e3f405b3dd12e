// Package sink publishes results to the output topic, and what could not be processed to the dead-letter topic.
package sink

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
)

// minTopicBytes has room for any short summary and any cut dead letter, so that no record can stop the stream.
const minTopicBytes = 4096

// Config says where a Publisher writes.
type Config struct {
	Output      kafka.Topic
	DeadLetters kafka.Topic
	// Logger is told of each dead letter. The default is slog.Default.
	Logger *slog.Logger
	// OnDeadLetter, if set, is called with the cause of each dead letter that the broker has acknowledged.
	OnDeadLetter func(cause error)
}

func (c Config) validate() error {
	if c.Output.Compacted {
		return fmt.Errorf("the output topic %q is compacted, which would erase events, since all the messages of an article "+
			"share a key: set its cleanup.policy to delete, or use another topic", c.Output.Name)
	}
	if c.DeadLetters.Compacted {
		return fmt.Errorf("the dead-letter topic %q is compacted, so it would refuse records with no key: "+
			"set its cleanup.policy to delete", c.DeadLetters.Name)
	}
	for _, topic := range []kafka.Topic{c.Output, c.DeadLetters} {
		if topic.MaxBytes < minTopicBytes {
			return fmt.Errorf("topic %q allows messages of %d bytes: raise its max.message.bytes to at least %d",
				topic.Name, topic.MaxBytes, minTopicBytes)
		}
	}
	return nil
}

// Publisher writes to Kafka. It is safe for concurrent use, but only calls that follow one another keep their order.
//
// Its methods return nil once all in-sync replicas have everything, and wait out outages until their context ends.
// After an error, any part may have been written.
type Publisher struct {
	client   *kafka.Client
	config   Config
	outboxes sync.Pool
}

// NewPublisher checks that the topics suit their purposes.
func NewPublisher(client *kafka.Client, config Config) (*Publisher, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	config.Logger = cmp.Or(config.Logger, slog.Default())
	return &Publisher{client: client, config: config, outboxes: sync.Pool{New: func() any { return new(outbox) }}}, nil
}

// Publish writes each record's result: its events, then its summary, all keyed by the PMID.
//
// If any message of an article is too large for the topic, none of them is sent. The record becomes a dead letter,
// and a short summary with the cause in its Error carries the article's status.
func (p *Publisher) Publish(ctx context.Context, records []kafka.Record, results []schemas.Result) error {
	out := p.outboxes.Get().(*outbox)
	defer p.outboxes.Put(out)
	defer out.reset()
	var (
		oversized []kafka.Record
		causes    []error
	)
	for i := range records {
		if cause := out.addResult(p.config.Output, &records[i], &results[i]); cause != nil {
			oversized, causes = append(oversized, records[i]), append(causes, cause)
		}
	}
	if err := p.Reject(ctx, oversized, causes); err != nil {
		return err
	}
	return p.client.Produce(ctx, p.config.Output, out.messages)
}

// Reject writes each record to the dead-letter topic, with its cause and origin in headers.
func (p *Publisher) Reject(ctx context.Context, records []kafka.Record, causes []error) error {
	letters := make([]kafka.Message, len(records))
	for i := range records {
		letters[i] = deadLetter(&records[i], causes[i], p.config.DeadLetters.MaxBytes)
	}
	if err := p.client.Produce(ctx, p.config.DeadLetters, letters); err != nil {
		return err
	}
	for i, record := range records {
		p.config.Logger.Warn("dead letter", "topic", record.Topic, "partition", record.Partition, "offset", record.Offset,
			"cause", causes[i], "sent_to", p.config.DeadLetters.Name)
		if p.config.OnDeadLetter != nil {
			p.config.OnDeadLetter(causes[i])
		}
	}
	return nil
}
