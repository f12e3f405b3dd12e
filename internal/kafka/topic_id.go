package kafka

import (
	"context"
	"encoding/hex"
)

// TopicID tells a topic from an earlier one of the same name, except on brokers older than Kafka 2.8.
// It waits out outages, and the topic's absence.
func (c *Client) TopicID(ctx context.Context, topic string) (string, error) {
	found, err := c.awaitTopic(ctx, topic)
	return found.topicID(), err
}

func (i incarnation) topicID() string { return hex.EncodeToString(i.id[:]) }
