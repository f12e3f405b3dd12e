package consumer_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/internal/streamtest"
)

// BenchmarkLatency times one article at a time, each after a lull, from its producer to a reader of the output, with a detector that
// costs nothing. So it measures what Kafka and the worker add to the detector's own time.
func BenchmarkLatency(b *testing.B) {
	s := newStream(b, streamtest.Open(b), 12)
	s.config.Linger = 2 * time.Millisecond
	s.start(nil)
	output, err := s.Client.Extent(s.Context, s.output.Name)
	s.Check(err)
	output.Until = nil
	arrived := make(chan struct{}, 1)
	s.Go(func(ctx context.Context) error {
		return s.Client.Fetch(ctx, output, func(kafka.Chunk) error {
			arrived <- struct{}{}
			return nil
		})
	})
	pass := func() time.Duration {
		start := time.Now()
		s.Check(s.Client.Produce(s.Context, s.input, []kafka.Message{{Key: []byte("1"), Value: []byte(`{"title":"a b c"}`)}}))
		<-arrived
		return time.Since(start)
	}
	pass() // This one waits for the group to form.
	var times []time.Duration
	for b.Loop() {
		time.Sleep(2 * s.config.Linger)
		times = append(times, pass())
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}
