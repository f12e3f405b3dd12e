package train

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/internal/standoff"
)

func bertConfig(texts int, weight float64) Config {
	config := toyConfig()
	config.Corpora[0].LearnDevel, config.Epochs = false, 1
	config.Teaching = Teaching{Teachers: 1, Hidden: 8, Layers: 1, Epochs: 1, Labelled: 1, Share: 1}
	labelled := toyDocuments(6, texts, "Phosphorylation")
	config.Texts = []string{labelled[0].Text + "\n\n"}
	config.BERT = &BERT{Labelled: map[string][]*standoff.Document{"toy": labelled}, Learned: config.Corpora[0].Train, Weight: weight}
	return config
}

// BERT disagrees with the corpus and the other teacher, so the model's answer shows whom it followed.
func TestBERTTeachesByItsWeight(t *testing.T) {
	disagree := func(documents []*standoff.Document) []*standoff.Document {
		for _, d := range documents {
			d.Spans, d.Events = slices.DeleteFunc(d.Spans, func(s *standoff.Span) bool { return s.Type == "Regulation" }), nil
		}
		return documents
	}
	f1 := func(weight float64) float64 {
		config := bertConfig(120, weight)
		config.Corpora, config.Borrow = config.Corpora[:1], nil
		config.Teaching.Epochs, config.Teaching.Hidden = 5, 16
		disagree(config.BERT.Labelled["toy"])
		m, err := Train(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Contains(m.Settings, []byte(`"bert_weight"`)) || !bytes.Contains(m.Settings, []byte(`"teachers":1`)) {
			t.Errorf("the model records the settings %s", m.Settings)
		}
		m.Schemes[0].Tuning = untuned
		report, err := measure(t.Context(), m, m.Schemes[0], disagree(toyDocuments(7, 8, "Phosphorylation")), false)
		if err != nil {
			t.Fatal(err)
		}
		return report.Triggers.Total().F1()
	}
	if light, heavy := f1(0.1), f1(9); heavy < 85 || heavy < light+10 {
		t.Errorf("trigger F1 on BERT's terms is %.1f with a light BERT, and %.1f with a heavy one", light, heavy)
	}
}

func TestBERTsShareOfTagsAndTypes(t *testing.T) {
	config := bertConfig(4, 1)
	teachers, err := trainTeachers(t.Context(), &config)
	if err != nil {
		t.Fatal(err)
	}
	// A share of 0 adds BERT's spans but leaves the probabilities.
	choices := func(share float64) *lessons {
		examples, bert := config.BERT.sentences(slices.Clone(config.Texts), 1)
		if len(examples) != len(bert.mentions) || bert.share != 0.5 {
			t.Fatalf("BERT has a share of %v in %d of %d sentences", bert.share, len(bert.mentions), len(examples))
		}
		bert.share = share
		if err := teachers.annotate(examples, teachers[0].served(), bert); err != nil {
			t.Fatal(err)
		}
		for _, e := range examples {
			if a := e.annotations[0]; share > 0.5 {
				a.mentions, a.taught = bert.cast(e, a).mentions, false
			}
		}
		return teachers[0].addLessons(teachers[0].encode(newPass(nil, nil), examples))
	}
	alone, mixed, hard := choices(0), choices(0.25), choices(1)
	for i, c := range mixed.heads["toy"].tags {
		for k, got := range c.Soft {
			want := 0.75 * float64(alone.heads["toy"].tags[i].Soft[k])
			if k == hard.heads["toy"].tags[i].Right {
				want += 0.25 * 255
			}
			if math.Abs(float64(got)-want) > 1 {
				t.Fatalf("option %d of tag %d has %d, want %.0f", k, i, got, want)
			}
		}
	}
	for i, c := range mixed.answers {
		if !bytes.Equal(c.Soft, alone.answers[i].Soft) {
			t.Fatalf("BERT changed answer %d, on arguments", i)
		}
	}
}

func TestBERTAddsSpansButLeavesBorrowedTypes(t *testing.T) {
	config := toyConfig()
	n, err := newNetwork(&config, shape{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	at := func(token int, name string) mention { return mention{token, token, model.Trigger, name} }
	e := &example{}
	for share, disputed := range map[float64]string{0.2: "Binding", 0.8: "Regulation"} {
		taught := &annotation{head: n.heads[0], mentions: []mention{at(0, "Acetylation"), at(1, "Binding"), at(2, "Binding")}}
		bert := votes{share: share, mentions: map[*example]map[string][]mention{e: {"toy": {at(0, "Binding"), at(1, "Regulation"), at(3, "Binding")}}}}
		if got := bert.cast(e, taught).mentions; !slices.Equal(got, []mention{at(0, "Acetylation"), at(1, "Regulation"), at(3, "Binding")}) {
			t.Errorf("the vote is %v", got)
		}
		slices.SortFunc(taught.mentions, func(a, b mention) int { return a.First - b.First })
		if !slices.Equal(taught.mentions, []mention{at(0, "Acetylation"), at(1, disputed), at(2, "Binding"), at(3, "Binding")}) {
			t.Errorf("at a share of %v, the teachers are asked about %v", share, taught.mentions)
		}
	}
}

func TestOtherLabelsDoNotResumeACheckpoint(t *testing.T) {
	config := bertConfig(4, 1)
	config.Checkpoints = t.TempDir()
	if !bytes.Equal(trainFile(t, config), trainFile(t, config)) {
		t.Error("the resumed run gave another model")
	}
	labelled := config.BERT.Labelled["toy"][0]
	labelled.Spans, labelled.Events = labelled.Spans[1:], nil
	if _, err := Train(t.Context(), config); err == nil || !strings.Contains(err.Error(), "other settings or data") {
		t.Errorf("resuming with other labels gave %v", err)
	}
}

func TestBERTRefusals(t *testing.T) {
	for want, change := range map[string]func(*Config, *standoff.Document){
		"need teachers too":          func(c *Config, _ *standoff.Document) { c.Teaching, c.Texts = Teaching{}, nil },
		"weight must be":             func(c *Config, _ *standoff.Document) { c.BERT.Weight = 0 },
		"lender, which is no scheme": func(c *Config, _ *standoff.Document) { c.BERT.Labelled["lender"] = nil },
		"have the type Protein":      func(_ *Config, d *standoff.Document) { d.Spans[0].Type = "Protein" },
		"in no train split":          func(c *Config, _ *standoff.Document) { c.BERT.Learned = c.Corpora[0].Devel },
		"of toy devel is to be scored": func(c *Config, d *standoff.Document) {
			d.Text = strings.TrimSpace(c.Corpora[0].Devel[0].Text)
		},
		"1234567 of toy test is to be scored": func(c *Config, d *standoff.Document) {
			c.Corpora[0].Test[0].Name, d.Name = "1234567", "PMID-1234567"
		},
	} {
		config := bertConfig(1, 1)
		change(&config, config.BERT.Labelled["toy"][0])
		if _, err := Train(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
