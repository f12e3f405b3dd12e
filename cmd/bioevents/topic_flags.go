package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"time"

	"github.com/bioevents/bioevents/internal/kafka"
)

// createdRetentionMS is how long topics made by --create-topics keep events, dead letters and null-valued deletions.
var createdRetentionMS = strconv.FormatInt((30 * 24 * time.Hour).Milliseconds(), 10)

var errMissingTopic = errors.New("missing topic")

// brokerFlags are the flags of every command that connects to Kafka.
type brokerFlags struct {
	Brokers     []string `default:"localhost:9092" placeholder:"HOST:PORT" help:"Kafka brokers to start from, separated by commas. The default is ${default}."`
	Compression string   `default:"lz4" enum:"none,gzip,snappy,lz4,zstd" help:"Codec for what is written to Kafka: ${enum}."`

	KafkaTLS   bool          `group:"Kafka security" help:"Connect to Kafka with TLS. A CA, a certificate or a server name implies it."`
	KafkaTrust tlsFlags      `embed:"" prefix:"kafka-" set:"server=Kafka" group:"Kafka security"`
	KafkaSASL  string        `placeholder:"MECHANISM" group:"Kafka security" help:"Log in to Kafka with plain, scram-sha-256 or scram-sha-512."`
	KafkaUser  string        `placeholder:"NAME" group:"Kafka security" help:"User for SASL."`
	KafkaLogin passwordFlags `embed:"" prefix:"kafka-" set:"server=Kafka" group:"Kafka security"`
}

// connect returns a client that can use the given topics.
func (f brokerFlags) connect(log *slog.Logger, topics ...string) (*kafka.Client, error) {
	secured, err := f.KafkaTrust.config("kafka-")
	if err != nil {
		return nil, err
	}
	if f.KafkaTLS {
		secured = cmp.Or(secured, &tls.Config{})
	}
	password, err := f.KafkaLogin.read("kafka-")
	if err != nil {
		return nil, err
	}
	return kafka.NewClient(kafka.Config{
		Brokers: f.Brokers, TLS: secured, Login: kafka.Login{Mechanism: f.KafkaSASL, User: f.KafkaUser, Password: password},
		Compression: f.Compression, Topics: topics, Logger: log,
	})
}

// topicFlags are the flags of every command that reads articles from one topic and writes events to another.
type topicFlags struct {
	InputTopic   string `default:"abstracts" help:"Topic of articles. Records that cannot be read go to the topic of this name plus \".dead\"."`
	OutputTopic  string `default:"events" help:"Topic for events."`
	CreateTopics bool   `help:"Create the topics that are missing."`
	Partitions   int    `default:"12" help:"Partitions of an input or output topic that is created. A group can use one worker for each input partition."`
	Replicas     int    `placeholder:"N" help:"Replicas of a topic that is created. The default is 3, or every broker of a smaller cluster."`
}

// streamTopics are the topics of a worker, as the cluster has them.
type streamTopics struct {
	input, output, deadLetters kafka.Topic
}

func (f topicFlags) deadLetterTopic() string {
	return f.InputTopic + ".dead"
}

func (f topicFlags) topicNames() []string {
	return []string{f.InputTopic, f.OutputTopic, f.deadLetterTopic()}
}

func (f topicFlags) checkTopicFlags() error {
	for _, name := range f.topicNames() {
		if err := kafka.CheckTopicName(name); err != nil {
			return err
		}
	}
	switch {
	case f.OutputTopic == f.InputTopic:
		return fmt.Errorf("the output topic is the input topic, %q, so the worker would read its own events: change --output-topic", f.InputTopic)
	case f.OutputTopic == f.deadLetterTopic():
		return fmt.Errorf("the output topic is the dead-letter topic, %q: change --output-topic", f.OutputTopic)
	}
	return checkTopicSize(f.Partitions, f.Replicas)
}

func checkTopicSize(partitions, replicas int) error {
	switch {
	case partitions < 1:
		return fmt.Errorf("--partitions is %d, and must be at least 1", partitions)
	case replicas < 0 || replicas > math.MaxInt16:
		return fmt.Errorf("--replicas is %d, and must be from 1 to the number of brokers", replicas)
	}
	return nil
}

// inputSpec keeps each article's last revision for ever, so that it can be read again with a new model.
func inputSpec(name string, partitions int) kafka.TopicSpec {
	return kafka.TopicSpec{Name: name, Partitions: partitions, Settings: map[string]string{
		"cleanup.policy": "compact", "retention.ms": "-1", "delete.retention.ms": createdRetentionMS,
	}}
}

// expiringSpec keeps every message for a time.
func expiringSpec(name string, partitions int) kafka.TopicSpec {
	return kafka.TopicSpec{Name: name, Partitions: partitions, Settings: map[string]string{"cleanup.policy": "delete", "retention.ms": createdRetentionMS}}
}

// openTopic describes a topic, after creating it if it is missing and that was asked for.
func openTopic(ctx context.Context, client *kafka.Client, log *slog.Logger, spec kafka.TopicSpec, create bool, replicas int) (kafka.Topic, error) {
	topic, err := client.Describe(ctx, spec.Name)
	switch {
	case errors.Is(err, kafka.ErrNoTopic) && create:
		log.Info("creating a topic", "topic", spec.Name, "partitions", spec.Partitions)
		spec.Replicas = replicas
		return client.Create(ctx, spec)
	case errors.Is(err, kafka.ErrNoTopic):
		err = fmt.Errorf("%w %q: create it, or pass --create-topics", errMissingTopic, spec.Name)
	}
	return topic, withKafkaMend(err)
}

// withKafkaMend adds what to do to an error that says that Kafka cannot be reached.
func withKafkaMend(err error) error {
	if errors.Is(err, kafka.ErrUnreachable) {
		return fmt.Errorf(`%w: start it or change --brokers; "bioevents demo" needs no Kafka, nor do detect and index`, err)
	}
	return err
}

// openTopics describes the topics, after creating the missing ones if that was asked for.
func (f topicFlags) openTopics(ctx context.Context, client *kafka.Client, log *slog.Logger) (streamTopics, error) {
	var (
		topics  streamTopics
		missing []string
	)
	for _, wanted := range []struct {
		found *kafka.Topic
		spec  kafka.TopicSpec
	}{
		{&topics.input, inputSpec(f.InputTopic, f.Partitions)},
		{&topics.output, expiringSpec(f.OutputTopic, f.Partitions)},
		{&topics.deadLetters, expiringSpec(f.deadLetterTopic(), 1)},
	} {
		topic, err := openTopic(ctx, client, log, wanted.spec, f.CreateTopics, f.Replicas)
		if errors.Is(err, errMissingTopic) {
			missing, err = append(missing, wanted.spec.Name), nil
		}
		if err != nil {
			return streamTopics{}, err
		}
		*wanted.found = topic
	}
	if len(missing) > 0 {
		return streamTopics{}, fmt.Errorf("missing topics %q: create them, or pass --create-topics", missing)
	}
	return topics, nil
}
