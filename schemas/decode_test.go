package schemas_test

import (
	"bytes"
	"strings"
	"testing"
	"unicode"

	"github.com/bioevents/bioevents/schemas"
)

// reencode returns an output message as we would write it.
func reencode(value []byte) ([]byte, error) {
	event, summary, err := schemas.DecodeMessage(value)
	switch {
	case err != nil:
		return nil, err
	case event != nil:
		return event.AppendJSON(nil), nil
	default:
		return summary.AppendJSON(nil), nil
	}
}

func FuzzDecodeMessage(f *testing.F) {
	_, events, summary := sample()
	f.Add(events[0].AppendJSON(nil))
	f.Add(summary.AppendJSON(nil))
	f.Add([]byte(`{"kind":"article","pmid":"1","version":2.0,"meta":{ "a":` + "\n" + `null},"entities":[{"ids":{"\u001b[2J":7}}]}`))
	f.Add([]byte(`{"kind":"event","pmid":"1","confidence":1e-9,"arguments":[{"event":{"arguments":[null]}}]}`))
	f.Fuzz(func(t *testing.T, value []byte) {
		readsAsGeneralJSON(t, value)
		encoded, err := reencode(value)
		// After a space, the kind is not taken from the message's first bytes.
		if spaced, spacedErr := reencode(append([]byte(" "), value...)); !bytes.Equal(spaced, encoded) {
			t.Fatalf("read as %s, %v, but after a space as %s, %v", encoded, err, spaced, spacedErr)
		}
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("the error %q is not fit for a terminal", err)
			}
			return
		}
		if again, err := reencode(encoded); err != nil || !bytes.Equal(again, encoded) || bytes.ContainsAny(encoded, "\r\n") {
			t.Fatalf("%s came back as %s, %v", encoded, again, err)
		}
	})
}
