package sink

import (
	"encoding/hex"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
)

// outbox holds the encoded messages of one call to Publish. They are slices of two buffers that are used again,
// since an article has some twenty messages of eight headers each.
type outbox struct {
	messages []kafka.Message
	headers  []kafka.Header
	text     []byte
}

// reset forgets the messages, which would otherwise hold on to every buffer that has been outgrown.
func (o *outbox) reset() {
	clear(o.messages)
	clear(o.headers)
	o.messages, o.headers, o.text = o.messages[:0], o.headers[:0], o.text[:0]
}

// addResult adds an article's events and then its summary. If the topic would refuse any of them, it adds only
// a short summary that names the cause, and returns that cause.
func (o *outbox) addResult(topic kafka.Topic, record *kafka.Record, result *schemas.Result) error {
	envelope := newEnvelope(record, result.Summary.PMID)
	first := len(o.messages)
	for i := range result.Events {
		event := &result.Events[i]
		ceType := o.keep(append(append(o.text, eventTypePrefix...), event.Type...))
		o.add(&envelope, ceType, o.keep(event.AppendJSON(o.text)))
	}
	o.add(&envelope, articleType, o.keep(result.Summary.AppendJSON(o.text)))

	largest := 0
	for i := first; i < len(o.messages); i++ {
		largest = max(largest, o.messages[i].Size())
	}
	if largest <= topic.MaxBytes {
		return nil
	}
	cause := fmt.Errorf("output too large: a message has %d bytes, and topic %s allows %d", largest, topic.Name, topic.MaxBytes)
	o.messages = o.messages[:first]
	o.add(&envelope, articleType, o.keep(failedSummary(&result.Summary, cause).AppendJSON(o.text)))
	return cause
}

// failedSummary keeps what a consumer needs to order the result and to withdraw the article's earlier events.
func failedSummary(full *schemas.Summary, cause error) *schemas.Summary {
	return &schemas.Summary{
		PMID:     full.PMID,
		Status:   full.Status,
		Metadata: schemas.Metadata{Version: full.Version, Revision: full.Revision, Retracted: full.Retracted},
		Scheme:   full.Scheme,
		Model:    full.Model,
		Error:    cause.Error(),
	}
}

func (o *outbox) add(envelope *envelope, ceType, value []byte) {
	hash := xxh3.Hash128Seed(value, envelope.position).Bytes()
	id := o.keep(hex.AppendEncode(o.text, hash[:]))
	first := len(o.headers)
	o.headers = append(o.headers, kafka.Header{Key: "ce_type", Value: ceType}, kafka.Header{Key: "ce_id", Value: id})
	o.headers = append(o.headers, envelope.headers...)
	o.messages = append(o.messages, kafka.Message{Key: envelope.key, Value: value, Headers: o.headers[first:]})
}

// keep takes the text buffer after something was appended to it, and returns what was.
func (o *outbox) keep(grown []byte) []byte {
	added := grown[len(o.text):]
	o.text = grown
	return added
}
