package score_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/detector/train/score"
	"github.com/bioevents/bioevents/internal/standoff"
)

// repeated has an event in each sentence, the last first. Its triggers start shift code points after "binds".
func repeated(sentences, shift int) []*standoff.Document {
	const sentence = "TNF-α binds it well. "
	length := len([]rune(sentence))
	d := &standoff.Document{Text: strings.Repeat(sentence, sentences)}
	for at := length * (sentences - 1); at >= 0; at -= length {
		theme := &standoff.Span{Type: "Protein", Start: at, End: at + 5, Given: true}
		trigger := &standoff.Span{Type: "Binding", Start: at + 6 + shift, End: at + 11 + shift, Trigger: true}
		d.Spans = append(d.Spans, theme, trigger)
		d.Events = append(d.Events, &standoff.Event{Trigger: trigger, Arguments: []standoff.Argument{{Role: "Theme", Entity: theme}}})
	}
	return []*standoff.Document{d}
}

func TestLongDocumentsAreMatchedByPlace(t *testing.T) {
	for shift, want := range map[int][2]int{0: {50, 50}, 3: {50, 50}, 4: {50, 0}, 6: {0, 0}} {
		r := score.Compare(repeated(50, 0), repeated(50, shift), nil)
		if got := [2]int{r.TriggerTokens.Total().Right, r.Events.Events.Total().Right}; got != want {
			t.Errorf("shifted by %d, %v tokens and events are right; want %v", shift, got, want)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, sentences := range []int{100, 1000} {
		b.Run(fmt.Sprint(sentences), func(b *testing.B) {
			documents := repeated(sentences, 0)
			for b.Loop() {
				score.Compare(documents, documents, nil)
			}
		})
	}
}
