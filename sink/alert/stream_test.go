package alert

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kadm"
	"golang.org/x/sync/errgroup"

	"github.com/bioevents/bioevents/consumer"
	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/internal/streamtest"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink"
	"github.com/bioevents/bioevents/sink/index"
)

// stream is a topic of events, an index that follows it, and its alerts.
type stream struct {
	*streamtest.Cluster
	t              testing.TB
	events, output kafka.Topic
	path           string
	index          *index.Index
	alerts         *Alerts
	task           *streamtest.Task
	registry       *prometheus.Registry
	// offset is that of the last input record.
	offset int64
}

// newStream returns a stream whose index is not yet following.
func newStream(t testing.TB, text string) *stream {
	s := &stream{Cluster: streamtest.Open(t), t: t, path: writeAlerts(t, text)}
	s.events, s.output = s.Topic(3), s.Topic(1)
	var err error
	s.index, err = index.Open(s.Context, s.path+".db")
	s.Check(err)
	t.Cleanup(func() { s.Check(s.index.Close()) })
	return s
}

func (s *stream) open() *stream {
	file, err := ReadFile(s.path)
	s.Check(err)
	s.registry = prometheus.NewRegistry()
	s.alerts, err = Open(s.Context, Config{
		File: file, Index: s.index, Client: s.Client, EventsTopic: s.events.Name, AlertsTopic: s.output, Metrics: s.registry, Logger: s.Log.Logger(),
	})
	s.Check(err)
	return s
}

func (s *stream) follow() *stream {
	a := s.alerts
	s.task = s.Go(func(ctx context.Context) error {
		parts, ctx := errgroup.WithContext(ctx)
		parts.Go(func() error { return a.Run(ctx) })
		parts.Go(func() error {
			return s.index.Follow(ctx, s.Client, index.FollowConfig{Topic: s.events.Name, Hook: a.Hook, Committed: a.Committed, Log: s.Log.Logger()})
		})
		return parts.Wait()
	})
	return s
}

func (s *stream) stop() { s.Check(s.task.Stop()) }

func (s *stream) restart() {
	s.stop()
	s.open().follow()
}

// edit rewrites the file, and waits until that has been taken up or refused.
func (s *stream) edit(text string) {
	s.catchUp()
	const message = "standing queries"
	s.AwaitLog(message)
	before := strings.Count(s.Log.String(), message)
	write(s.t, s.path, text)
	s.Await("the edit", func() bool { return strings.Count(s.Log.String(), message) > before })
}

func paper(pmid, abstract string) schemas.Result {
	return schemas.Result{Summary: schemas.Summary{PMID: pmid, Status: schemas.StatusCurrent, Abstract: abstract, Scheme: "mlee", Model: "m"}}
}

func withStatus(r schemas.Result, status schemas.Status) schemas.Result {
	r.Summary.Status = status
	return r
}

// publish writes the results of articles that are fed now, and returns their input records.
func (s *stream) publish(results ...schemas.Result) []kafka.Record {
	// Times have milliseconds, and these must come after whatever the test did last.
	time.Sleep(2 * time.Millisecond)
	return s.publishFedAt(time.Now(), results...)
}

func (s *stream) publishFedAt(fed time.Time, results ...schemas.Result) []kafka.Record {
	records := make([]kafka.Record, len(results))
	for i := range records {
		s.offset++
		records[i] = kafka.Record{Topic: "abstracts", Offset: s.offset, Time: fed}
	}
	s.replay(records, results...)
	return records
}

// replay writes results for input records that have been processed before.
func (s *stream) replay(records []kafka.Record, results ...schemas.Result) {
	publisher, err := sink.NewPublisher(s.Client, sink.Config{Output: s.events, DeadLetters: s.events})
	s.Check(err)
	s.Check(publisher.Publish(s.Context, records, results))
}

func (s *stream) remakeTopic() {
	_, err := kadm.NewClient(s.Peer().Client).DeleteTopic(s.Context, s.events.Name)
	s.Check(err)
	s.Await("the new topic", func() bool {
		_, err := s.Client.Create(s.Context, kafka.TopicSpec{Name: s.events.Name, Partitions: 3})
		return err == nil
	})
}

func (s *stream) lag() int64 {
	id, err := s.Client.TopicID(s.Context, s.events.Name)
	s.Check(err)
	extent, err := s.Client.Extent(s.Context, s.events.Name)
	s.Check(err)
	status, err := s.index.Status(s.Context)
	s.Check(err)
	if status.TopicID != id {
		status.Next = nil
	}
	return consumer.Total(consumer.Lag(extent, status.Next))
}

func (s *stream) catchUp() { s.Await("the index", func() bool { return s.lag() == 0 }) }

func (s *stream) owed(destination string) int {
	backlogs, err := s.alerts.store.backlogs(s.Context)
	s.Check(err)
	for _, b := range backlogs {
		if b.destination == destination {
			return b.letters
		}
	}
	return 0
}

// delivered waits until everything has reached the alerts topic, and returns its records.
func (s *stream) delivered() []kafka.Record {
	s.catchUp()
	s.Await("the outbox", func() bool { return s.owed(topicDestination) == 0 })
	return s.ReadAll(s.output.Name)
}

func label(alert *schemas.Alert) string {
	return fmt.Sprint(alert.Query.Name, " ", alert.PMID, " ", alert.Type)
}

// expect compares all the alerts so far, in any order.
func (s *stream) expect(want ...string) {
	s.t.Helper()
	var got []string
	for _, record := range s.delivered() {
		alert, err := schemas.DecodeAlert(record.Value)
		s.Check(err)
		got = append(got, label(alert))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		s.t.Errorf("got the alerts %q, not %q", got, want)
	}
}

// metric returns a counter's or a gauge's value. labels are the values of its labels.
func (s *stream) metric(name string, labels ...string) float64 {
	families, err := s.registry.Gather()
	s.Check(err)
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() == name && (len(labels) == 0 || m.GetLabel()[0].GetValue() == labels[0]) {
				return m.GetCounter().GetValue() + m.GetGauge().GetValue()
			}
		}
	}
	s.t.Fatalf("there is no metric %s%q", name, labels)
	return 0
}
