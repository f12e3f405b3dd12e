package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/detector/train/graph"
	"github.com/bioevents/bioevents/detector/train/score"
	"github.com/bioevents/bioevents/internal/standoff"
)

// BERT is a teacher that ran elsewhere, as bert/teacher.py does. It marks triggers and entities only.
type BERT struct {
	// Labelled has, by scheme, the texts with the spans that it found.
	Labelled map[string][]*standoff.Document
	// Learned has the documents that it was fine-tuned on.
	Learned []*standoff.Document
	// Weight is how many of the other teachers it counts for.
	Weight float64
}

// ReadBERT reads a folder of standoff: schemes/NAME for each scheme, and learned.
func ReadBERT(folder string, weight float64) (*BERT, error) {
	schemes, err := os.ReadDir(filepath.Join(folder, "schemes"))
	if err != nil {
		return nil, fmt.Errorf("%s is not a folder that teacher.py's label command wrote: %w", folder, err)
	}
	b := &BERT{Labelled: map[string][]*standoff.Document{}, Weight: weight}
	for _, scheme := range schemes {
		if strings.HasPrefix(scheme.Name(), ".") {
			continue
		}
		if b.Labelled[scheme.Name()], err = standoff.ReadFolder(filepath.Join(folder, "schemes", scheme.Name())); err != nil {
			return nil, err
		}
	}
	b.Learned, err = standoff.ReadFolder(filepath.Join(folder, "learned"))
	return b, err
}

func (b *BERT) validate(c *Config) error {
	switch {
	case c.Teaching.Teachers == 0:
		return errors.New("BERT's labels need teachers too, to answer for the arguments")
	case !(b.Weight > 0) || math.IsInf(b.Weight, 0):
		return errors.New("BERT's weight must be a number above 0")
	case len(b.Labelled) == 0:
		return errors.New("BERT has labelled nothing")
	}
	labelled := score.Learned{}
	for name, documents := range b.Labelled {
		at := slices.IndexFunc(c.Corpora, func(corpus Corpus) bool { return corpus.Served && corpus.Name == name })
		if at < 0 {
			return fmt.Errorf("BERT's labels are for %s, which is no scheme of the model: give the corpus one name in both commands", name)
		}
		known := typesOf(c.Corpora[at].Train)
		for kind := range typesOf(documents) {
			if !known[kind] {
				return fmt.Errorf("BERT's labels for %s have the type %s, which its train split lacks", name, kind.name)
			}
		}
		labelled.Add("BERT's labels", respaced(documents))
	}
	var err error
	training := map[string]bool{}
	for _, corpus := range c.Corpora {
		err = errors.Join(err, labelled.Refuse(corpus.Name+" devel", respaced(corpus.Devel)), labelled.Refuse(corpus.Name+" test", respaced(corpus.Test)))
		for _, d := range corpus.Train {
			training[d.Text] = true
		}
	}
	// So it has learned nothing that is scored, and the model names every corpus whose licence binds it.
	for _, d := range b.Learned {
		if !training[d.Text] {
			return fmt.Errorf("BERT learned %s, which is in no train split here: give both commands the same corpora, with a devel folder for each scheme", d.Name)
		}
	}
	return err
}

// typesOf returns the types of the documents' spans, and whether each is a trigger's.
func typesOf(documents []*standoff.Document) map[spanType]bool {
	types := map[spanType]bool{}
	for _, d := range documents {
		for _, s := range d.Spans {
			types[spanType{s.Type, s.Trigger}] = true
		}
	}
	return types
}

type spanType struct {
	name    string
	trigger bool
}

// wordsOf is the same for copies of an article whose fields were joined in other ways.
func wordsOf(text string) string { return strings.Join(strings.Fields(text), " ") }

func respaced(documents []*standoff.Document) (copies []*standoff.Document) {
	for _, d := range documents {
		copies = append(copies, &standoff.Document{Name: d.Name, Text: wordsOf(d.Text)})
	}
	return copies
}

// votes is BERT's part in the labels. The zero value has none.
type votes struct {
	// mentions has what it found in each sentence that it read, by scheme.
	mentions map[*example]map[string][]mention
	// share is its part of the mean.
	share float64
	hash  uint64
}

