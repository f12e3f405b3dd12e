package alert

import (
	"context"
	"fmt"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
)

// minTopicBytes has room for the largest alert and its headers, so that no alert can block the rest.
const minTopicBytes = 64 << 10

// topic writes alerts to Kafka, with the headers of the CloudEvents binding's binary mode.
type topic struct {
	client *kafka.Client
	kafka.Topic
}

func (t topic) validate() error {
	if t.Compacted {
		return fmt.Errorf("the alerts topic %q is compacted, which would erase alerts, since all those of an article share a key: "+
			"set its cleanup.policy to delete, or use another topic", t.Name)
	}
	if t.MaxBytes < minTopicBytes {
		return fmt.Errorf("the alerts topic %q allows messages of %d bytes: raise its max.message.bytes to at least %d", t.Name, t.MaxBytes, minTopicBytes)
	}
	return nil
}

func (t topic) send(ctx context.Context, letters []letter) (int, error) {
	messages := make([]kafka.Message, len(letters))
	for i, l := range letters {
		messages[i] = kafka.Message{Key: []byte(l.pmid), Value: l.body, Headers: []kafka.Header{
			{Key: "ce_specversion", Value: []byte("1.0")},
			{Key: "ce_source", Value: []byte("/bioevents/queries/" + l.query)},
			{Key: "ce_type", Value: fmt.Appendf(nil, "bioevents.v%d.alert.%s", schemas.Format, l.alertType)},
			{Key: "ce_id", Value: []byte(l.id)},
			{Key: "content-type", Value: []byte("application/json")},
		}}
	}
	if err := t.client.Produce(ctx, t.Topic, messages); err != nil {
		return 0, err
	}
	return len(letters), nil
}
