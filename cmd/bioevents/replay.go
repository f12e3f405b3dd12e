package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/bioevents/bioevents/consumer"
	"github.com/bioevents/bioevents/consumer/replay"
	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/sink"
)

type replayCommand struct {
	brokerFlags
	InputTopic   string `default:"abstracts" help:"Topic of articles. Replays keep their plans in the topic of this name plus \".replays\"."`
	OutputTopic  string `required:"" placeholder:"TOPIC" help:"Topic for events."`
	CreateTopics bool   `help:"Create the output and dead-letter topics if they are missing."`
	Partitions   int    `default:"12" help:"Partitions of an output topic that is created."`
	Replicas     int    `placeholder:"N" help:"Replicas of such a topic. The default is 3, or every broker of a smaller cluster."`

	Name        string        `help:"Name of the replay and of its consumer group. Workers with one name share the work. The default is replay-TOPIC-1, then -2 and so on; an unfinished one with the same settings is resumed."`
	Since       replay.Moment `placeholder:"WHEN" help:"Start at this time (2026-01-31, 2026-01-31T08:00:00Z; UTC unless it has a zone), or this long ago (36h, 30d), by when records were fed. The default is the oldest record."`
	Until       replay.Moment `placeholder:"WHEN" help:"Stop before this time, or this long ago. The default is the topic's end as it stands at the start."`
	Offsets     replay.Spans  `placeholder:"P=FROM-UNTIL,…" help:"Read only these partitions and offsets, as in 0=100-200,3=50-. UNTIL is excluded; either may be left out."`
	Sample      float64       `default:"1" placeholder:"SHARE" help:"Take this share of the PMIDs, such as 0.01, and the same ones in every replay. The default is all."`
	MaxRate     float64       `placeholder:"N" help:"Most records a second that this worker takes. The default is no limit."`
	DeadLetters bool          `help:"Read the input's dead-letter topic instead. Results carry the records' first positions."`
	workerFlags
	metricsFlags
}

// Run works until the replay is finished, and fails if a signal comes first.
func (c *replayCommand) Run(ctx context.Context) error {
	c.limitCores()
	server, err := c.serveMetrics()
	if err != nil {
		return err
	}
	defer server.close()
	topics := topicFlags{
		InputTopic: c.InputTopic, OutputTopic: c.OutputTopic, CreateTopics: c.CreateTopics, Partitions: c.Partitions, Replicas: c.Replicas,
	}
	config, err := c.config(topics, server.monitor)
	if err != nil {
		return err
	}
	w := &worker{config: config.Worker, log: slog.Default()}
	readOnly := func(cache detector.Cache) detector.Cache { return readOnlyCache{cache} }
	if err := w.open(c.workerFlags, c.brokerFlags, append(topics.topicNames(), config.PlanTopic), readOnly); err != nil {
		return err
	}
	defer w.close()
	if config.Output, err = w.outputSettings(ctx, c.detectorFlags, c.OutputTopic); err != nil {
		return err
	}
	// A misspelt input must not be created, and replayed as an empty one.
	for _, topic := range []string{c.InputTopic, config.Worker.Group.Topic} {
		if _, err := w.client.Describe(ctx, topic); errors.Is(err, kafka.ErrNoTopic) {
			return fmt.Errorf("%w, so there is nothing to replay: check --input-topic", err)
		} else if err != nil {
			return withKafkaMend(err)
		}
	}
	r, err := replay.Open(ctx, w.client, config)
	if err != nil {
		return err
	}
	if err := w.openOutput(ctx, topics); err != nil {
		return err
	}
	server.announce()
	w.announce(config.Output)
	if c.DeadLetters {
		return r.Run(ctx, w.detector, replay.Letters{Sink: w.publisher, Origin: sink.Origin, Logger: w.log})
	}
	if err := r.Run(ctx, w.detector, w.publisher); err != nil {
		return err
	}
	if c.Sample == 1 && c.Offsets == nil {
		slog.Info(fmt.Sprintf("to carry on from its end, start run with the same model and lexicon, and --output-topic %s --group %s", c.OutputTopic, r.Name()))
	}
	return nil
}

func (c *replayCommand) config(topics topicFlags, monitor *consumer.Monitor) (replay.Config, error) {
	if err := topics.checkTopicFlags(); err != nil {
		return replay.Config{}, err
	}
	config := replay.Config{
		Worker:    c.consumerConfig(c.Name, c.InputTopic, monitor),
		Bounds:    replay.Bounds{Since: c.Since, Until: c.Until, Offsets: c.Offsets},
		PlanTopic: replay.PlanTopic(c.InputTopic),
	}
	config.Worker.Sample, config.Worker.MaxRate = c.Sample, c.MaxRate
	if c.Name == "" {
		config.Worker.Group.Name, config.Numbered = "replay-"+c.OutputTopic, true
	}
	if c.DeadLetters {
		config.Worker.Group.Topic = topics.deadLetterTopic()
	}
	switch {
	case c.OutputTopic == config.PlanTopic:
		return config, fmt.Errorf("the output topic is the topic of replays' plans, %q: change --output-topic", c.OutputTopic)
	case c.Sample == 0:
		return config, errors.New("--sample 0 would replay nothing: give a share such as 0.01")
	}
	return config, config.Validate()
}

// readOnlyCache keeps a replay of old articles from evicting the recent ones, which live workers need.
type readOnlyCache struct{ detector.Cache }

func (readOnlyCache) Put(context.Context, []string, [][]byte) {}
