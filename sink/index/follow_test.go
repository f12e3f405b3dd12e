package index

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/internal/streamtest"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query/querytest"
)

// messages returns what a worker writes for the input record at an offset.
func messages(result schemas.Result, offset int) (records []*kgo.Record) {
	for i := range result.Events {
		records = append(records, &kgo.Record{Value: result.Events[i].AppendJSON(nil)})
	}
	records = append(records, &kgo.Record{Value: result.Summary.AppendJSON(nil)})
	for _, record := range records {
		record.Key = []byte(result.Summary.PMID)
		record.Headers = []kgo.RecordHeader{{Key: schemas.HeaderInputOffset, Value: []byte(strconv.Itoa(offset))}}
	}
	return records
}

func withEvents(pmid string, ids ...string) schemas.Result {
	result := article(pmid, "")
	result.Summary.Events = ids
	for _, id := range ids {
		result.Events = append(result.Events, schemas.Event{PMID: pmid, Structure: schemas.Structure{ID: id, Type: "Binding"}})
	}
	return result
}

func follow(c *streamtest.Cluster, ix *Index, topic string, hook Hook) *streamtest.Task {
	return c.Go(func(ctx context.Context) error {
		return ix.Follow(ctx, c.Client, FollowConfig{Topic: topic, Hook: hook, PartitionCheck: time.Second, Log: c.Log.Logger()})
	})
}

func awaitEnd(c *streamtest.Cluster, ix *Index, topic string) {
	extent, err := c.Client.Extent(c.Context, topic)
	c.Check(err)
	id, err := c.Client.TopicID(c.Context, topic)
	c.Check(err)
	maps.DeleteFunc(extent.Until, func(_ int, end int64) bool { return end == 0 })
	c.Await("the topic's end", func() bool {
		status, err := ix.Status(c.Context)
		c.Check(err)
		return status.TopicID == id && maps.Equal(status.Next, extent.Until)
	})
}

func countPending(t *testing.T, ix *Index) (count int) {
	t.Helper()
	check(t, ix.reader.QueryRow(`SELECT count(*) FROM pending`).Scan(&count))
	return count
}

// Results interleave, repeat and come late, and the reader stops and fails in the middle of them.
func TestFollowAppliesWholeResultsAcrossRestarts(t *testing.T) {
	t.Parallel()
	c := streamtest.Open(t)
	topic, peer, source, path := c.Topic(3).Name, c.Peer(), querytest.New(3), newPath(t)
	want, orphans := map[string]schemas.Result{}, 0
	var writers [][]*kgo.Record
	for offset := range 120 {
		result := source.Result(fmt.Sprint(source.IntN(30)))
		records := messages(result, offset)
		if source.IntN(8) == 0 { // Its worker is killed.
			records, orphans = records[:len(records)-1], orphans+len(records)-1
		} else if want[result.Summary.PMID] = result; source.IntN(4) == 0 {
			writers = append(writers, messages(result, offset))
		}
		writers = append(writers, records)
	}
	var stream []*kgo.Record
	for len(writers) > 0 {
		if i := source.IntN(len(writers)); len(writers[i]) == 0 {
			writers = slices.Delete(writers, i, i+1)
		} else {
			stream, writers[i] = append(stream, writers[i][0]), writers[i][1:]
		}
	}

	failure := errors.New("the hook fails")
	for part := range slices.Chunk(stream, len(stream)/5) {
		peer.Write(topic, part...)
		ix := open(t, path)
		if err := follow(c, ix, topic, func(context.Context, *Tx, []Change) error { return failure }).Wait(); !errors.Is(err, failure) {
			t.Fatalf("got %v", err)
		}
		task := follow(c, ix, topic, nil)
		awaitEnd(c, ix, topic)
		check(t, errors.Join(task.Stop(), ix.Close()))
	}
	ix := open(t, path)
	for pmid, result := range want {
		if got, err := ix.Article(t.Context(), pmid); err != nil || !reflect.DeepEqual(*got, result) {
			t.Errorf("got %+v, %v; want %+v", got, err, result)
		}
	}
	if got := countPending(t, ix); got != orphans {
		t.Errorf("%d events wait, want %d", got, orphans)
	}
}

