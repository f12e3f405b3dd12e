package deploy

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/bioevents/bioevents/internal/streamtest"
)

// testPythonConsumer runs the text of the docs. The topic events holds a worker's results for PMIDs 1 to 4.
func testPythonConsumer(t *testing.T, broker string) {
	_, code, _ := strings.Cut(read(t, "../docs/python.md"), "```python\n")
	code, _, _ = strings.Cut(code, "```")
	if lines := strings.Count(code, "\n"); lines >= 30 {
		t.Errorf("the consumer has %d lines", lines)
	}
	script := filepath.Join(t.TempDir(), "consumer.py")
	write(t, script, code)
	cluster := streamtest.Connect(t, []string{broker}, "", stackPatience)

	// consume gives each printed result as its PMID, its status and the types of its events.
	consume := func(topic string, done func(results []string) bool) (results []string) {
		process := streamtest.Start(t, "python3", script, broker, topic)
		defer process.Kill()
		watch(t, cluster, map[string]*streamtest.Process{"python": process})("the results of "+topic, func() bool {
			results = nil
			for line := range strings.Lines(process.Log.String()) {
				var article struct {
					PMID, Status string
					Events       []struct{ Type string }
				}
				if json.Unmarshal([]byte(line), &article) == nil {
					results = append(results, fmt.Sprint(article.PMID, " ", article.Status, " ", article.Events))
				}
			}
			return done(results)
		})
		return results
	}
	results := consume("events", func(results []string) bool { return len(results) >= 4 })
	if !slices.Contains(results, "1 current [{Negative_regulation} {Phosphorylation}]") {
		t.Errorf("a worker's output gave %q", results)
	}

	record := func(pmid string, offset int, fields string) *kgo.Record {
		value := fmt.Appendf(nil, `{"pmid":%q,"scheme":"mlee","model":"m",%s}`, pmid, fields)
		return &kgo.Record{Value: value, Headers: []kgo.RecordHeader{
			{Key: "input_partition", Value: []byte("0")},
			{Key: "input_offset", Value: []byte(strconv.Itoa(offset))},
			{Key: "input_timestamp", Value: []byte("1000")},
		}}
	}
	event := func(pmid string, offset int, eventType string) *kgo.Record {
		return record(pmid, offset, fmt.Sprintf(`"kind":"event","id":"e","type":%q`, eventType))
	}
	const (
		listing = `"kind":"article","status":"current","events":["e"]`
		empty   = `"kind":"article","status":"current","events":[]`
	)
	topic := cluster.Topic(1).Name
	cluster.Peer().Write(topic,
		record("begun-before", 1, listing),
		event("killed", 2, "Orphan"), record("killed", 3, empty),
		event("late", 9, "Old"), event("late", 10, "New"), record("late", 10, listing), record("late", 9, listing),
		event("twice", 11, "First"), event("twice", 11, "Second"), record("twice", 11, listing), record("twice", 11, listing),
		record("twice", 11, listing),
		record("deleted", 13, `"kind":"article","status":"deleted","events":[]`), record("deleted", 12, empty),
		record("revised", 14, empty+`,"revision":8`), event("revised", 15, "Old"), record("revised", 15, listing+`,"revision":7`),
		event("revised", 16, "Unnumbered"), record("revised", 16, listing),
		record("last", 17, empty),
	)
	want := []string{
		"killed current []", "late current [{New}]", "twice current [{Second}]", "twice current [{First}]", "deleted deleted []",
		"revised current []", "revised current [{Unnumbered}]", "last current []",
	}
	got := consume(topic, func(results []string) bool { return slices.Contains(results, want[len(want)-1]) })
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
