package alert

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/detector/ground"
	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/internal/streamtest"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
)

// BenchmarkUpdate times one of NLM's largest update files, from the topic of events until every alert has reached
// the alerts topic and a webhook. Every record is a new article, which is the worst case. The CPU time includes
// the embedded broker's and the receiver's.
func BenchmarkUpdate(b *testing.B) {
	lexicon, err := ground.Open(fixture.Path(b, "lexicon/hgnc.tsv.gz"))
	if err != nil {
		b.Fatal(err)
	}
	d, err := detector.New(detector.Config{Lexicon: lexicon})
	if err != nil {
		b.Fatal(err)
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer receiver.Close()

	for _, size := range []struct{ records, queries int }{{3_000, 1_000}, {30_000, 1_000}} {
		b.Run(fmt.Sprintf("records=%d/queries=%d", size.records, size.queries), func(b *testing.B) {
			articles := streamtest.Abstracts(b, size.records)
			var cpu time.Duration
			for b.Loop() {
				b.StopTimer()
				s := newStream(b, "")
				s.Context = b.Context() // A slow machine may take longer than a test is given.
				for batch := range slices.Chunk(articles, 1000) {
					results, err := d.Detect(s.Context, batch)
					s.Check(err)
					if s.alerts == nil {
						write(b, s.path, drawQueries(results, size.queries, receiver.URL))
						s.open()
					}
					s.publish(results...)
				}
				b.StartTimer()
				cpu -= cpuTime()
				for s.follow(); s.lag() > 0 || s.owed(topicDestination)+s.owed("webhook:hook") > 0; {
					time.Sleep(200 * time.Millisecond)
				}
				cpu += cpuTime()
				b.ReportMetric(s.metric("alerts_total", string(schemas.AlertMatch)), "alerts")
				s.stop()
			}
			b.ReportMetric(cpu.Seconds()/float64(b.N), "CPU-s/op")
		})
	}
}

// drawQueries returns an alerts file. Each query is about an event that some article has, so common genes come up often.
func drawQueries(results []schemas.Result, count int, url string) string {
	random := rand.New(rand.NewPCG(2, 2))
	var file strings.Builder
	fmt.Fprintf(&file, "webhooks: {hook: {url: '%s', secret_file: secret}}\nqueries:\n", url)
	for n := 0; n < count; {
		events := results[random.IntN(len(results))].Events
		if len(events) == 0 {
			continue
		}
		event := events[random.IntN(len(events))]
		if len(event.Arguments) == 0 || event.Arguments[0].Entity == nil || event.Arguments[0].Entity.Name == "" {
			continue
		}
		gene, kind := event.Arguments[0].Entity, query.Term("type", event.Type)
		text := []string{
			query.Term("", gene.Text) + " " + kind,
			"event(" + kind + " " + query.Term("theme", gene.Name) + ")",
			query.Term("gene", gene.Name) + ` (inhibit* OR "signaling pathway") NOT mice`,
			"event(" + query.Term("gene", gene.Text) + " speculated:false confidence:0.8)",
		}[n%4]
		fmt.Fprintf(&file, "  q%d: {query: %q, webhooks: hook}\n", n, text)
		n++
	}
	return file.String()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