// sentences returns those of BERT's texts and of the others, each text once, and BERT's votes on its own.
func (b *BERT) sentences(others []string, teachers int) ([]*example, votes) {
	if b == nil {
		return sentencesOf(others), votes{}
	}
	v := votes{mentions: map[*example]map[string][]mention{}, share: b.Weight / (b.Weight + float64(teachers))}
	var all []*example
	byText, read, hash := map[string][]*example{}, map[string]bool{}, xxh3.New()
	for _, scheme := range slices.Sorted(maps.Keys(b.Labelled)) {
		for _, d := range b.Labelled[scheme] {
			for i, marked := range examplesOf(d) {
				if i == len(byText[d.Text]) {
					e := &example{tokens: marked.tokens}
					all, byText[d.Text], v.mentions[e] = append(all, e), append(byText[d.Text], e), map[string][]mention{}
				}
				v.mentions[byText[d.Text][i]][scheme] = marked.annotations[0].mentions
				_, _ = fmt.Fprint(hash, v.share, scheme, marked.annotations[0].mentions)
			}
			read[wordsOf(d.Text)] = true
		}
	}
	hashTokens(hash, all)
	v.hash = hash.Sum64()
	return append(all, sentencesOf(slices.DeleteFunc(others, func(t string) bool { return read[wordsOf(t)] }))...), v
}

// cast returns BERT's annotation of a sentence, or nil if it has none. The teachers' annotation gains the spans that
// only BERT found, so that they are asked about those too. Where spans overlap, the greater share decides.
func (v votes) cast(e *example, taught *annotation) *annotation {
	h := taught.head
	found, voted := v.mentions[e][h.Name]
	if !voted {
		return nil
	}
	// BERT knows only the scheme's own corpus, so the teachers speak for it on borrowed types.
	borrowed := slices.DeleteFunc(slices.Clone(taught.mentions), func(m mention) bool {
		return m.Kind != model.Trigger || h.grammar[m.Type].Like == ""
	})
	found = slices.DeleteFunc(slices.Clone(found), func(m mention) bool { return h.class(found, m) < 0 })
	vote := &annotation{head: h, mentions: overlay(borrowed, found)}
	if v.share > 0.5 {
		taught.mentions = overlay(vote.mentions, taught.mentions)
	} else {
		taught.mentions = overlay(taught.mentions, vote.mentions)
	}
	return vote
}

// overlay returns the mentions of top, and those of bottom that overlap none of them.
func overlay(top, bottom []mention) []mention {
	return slices.Concat(top, slices.DeleteFunc(slices.Clone(bottom), func(m mention) bool { return slices.ContainsFunc(top, m.overlaps) }))
}

// count mixes a vote into the teachers' answers on tags and types, which begin their soft labels.
func (v votes) count(b *batch, sentence int, taught, vote *annotation) {
	h, rest := taught.head, taught.soft
	mix := func(count, right int) {
		if right >= 0 {
			for i, share := range rest[:count] {
				rest[i] = uint8(math.Round((1 - v.share) * float64(share)))
			}
			rest[right] = uint8(min(float64(rest[right])+math.Round(v.share*graph.Certain), graph.Certain))
		}
		rest = rest[count:]
	}
	l := lesson{head: h}
	l.addTags(b, sentence, vote)
	for _, c := range l.tags {
		mix(c.Count, c.Right)
	}
	for _, m := range places(taught.mentions) {
		right := -1
		if at := slices.IndexFunc(vote.mentions, m.samePlace); at >= 0 {
			right = h.class(vote.mentions, vote.mentions[at])
		}
		mix(len(h.classes[m.Kind]), right)
	}
}

// record adds BERT's weight to the settings that a model records. It is not in Settings, which checkpoints hash whole.
func (b *BERT) record(m *model.Model, settings Settings) (err error) {
	m.Settings, err = json.Marshal(struct {
		Settings
		Weight float64 `json:"bert_weight"`
	}{settings, b.Weight})
	return err
}
