package crf

import (
	"slices"
	"testing"

	"github.com/bioevents/bioevents/detector/text"
	"github.com/bioevents/bioevents/detector/train/vectors"
	"github.com/bioevents/bioevents/internal/fixture"
)

// realSentences returns the sentences of a shard of abstracts.
func realSentences(t testing.TB) (sentences [][]text.Token) {
	t.Helper()
	err := vectors.EachText(t.Context(), fixture.Path(t, "text/abstracts-00.jsonl.gz"), func(source string) {
		sentences = append(sentences, sentencesOf(source)...)
	})
	if err != nil {
		t.Fatal(err)
	}
	return sentences
}

func TestBeamCostsFewSpans(t *testing.T) {
	m := shippedModel(t)
	pruned, exact := m.NewTagger(), m.NewTagger()
	exact.lattice.beam = 0
	var all, differing int
	for _, sentence := range realSentences(t)[:3000] {
		got := pruned.Tag(sentence)
		for _, want := range exact.Tag(sentence) {
			all++
			if !slices.ContainsFunc(got, func(s Span) bool { s.Confidence = want.Confidence; return s == want }) {
				differing++
			}
		}
	}
	t.Logf("the beam loses or changes %d of %d spans", differing, all)
	if 50*differing > all {
		t.Error("that is over 2%")
	}
}

// BenchmarkTag starts each pass with a new tagger, so that learning the words is counted.
func BenchmarkTag(b *testing.B) {
	m, sentences, tokens := shippedModel(b), realSentences(b), 0
	for b.Loop() {
		tagger := m.NewTagger()
		for _, sentence := range sentences {
			tagger.Tag(sentence)
			tokens += len(sentence)
		}
	}
	b.ReportMetric(float64(tokens)/b.Elapsed().Seconds(), "tokens/s")
}

func BenchmarkDecode(b *testing.B) {
	for b.Loop() {
		if _, err := Decode(shipped); err != nil {
			b.Fatal(err)
		}
	}
}
