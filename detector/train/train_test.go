package train

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/detector/train/score"
	"github.com/bioevents/bioevents/internal/standoff"
)

func trainFile(t *testing.T, config Config) []byte {
	t.Helper()
	m, err := Train(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	file, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestLearnsWholeEventsAndBorrowedTypes(t *testing.T) {
	m, err := model.Decode(trainFile(t, toyConfig()))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"triggers", "candidates, not quantised", "entities", "events", "events, entities given", "negation"} {
		at := slices.IndexFunc(m.Scores, func(s model.Score) bool { return s.Split == "test" && s.Measure == name })
		if at < 0 || m.Scores[at].F1 < 90 {
			t.Errorf("the test score for %s is missing or under 90: %v", name, m.Scores)
		}
	}
	report, err := measure(t.Context(), m, m.Schemes[0], toyDocuments(5, 8, "Acetylation"), false)
	if err != nil {
		t.Fatal(err)
	}
	if f1 := report.Events.Events["Acetylation"].F1(); f1 < 90 {
		t.Errorf("F1 on the borrowed type is %.1f", f1)
	}
}

func TestAResumedRunGivesTheSameModel(t *testing.T) {
	config := toyConfig()
	config.Epochs, config.ExtraEpochs = 3, 2
	config.Teaching = Teaching{Teachers: 1, Hidden: 8, Layers: 1, Epochs: 2, Read: 4, Labelled: 6, Share: 0.5}
	for _, document := range toyDocuments(6, 8, "Phosphorylation") {
		config.Texts = append(config.Texts, document.Text)
	}
	want := trainFile(t, config)

	config.Checkpoints = t.TempDir()
	for _, stop := range []int{3, 5} {
		ctx, cancel := context.WithCancel(t.Context())
		config.Progress = func(epoch, _, _ int) {
			if epoch == stop {
				cancel()
			}
		}
		if _, err := Train(ctx, config); !errors.Is(err, context.Canceled) {
			t.Fatalf("stopping in epoch %d gave %v", stop, err)
		}
	}
	config.Progress = func(epoch, _, _ int) {
		if epoch != 5 {
			t.Errorf("epoch %d was run again", epoch)
		}
	}
	if !bytes.Equal(trainFile(t, config), want) {
		t.Error("the resumed run gave another model")
	}
	config.Seed++
	if _, err := Train(t.Context(), config); err == nil || !strings.Contains(err.Error(), "other settings or data") {
		t.Errorf("resuming with another seed gave %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"hidden must be at least 1":  func(c *Config) { c.Hidden = 0 },
		"dropout must be":            func(c *Config) { c.Dropout = 1 },
		"no word vectors":            func(c *Config) { c.Vectors = nil },
		"lender has no events":       func(c *Config) { c.Corpora[1].Train = []*standoff.Document{{Text: "Nothing."}} },
		"two corpora are named toy":  func(c *Config) { c.Corpora[1].Name = "toy" },
		"toy has no devel documents": func(c *Config) { c.Corpora[0].Devel = nil },
		"no corpus has it":           func(c *Config) { c.Borrow["Sumoylation"] = "Phosphorylation" },
		"no event type of toy":       func(c *Config) { c.Borrow["Acetylation"] = "Growth" },
		"of toy devel is to be scored": func(c *Config) {
			c.Corpora[1].Train = append(c.Corpora[1].Train, c.Corpora[0].Devel[0])
		},
		"PMID-1234567 of toy test is to be scored, but would be learned as 1234567 of lender train": func(c *Config) {
			c.Corpora[0].Test[0].Name, c.Corpora[1].Train[0].Name = "PMID-1234567", "1234567"
		},
	} {
		config := toyConfig()
		change(&config)
		if _, err := Train(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// One epoch of the corpus is too little, so the model owes its score to the teachers.
func TestTeachersTeachWholeEvents(t *testing.T) {
	config := toyConfig()
	config.Corpora, config.Borrow = config.Corpora[:1], nil
	config.Corpora[0].LearnDevel, config.Epochs = false, 1
	f1 := func() float64 {
		m, err := Train(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		return m.Scores[slices.IndexFunc(m.Scores, func(s model.Score) bool { return s.Split == "test" && s.Measure == "events" })].F1
	}
	alone := f1()
	for _, document := range toyDocuments(6, 300, "Phosphorylation") {
		config.Texts = append(config.Texts, document.Text)
	}
	config.Teaching = Teaching{Teachers: 2, Hidden: 16, Layers: 2, Epochs: 10, Dropout: 0.1, Read: 30, Labelled: 280, Share: 1}
	if taught := f1(); taught < 85 || taught < alone+20 {
		t.Errorf("one epoch gives an event F1 of %.1f alone, and %.1f with teachers", alone, taught)
	}
}

func TestTeachersLearnTheDevelSplitOnlyInTheExtraEpochs(t *testing.T) {
	config := toyConfig()
	config.Corpora, config.Borrow, config.ExtraEpochs = config.Corpora[:1], nil, 12
	config.Teaching = Teaching{Teachers: 1, Hidden: 16, Layers: 1, Epochs: 8}
	// Only the devel split says that this word is a trigger.
	devel := config.Corpora[0].Devel
	for _, d := range devel {
		w := toyWriter{rand.New(rand.NewPCG(1, 1)), d}
		for range 3 {
			w.say("The mice were")
			w.event(w.mark("Binding", true, "caged"))
			w.say(".\n")
		}
	}
	teachers, err := trainTeachers(t.Context(), &config)
	if err != nil {
		t.Fatal(err)
	}
	f1 := func() float64 {
		found, err := teachers.find(0, devel)
		if err != nil {
			t.Fatal(err)
		}
		return score.Triggers(devel, found)["Binding"].F1()
	}
	before := f1()
	n, err := newNetwork(&config, shape{}, nil)
	if err == nil {
		err = teachers.learnDevel(t.Context(), &config, n.examples)
	}
	if after := f1(); err != nil || before > 70 || after < 95 {
		t.Errorf("F1 on the devel split went from %.1f to %.1f, %v", before, after, err)
	}
}

func TestThePapersSystemsLearn(t *testing.T) {
	config := toyConfig()
	for _, system := range Systems() {
		counts, err := system.Score(t.Context(), config)
		if f1 := counts.Total().F1(); err != nil || f1 < 90 {
			t.Errorf("%s: F1 %.1f, %v", system.Name, f1, err)
		}
	}
}
