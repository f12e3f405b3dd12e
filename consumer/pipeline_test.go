package consumer

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/bioevents/bioevents/internal/kafka"
)

func TestTheLingerCountsFromTheBatchBefore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &pipeline{config: Config{BatchTokens: 1000, Linger: 10 * time.Second}}
		chunks, batches := make(chan kafka.Chunk), make(chan *batch)
		defer close(chunks)
		go func() { _ = p.gather(t.Context(), chunks, batches) }()
		for _, c := range []struct {
			lull, wait time.Duration
			records    int
		}{{time.Minute, 0, 1}, {3 * time.Second, 7 * time.Second, 2}, {0, 10 * time.Second, 3}, {time.Minute, 0, 1}} {
			time.Sleep(c.lull)
			start := time.Now()
			for range c.records {
				chunks <- kafka.Chunk{Records: make([]kafka.Record, 1), Next: 1}
			}
			if b := <-batches; time.Since(start) != c.wait || len(b.records) != c.records {
				t.Errorf("after a lull of %v, a batch of %d waited %v", c.lull, len(b.records), time.Since(start))
			}
		}
	})
}
