package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/sink/diff"
)

func TestCountingTellsOfEachArticle(t *testing.T) {
	const lines = `{"kind":"article","pmid":"1","status":"current"}` + "\n" + `{"kind":"article","pmid":"2","status":"current"}`
	var counts []int
	counted := diff.Lines("a", strings.NewReader(lines)).Counting(func(articles int) { counts = append(counts, articles) })
	report, err := diff.Compare(t.Context(), diff.Config{}, counted, diff.Lines("b", strings.NewReader(lines)))
	if err != nil || report.Articles.Compared != 2 || !slices.Equal(counts, []int{1, 2}) {
		t.Errorf("got %+v and %v, after the counts %v", report, err, counts)
	}
}
