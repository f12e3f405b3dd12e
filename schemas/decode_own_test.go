package schemas_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bioevents/bioevents/schemas"
)

// readsAsGeneralJSON fails if the quick reader gives what the general one does not, and reports whether it gave anything.
func readsAsGeneralJSON(t interface{ Fatalf(string, ...any) }, value []byte) bool {
	event, summary := schemas.DecodeOwn(value)
	if event == nil && summary == nil {
		return false
	}
	wantEvent, wantSummary, err := schemas.DecodeMessage(append([]byte(" "), value...)) // The space is not our layout.
	if !reflect.DeepEqual(event, wantEvent) || !reflect.DeepEqual(summary, wantSummary) {
		t.Fatalf("%q was read as %+v, %+v; want %+v, %+v, %v", value, event, summary, wantEvent, wantSummary, err)
	}
	return true
}

func ownMessages() [][]byte {
	_, events, summary := sample()
	summary.Meta = nil
	return [][]byte{events[0].AppendJSON(nil), summary.AppendJSON(nil)}
}

// A field that is added to AppendJSON alone would send every message to the general decoder.
func TestOurOwnMessagesAreReadQuickly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all struct {
			Event   schemas.Event
			Summary schemas.Summary
		}
		draw(t, reflect.ValueOf(&all).Elem(), 0)
		all.Event.PMID, all.Summary.PMID, all.Summary.Meta = "1", "1", nil
		for _, value := range [][]byte{all.Event.AppendJSON(nil), all.Summary.AppendJSON(nil)} {
			if value = bytes.ReplaceAll(value, []byte(`":-`), []byte(`":`)); !readsAsGeneralJSON(t, value) && !bytes.Contains(value, []byte("9223372036854775808")) {
				t.Fatalf("%s needed the general decoder", value)
			}
		}
	})
}

func TestDamagedMessagesAreReadAsGeneralJSON(t *testing.T) {
	pieces := []string{"", `"`, `\`, `\"`, `\u00e9`, `\ud800`, "\n", "\xff", " ", "0", "-", ".", ".0", "e1", ",", "]", "}", "99999999999999999999"}
	for _, value := range ownMessages() {
		for at := range value {
			readsAsGeneralJSON(t, value[:at])
			for _, piece := range pieces {
				readsAsGeneralJSON(t, slices.Concat(value[:at], []byte(piece), value[at+1:]))
			}
		}
	}
	event := string(ownMessages()[0])
	nested := `{"role":"","event":{"id":"","type":"","trigger":{"text":"","start":0,"end":0},"arguments":[`
	for _, value := range []string{
		event + "}",
		strings.Replace(event, `"UP"`, `"HGNC"`, 1),
		strings.Replace(event, `"demo-1"`, `""`, 1),
		strings.Replace(event, `"arguments":[`, `"arguments":[`+strings.Repeat(nested, 4000)+strings.Repeat(`],"negated":false,"speculated":false}}`, 4000)+",", 1),
	} {
		if event, _, err := schemas.DecodeMessage([]byte(value)); err == nil {
			t.Errorf("%.300s was read as %s", value, event.ID)
		}
	}
}

func BenchmarkDecodeMessage(b *testing.B) {
	for name, edit := range map[string]string{"own": `{`, "general": `{"unknown":0,`} {
		b.Run(name, func(b *testing.B) {
			values := ownMessages()
			for i, value := range values {
				values[i] = bytes.Replace(value, []byte(`"trigger":{`), []byte(`"trigger":`+edit), 1)
				values[i] = bytes.Replace(values[i], []byte(`"entities":[{`), []byte(`"entities":[`+edit), 1)
			}
			for b.Loop() {
				for _, value := range values {
					if _, _, err := schemas.DecodeMessage(value); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
