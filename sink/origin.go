package sink

import (
	"slices"
	"time"

	"github.com/bioevents/bioevents/internal/kafka"
)

// originHeaders follow a dead letter's cause.
var originHeaders = []string{HeaderInputTopic, HeaderInputPartition, HeaderInputOffset, HeaderInputTimestamp}

// Origin undoes what Reject did: it returns a dead letter as the record that it was, at its first position and time.
// A letter that does not say where it came from is returned as it is.
func Origin(letter kafka.Record) kafka.Record {
	// The record's own headers come first, and may have the same names.
	own, values := len(letter.Headers), map[string]string{}
	for i, header := range letter.Headers {
		if header.Key == HeaderCause {
			own = i
		}
	}
	added := kafka.Message{Headers: letter.Headers[own:]}
	for _, header := range added.Headers {
		values[header.Key] = string(header.Value)
	}
	origin, err := OutputOrigin(&added)
	topic := values[HeaderInputTopic]
	if err != nil || kafka.CheckTopicName(topic) != nil || slices.ContainsFunc(originHeaders, func(name string) bool { return values[name] == "" }) {
		return letter
	}
	letter.Headers = letter.Headers[:own]
	letter.Topic, letter.Partition, letter.Offset, letter.Time = topic, int(origin.Partition), origin.Offset, time.UnixMilli(origin.Timestamp)
	return letter
}
