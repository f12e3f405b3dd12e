package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"strconv"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

// The causes that Describe's error can wrap.
var (
	ErrUnreachable = errors.New("cannot reach Kafka")
	ErrNoTopic     = errors.New("no such topic")
)

var legalTopicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// Topic is what Describe found.
type Topic struct {
	Name string
	// Compacted topics keep only the last message of each key.
	Compacted bool
	// MaxBytes is the largest Message.Size that the topic accepts.
	MaxBytes int
}

// usualReplicas lets a topic lose a broker and still require two copies of each write.
const usualReplicas = 3

// TopicSpec is a topic to create.
type TopicSpec struct {
	Name       string
	Partitions int
	// Replicas is by default three, or every broker of a smaller cluster; Kafka's own default is one. With three
	// or more, min.insync.replicas is 2 unless Settings has it.
	Replicas int
	Settings map[string]string
}

// CheckTopicName says why Kafka would refuse the name, or returns nil.
func CheckTopicName(name string) error {
	if !legalTopicName.MatchString(name) || name == "." || name == ".." {
		return fmt.Errorf("%q is no topic name: use 1 to 249 letters, digits, dots, hyphens and underscores", name)
	}
	return nil
}

// Describe looks a topic up. It is meant for start-up, and fails at once if the cluster cannot be reached.
func (c *Client) Describe(ctx context.Context, name string) (Topic, error) {
	err := c.reach(ctx, name)
	switch {
	case errors.Is(err, kafkago.UnknownTopicOrPartition):
		return Topic{}, fmt.Errorf("%w: %q", ErrNoTopic, name)
	case errors.Is(err, kafkago.TopicAuthorizationFailed):
		return Topic{}, fmt.Errorf("topic %q may not be used: grant this client access to it", name)
	case err != nil:
		return Topic{}, cmp.Or(c.explain(err), fmt.Errorf("looking up topic %q: %w", name, err))
	}
	topic, err := c.readSettings(ctx, name)
	if errors.Is(err, kafkago.TopicAuthorizationFailed) {
		return Topic{}, fmt.Errorf("the settings of topic %q may not be read: grant DescribeConfigs on it", name)
	}
	if err != nil {
		return Topic{}, fmt.Errorf("reading the settings of topic %q: %w", name, err)
	}
	return topic, nil
}

// Create makes a topic, unless another client just has, and waits until it can be described.
func (c *Client) Create(ctx context.Context, spec TopicSpec) (Topic, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if spec.Replicas == 0 {
		cluster, err := c.roundTrip(ctx, &metadata.Request{TopicNames: []string{}})
		if err != nil {
			return Topic{}, cmp.Or(c.explain(err), err)
		}
		spec.Replicas = min(usualReplicas, len(cluster.(*metadata.Response).Brokers))
	}
	settings := map[string]string{}
	if spec.Replicas >= usualReplicas {
		settings["min.insync.replicas"] = "2"
	}
	maps.Copy(settings, spec.Settings)
	config := kafkago.TopicConfig{Topic: spec.Name, NumPartitions: spec.Partitions, ReplicationFactor: spec.Replicas}
	for name, value := range settings {
		config.ConfigEntries = append(config.ConfigEntries, kafkago.ConfigEntry{ConfigName: name, ConfigValue: value})
	}
	response, err := c.api.CreateTopics(ctx, &kafkago.CreateTopicsRequest{Topics: []kafkago.TopicConfig{config}})
	if err == nil {
		err = response.Errors[spec.Name]
	}
	if err != nil && !errors.Is(err, kafkago.TopicAlreadyExists) {
		return Topic{}, fmt.Errorf("creating topic %q: %w", spec.Name, err)
	}
	var topic Topic
	err = c.retry(ctx, func() (err error) {
		topic, err = c.Describe(ctx, spec.Name)
		return err
	}, slog.LevelDebug, "a new topic has not reached every broker", "topic", spec.Name)
	if err != nil {
		return Topic{}, fmt.Errorf("waiting for new topic %q: %w", spec.Name, err)
	}
	return topic, nil
}

func (c *Client) readSettings(ctx context.Context, name string) (Topic, error) {
	const policy, maxBytes = "cleanup.policy", "max.message.bytes"
	response, err := c.api.DescribeConfigs(ctx, &kafkago.DescribeConfigsRequest{
		Resources: []kafkago.DescribeConfigRequestResource{
			{ResourceType: kafkago.ResourceTypeTopic, ResourceName: name, ConfigNames: []string{policy, maxBytes}},
		},
	})
	if err != nil {
		return Topic{}, err
	}
	settings := map[string]string{}
	for _, resource := range response.Resources {
		if resource.Error != nil {
			return Topic{}, resource.Error
		}
		for _, entry := range resource.ConfigEntries {
			settings[entry.ConfigName] = entry.ConfigValue
		}
	}
	limit, err := strconv.Atoi(settings[maxBytes])
	if err != nil {
		return Topic{}, fmt.Errorf("%s: %w", maxBytes, err)
	}
	return Topic{Name: name, Compacted: strings.Contains(settings[policy], "compact"), MaxBytes: limit}, nil
}

// leaders returns the id of each partition's leading broker, -1 where there is none, from the Transport's cache.
func (c *Client) leaders(ctx context.Context, topic string) ([]int32, error) {
	response, err := c.roundTrip(ctx, &metadata.Request{TopicNames: []string{topic}})
	if err != nil {
		return nil, err
	}
	found := response.(*metadata.Response).Topics[0]
	if found.ErrorCode == 0 && len(found.Partitions) == 0 {
		return nil, kafkago.LeaderNotAvailable
	}
	leaders := make([]int32, len(found.Partitions))
	for i, partition := range found.Partitions { // The Transport has sorted them.
		leaders[i] = partition.LeaderID
	}
	return leaders, brokerError(found.ErrorCode)
}

// partitions returns the numbers of a topic's partitions. It waits out outages.
func (c *Client) partitions(ctx context.Context, topic string) ([]int, error) {
	var leaders []int32
	err := c.retry(ctx, func() (err error) {
		leaders, err = c.leaders(ctx, topic)
		return err
	}, slog.LevelWarn, "cannot find a topic's partitions", "topic", topic)
	if err != nil {
		return nil, fmt.Errorf("looking up topic %q: %w", topic, err)
	}
	partitions := make([]int, len(leaders))
	for i := range partitions {
		partitions[i] = i
	}
	return partitions, nil
}
