package schemas_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/schemas"
)

func TestMain(m *testing.M) { fixture.RunSeeded(m) }

// draw fills every field of a message, those added later included, so none can be missing from AppendJSON.
func draw(t *rapid.T, v reflect.Value, depth int) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			draw(t, field, depth)
		}
	case reflect.Pointer:
		if depth < 4 && rapid.Bool().Draw(t, "set") {
			v.Set(reflect.New(v.Type().Elem()))
			draw(t, v.Elem(), depth+1)
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			v.SetBytes([]byte(rapid.SampledFrom([]string{"", "{}", "{\r\n \"a\": [1, \"\\n\"]\n}"}).Draw(t, "meta")))
			return
		}
		n := rapid.IntRange(0, 2).Draw(t, "length")
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			draw(t, v.Index(i), depth)
		}
	case reflect.Map:
		v.Set(reflect.ValueOf(rapid.MapOfN(rapid.String(), rapid.String(), 0, 10).Draw(t, "ids")))
	case reflect.String:
		v.SetString(rapid.String().Draw(t, "text") + rapid.SampledFrom([]string{"", "\xff", "\"\\\n\u2028"}).Draw(t, "end"))
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "flag"))
	case reflect.Float64:
		v.SetFloat(float64(rapid.IntRange(0, 997).Draw(t, "share")) / 997)
	default:
		v.SetInt(int64(rapid.Int().Draw(t, "number")))
	}
}

// These have the messages' fields and tags but not their methods, so encoding/json is an independent reference.
type (
	taggedEvent   schemas.Event
	taggedSummary schemas.Summary
)

func TestAppendJSONFollowsTheTags(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all struct {
			Article schemas.Article
			Event   schemas.Event
			Summary schemas.Summary
		}
		draw(t, reflect.ValueOf(&all).Elem(), 0)
		marshal := func(v any) map[string]any {
			encoded, err := json.Marshal(v)
			if err != nil {
				t.Fatal(err)
			}
			return parse(t, encoded).(map[string]any)
		}
		for _, c := range []struct {
			line            []byte
			message, tagged any
			envelope        map[string]any
		}{
			{all.Article.AppendJSON(nil), all.Article, all.Article, nil},
			{all.Event.AppendJSON(nil), all.Event, taggedEvent(all.Event), map[string]any{"kind": "event", "format": json.Number("1")}},
			{all.Summary.AppendJSON(nil), all.Summary, taggedSummary(all.Summary), map[string]any{"kind": "article", "format": json.Number("1")}},
		} {
			want := marshal(c.tagged)
			maps.Copy(want, c.envelope)
			if !reflect.DeepEqual(parse(t, c.line), want) || bytes.ContainsAny(c.line, "\r\n") {
				t.Fatalf("got %s, want %v on one line", c.line, want)
			}
			if got := marshal(c.message); !reflect.DeepEqual(got, want) {
				t.Fatalf("json.Marshal gives %v, want %v", got, want)
			}
		}
	})
}

func TestNilListsAreEmptyLists(t *testing.T) {
	event := schemas.Event{Structure: schemas.Structure{Arguments: []schemas.Argument{{Event: &schemas.Structure{}}}}}
	encoded, err := json.Marshal([]any{event, schemas.Summary{}})
	if err != nil || bytes.Contains(encoded, []byte("null")) || bytes.Count(encoded, []byte("[]")) != 4 {
		t.Errorf("got %s, %v", encoded, err)
	}
}

func TestAppendJSONDoesNotAllocate(t *testing.T) {
	article, events, summary := sample()
	buffer := make([]byte, 0, 8<<10)
	if n := testing.AllocsPerRun(10, func() { summary.AppendJSON(events[0].AppendJSON(article.AppendJSON(buffer))) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkAppendEvent(b *testing.B) {
	_, events, _ := sample()
	buffer := events[0].AppendJSON(nil)
	b.SetBytes(int64(len(buffer)))
	for b.Loop() {
		buffer = events[0].AppendJSON(buffer[:0])
	}
}

func BenchmarkDecodeArticle(b *testing.B) {
	article, _, _ := sample()
	article.Abstract = string(bytes.Repeat([]byte(article.Abstract), 25))
	value := article.AppendJSON(nil)
	b.SetBytes(int64(len(value)))
	for b.Loop() {
		if _, err := schemas.DecodeArticle(nil, value); err != nil {
			b.Fatal(err)
		}
	}
}