func TestFollowStepsOverWhatItCannotUse(t *testing.T) {
	t.Parallel()
	c := streamtest.Open(t)
	topic, ix := c.Topic(1).Name, open(t, newPath(t))
	badHeader := messages(article("header", ""), 0)[0]
	badHeader.Headers[0].Value = []byte("x")
	c.Peer().Write(topic, slices.Concat(
		[]*kgo.Record{kgo.StringRecord("\x1b[2J"), {}, kgo.StringRecord(`{"kind":"article","pmid":"future","format":2}`), badHeader},
		messages(withEvents("cut", "a", "b"), 0)[1:], messages(withEvents("whole", "a"), 1))...)
	var seen []Change
	task := follow(c, ix, topic, func(_ context.Context, _ *Tx, changes []Change) error {
		seen = append(seen, changes...)
		return nil
	})
	awaitEnd(c, ix, topic)
	check(t, task.Stop())
	expect(t, ix, "", "whole")
	if len(seen) != 1 || seen[0].Offset != 7 || seen[0].Origin.Offset != 1 || seen[0].Time.IsZero() {
		t.Errorf("the changes are %+v", seen)
	}
	if log := c.Log.String(); !strings.Contains(log, "first_offset=0") || !strings.Contains(log, "pmid=cut") || strings.Contains(log, "\x1b") {
		t.Errorf("the log is %q", log)
	}
}

func TestFollowNoticesNewTopicsAndPartitions(t *testing.T) {
	t.Parallel()
	c := streamtest.Open(t)
	topic, ix := c.Topic(1).Name, open(t, newPath(t))
	// Each topic gets as many records, so that the offsets of one fit the next.
	write := func(pmid string) {
		c.Peer().Write(topic, append(messages(article(pmid, ""), 0), messages(withEvents("orphan", pmid), 0)[0])...)
	}
	remake := func() {
		_, err := kadm.NewClient(c.Peer().Client).DeleteTopic(c.Context, topic)
		check(t, err)
		_, err = c.Client.Create(c.Context, kafka.TopicSpec{Name: topic, Partitions: 1})
		check(t, err)
	}
	write("first")
	task := follow(c, ix, topic, nil)
	awaitEnd(c, ix, topic)
	remake()
	write("running")
	awaitEnd(c, ix, topic)
	check(t, task.Stop())

	remake()
	write("stopped")
	task = follow(c, ix, topic, nil)
	awaitEnd(c, ix, topic)
	c.Peer().Grow(topic, 2)
	grown := messages(article("grown", ""), 0)[0]
	grown.Partition = 1
	c.Peer(kgo.RecordPartitioner(kgo.ManualPartitioner())).Write(topic, grown)
	c.Await("the new partition", func() bool { return len(found(t, ix, "pmid:grown")) > 0 })
	check(t, task.Stop())

	expect(t, ix, "", "grown", "stopped", "running", "first")
	if got := countPending(t, ix); got != 1 || strings.Count(c.Log.String(), "made anew") != 2 {
		t.Errorf("%d events wait, and the log is %q", got, c.Log.String())
	}
}

func TestWaitingEventsAreBounded(t *testing.T) {
	t.Parallel()
	var log streamtest.Log
	ix, in := open(t, newPath(t)), intake{maxBytes: 5_000, log: log.Logger()}
	take := func(chunks ...[]*kgo.Record) {
		ready := make(chan *stretch, len(chunks))
		for _, records := range chunks {
			var chunk kafka.Chunk
			for _, record := range records {
				chunk.Records = append(chunk.Records, kafka.Record{Message: kafka.Message{Value: record.Value}})
			}
			ready <- in.read(chunk)
		}
		close(ready)
		check(t, ix.commitStretches(t.Context(), ready, &FollowConfig{}))
	}
	result := func(n int) []*kgo.Record { return messages(withEvents(fmt.Sprint(n), "a"), 0) }
	for n := 0; n < 100; n += 2 {
		take(result(n)[:1], result(n + 1)[:1])
		if saved := countPending(t, ix); saved != len(in.saved) || saved*len(result(0)[0].Value) > in.maxBytes {
			t.Fatalf("%d events wait in the file and %d in memory", saved, len(in.saved))
		}
	}
	take(result(0)[1:], result(99)[1:], result(100)[:1], result(100)[1:])
	expect(t, ix, "type:Binding", "100", "99")
	if !strings.Contains(log.String(), "dropping the oldest") {
		t.Errorf("the log is %q", log.String())
	}
}
