package facta

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/detector/crf"
	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/internal/standoff"
)

// toyConfig has documents in which only the context tells whether "expression" is a trigger.
func toyConfig(system System) Config {
	var documents []*standoff.Document
	for i := range 24 {
		gene := fmt.Sprintf("G%c%d", 'A'+i, i)
		documents = append(documents,
			annotated("The expression of "+gene+" was high. A facial expression was noted.", "Gene_expression", "expression", gene),
			annotated("In cells, "+gene+" binds to DNA.", "Binding", "binds", gene))
	}
	return Config{
		Settings: Settings{System: system, Seed: 1, Penalty: 1, Iterations: 50, MinCount: 1},
		Corpus:   "toy", Licence: "CC0", Train: documents[8:], Devel: documents[:8],
	}
}

func TestEachSystemLearnsAndRepeats(t *testing.T) {
	for system, tags := range map[System]int{TriggersOnly: 5, Joint: 7, JointFiller: 8} {
		m, scores, err := Train(t.Context(), toyConfig(system))
		if err != nil {
			t.Fatal(err)
		}
		if m.Tags.Count() != tags || scores.Triggers.Total().F1() != 100 || system != TriggersOnly && scores.Entities.Total().F1() != 100 {
			t.Errorf("%s: %d tags, and the scores %+v", system, m.Tags.Count(), scores)
		}
		if m.Corpus.Documents != 40 || m.Corpus.Licence != "CC0" || m.Scores[0].F1 != 100 || !strings.Contains(string(m.Settings), string(system)) {
			t.Errorf("%s: the model records %+v, %v and %s", system, m.Corpus, m.Scores, m.Settings)
		}
		if again, _, err := Train(t.Context(), toyConfig(system)); err != nil || again.ID != m.ID {
			t.Errorf("%s: a second run differs, or: %v", system, err)
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Train(ctx, toyConfig(Joint)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for want, alter := range map[string]func(*Config){
		"system must be":     func(c *Config) { c.System = "" },
		"penalty must be":    func(c *Config) { c.Penalty = math.NaN() },
		"iterations must be": func(c *Config) { c.Iterations = 0 },
		"count must be":      func(c *Config) { c.MinCount = 0 },
		"no events":          func(c *Config) { c.Train = nil },
		"remove one of them": func(c *Config) { c.Devel = c.Train[:1] },
		"at most 128": func(c *Config) {
			for i := range 64 {
				c.Train = append(c.Train, annotated("It rose.", strconv.Itoa(i), "rose"))
			}
		},
	} {
		c := toyConfig(Joint)
		alter(&c)
		if _, _, err := Train(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestShippedModelHasTheScoresThatItRecords(t *testing.T) {
	devel, readErr := standoff.ReadFolder(fixture.Path(t, "corpora/bionlp09/devel"))
	m, err := crf.Shipped()
	if err = errors.Join(readErr, err); err != nil {
		t.Fatal(err)
	}
	s := Score(m, devel)
	if got := s.summary("bionlp09"); !slices.Equal(got, m.Scores) {
		t.Errorf("got %v, want %v", got, m.Scores)
	}
	if s.BestSequence.Total().F1() < 53 || s.Triggers.Total().F1() < 56 || s.CalibrationError > 0.055 {
		t.Errorf("the scores %v, or the calibration error %.3f, are worse than the docs say", m.Scores, s.CalibrationError)
	}
}
