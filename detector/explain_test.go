package detector_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/detector/crf"
	"github.com/bioevents/bioevents/schemas"
)

func TestExplainAddsAttentionToTheSameResult(t *testing.T) {
	tagger, err := crf.Shipped()
	if err != nil {
		t.Fatal(err)
	}
	article := schemas.Article{
		PMID: "1", Title: "𝛽-catenin binds TCF4",
		Abstract: "RESULTS: U0126 blocked ERK2 phosphorylation in p53± mice. VEGF induces angiogenesis.",
	}
	fields := map[schemas.Field][]rune{schemas.FieldTitle: []rune(article.Title), schemas.FieldAbstract: []rune(article.Abstract)}
	for sentences, config := range map[int]detector.Config{3: {Threads: 1}, 0: {Threads: 1, CRF: tagger}} {
		d, err := detector.New(config)
		if err != nil {
			t.Fatal(err)
		}
		got, attention, err := d.Explain(t.Context(), article)
		if err != nil {
			t.Fatal(err)
		}
		want, err := d.Detect(t.Context(), []schemas.Article{article})
		if err != nil || len(got.Events) == 0 || !reflect.DeepEqual(got, want[0]) {
			t.Errorf("Explain gives %+v; Detect gives %+v, %v", got, want, err)
		}
		if len(attention) != sentences {
			t.Errorf("%d sentences have attention, want %d", len(attention), sentences)
		}
		for _, a := range attention {
			total, end := 0.0, 0
			for i, token := range a.Tokens {
				if token.Start < end || string(fields[a.Field][token.Start:token.End]) != token.Text {
					t.Errorf("%+v is out of place in the %s", token, a.Field)
				}
				total, end = total+float64(a.Weights[i]), token.End
			}
			if math.Abs(total-1) > 1e-5 {
				t.Errorf("the weights of %v sum to %v", a.Tokens, total)
			}
		}
	}
}
