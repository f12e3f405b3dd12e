package schemas

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Format is the version of the output messages, which each states in its field "format" and its ce_type header.
// New optional fields keep it. It grows when a field goes or changes its meaning.
const Format = 1

// ErrUnknownMessage marks a message of a kind or a format that this package does not know.
var ErrUnknownMessage = errors.New("unknown message")

// DecodeMessage reads a record of the output topic or a line of detect's output. Unless it fails, it returns
// either an Event or a Summary, which shares no memory with value. Unknown fields are ignored.
func DecodeMessage(value []byte) (*Event, *Summary, error) {
	if event, summary := decodeOwn(value); event != nil || summary != nil {
		return event, summary, nil
	}
	// A message that starts with its kind need not be parsed twice.
	if bytes.HasPrefix(value, []byte(`{"kind":"event",`)) {
		if event, err := decodeEvent(value); err == nil {
			return event, nil, nil
		}
	} else if bytes.HasPrefix(value, []byte(`{"kind":"article",`)) {
		if summary, err := decodeSummary(value); err == nil {
			return nil, summary, nil
		}
	}
	message := struct {
		head
		PMID string `json:"pmid"`
	}{head: head{Format: Format}}
	if err := unmarshal(value, &message); err != nil {
		return nil, nil, err
	}
	if err := message.check(message.PMID); err != nil {
		return nil, nil, err
	}
	if message.Kind == "event" {
		event, err := decodeEvent(value)
		return event, nil, err
	}
	summary, err := decodeSummary(value)
	return nil, summary, err
}

// head is what says how the rest of a message is to be read.
type head struct {
	Kind   string `json:"kind"`
	Format int    `json:"format"`
}

func (h head) check(pmid string) error {
	switch {
	case h.Format != Format:
		return fmt.Errorf("%w: its format is %d, and this program reads format %d", ErrUnknownMessage, h.Format, Format)
	case h.Kind != "event" && h.Kind != "article":
		return fmt.Errorf(`%w: its kind is %.40q, not "event" or "article"`, ErrUnknownMessage, h.Kind)
	case pmid == "":
		return ErrNoPMID
	}
	return nil
}

// These have no MarshalJSON, which a struct that embeds them would take for its own.
type (
	eventFields   Event
	summaryFields Summary
)

func decodeEvent(value []byte) (*Event, error) {
	message := &struct {
		head
		eventFields
	}{head: head{Format: Format}}
	if err := unmarshal(value, message); err != nil {
		return nil, err
	}
	if err := message.check(message.PMID); err != nil {
		return nil, err
	}
	return (*Event)(&message.eventFields), nil
}

func decodeSummary(value []byte) (*Summary, error) {
	message := &struct {
		head
		summaryFields
	}{head: head{Format: Format}}
	if err := unmarshal(value, message); err != nil {
		return nil, err
	}
	if err := message.check(message.PMID); err != nil {
		return nil, err
	}
	return (*Summary)(&message.summaryFields), nil
}

// wholeNumbers lets a version or a revision be written as 2.0.
var wholeNumbers = json.WithUnmarshalers(json.UnmarshalFunc(func(value []byte, n *int64) (err error) {
	*n, err = strconv.ParseInt(withoutZeroFraction(value), 10, 64)
	return err
}))

// withoutZeroFraction turns 123.0 into 123. Data frames write integers so when their column has gaps.
func withoutZeroFraction(number []byte) string {
	whole, fraction, _ := strings.Cut(string(number), ".")
	if strings.Trim(fraction, "0") == "" {
		return whole
	}
	return string(number)
}

// unmarshal is json.Unmarshal with errors that speak of the message, not of Go's types.
func unmarshal(value []byte, into any) error {
	err := json.Unmarshal(value, into, wholeNumbers)
	if err == nil {
		return nil
	}
	if !utf8.Valid(value) {
		return ErrInvalidUTF8
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%w at byte %d: %w", ErrBadJSON, syntax.ByteOffset+1, syntax.Err)
	}
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok || mismatch.JSONPointer == "" {
		return fmt.Errorf("%w: a message must be an object", ErrBadJSON)
	}
	// The path can hold a key of the sender's choosing, and the error may be shown on a terminal.
	path := strings.Trim(fmt.Sprintf("%.200q", mismatch.JSONPointer[1:]), `"`)
	return fmt.Errorf("%w: %s must be %s", ErrBadField, path, jsonType(mismatch.GoType))
}

// jsonType names the JSON that a field of a message takes.
func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return jsonType(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
