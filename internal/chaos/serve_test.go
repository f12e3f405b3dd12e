package chaos

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bioevents/bioevents/consumer"
	"github.com/bioevents/bioevents/internal/streamtest"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

// standingQueries match many articles, real or made up, so that a kill always has deliveries to hit.
var standingQueries = []string{"cells", "type:Phosphorylation", "event(type:Negative_regulation theme:event(type:Gene_expression))", "p53 NOT tumor"}

// TestChaosServe kills one serve again and again, and compares it with another that reads the same topic in peace.
func TestChaosServe(t *testing.T) {
	abstracts, kills := 10_000, 20
	if testing.Short() {
		abstracts, kills = 1_200, 3
	}
	s := newStage(t, 1, abstracts)
	s.feed.nextCodec()
	s.addWorker()
	s.addWorker()
	// Both see the queries first while the topic is empty.
	victim, clean := s.startServe("victim"), s.startServe("clean")
	clean.Stop()

	s.share = len(s.feed.texts) / kills
	random, behind, owing := rand.New(rand.NewPCG(7, 7)), 0, 0
	for i := range kills {
		before := victim.status().Sequence
		s.burst()
		if i == 1 {
			s.killWorker(0) // This leaves repeats, and events with no article.
		}
		victim.await("the index to move", func() bool { return victim.status().Sequence > before })
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		victim.Kill()
		behind, owing = behind+int(min(victim.lag(), 1)), owing+min(victim.owed(), 1)
		victim.Restart()
	}
	s.feed.finish()
	s.catchUp()
	s.stopWorkers()
	clean.Restart()
	victim.finish()
	clean.finish()
	t.Logf("%d records; of %d kills, %d found the index behind and %d found alerts undelivered", len(s.feed.inputs), kills, behind, owing)
	if behind+owing == 0 {
		t.Error("no kill found any work under way")
	}

	compareIndexes(s, victim.index, clean.index)
	want := clean.onTopic()
	types := map[schemas.AlertType]int{}
	for _, alert := range want.alerts {
		types[alert.Type]++
	}
	if t.Logf("alerts of the clean run: %v", types); len(types) != 3 || want.repeats > 0 {
		t.Errorf("the clean run lacks a type of alert, or has %d repeats", want.repeats)
	}
	for name, got := range map[string]*inbox{"topic": victim.onTopic(), "webhook": victim.webhook, "clean run's webhook": clean.webhook} {
		t.Logf("the %s got %d alerts, and %d repeats", name, len(got.alerts), got.repeats)
		if !maps.EqualFunc(got.alerts, want.alerts, func(a, b *schemas.Alert) bool { return reflect.DeepEqual(a, b) }) {
			t.Errorf("the %s did not get the clean run's alerts", name)
		}
	}
}

func compareIndexes(s *stage, got, want *index.Index) {
	for _, text := range s.feed.texts {
		a, err := got.Article(s.Context, text.PMID)
		b, wantErr := want.Article(s.Context, text.PMID)
		if s.Check(cmp.Or(err, wantErr)); !reflect.DeepEqual(a, b) {
			s.t.Fatalf("article %s is %+v, not %+v", text.PMID, a, b)
		}
	}
	// Searching reads the inverted index, which the articles do not show.
	for _, text := range append([]string{""}, standingQueries...) {
		q, err := query.Parse(text)
		s.Check(err)
		hits := func(ix *index.Index) map[string]int {
			found := map[string]int{}
			for hit, err := range ix.All(s.Context, q) {
				s.Check(err)
				found[hit.Result.Summary.PMID]++
			}
			return found
		}
		if a, b := hits(got), hits(want); !maps.Equal(a, b) || len(b) == 0 {
			s.t.Errorf("%q finds %d articles, and %d in the clean index", text, len(a), len(b))
		}
	}
	var verdict string
	if s.Check(got.Reader().QueryRowContext(s.Context, "PRAGMA integrity_check").Scan(&verdict)); verdict != "ok" {
		s.t.Error(verdict)
	}
}

// served is a serve process, with its index, its topic of alerts and its webhook.
type served struct {
	*streamtest.Process
	stage   *stage
	topic   string
	index   *index.Index
	webhook *inbox
}

func (s *stage) startServe(name string) *served {
	v := &served{stage: s, topic: name + "-alerts", webhook: newInbox(s.t)}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			v.webhook.add(r.Header.Get("webhook-id"), body)
		}
	}))
	s.t.Cleanup(receiver.Close)
	folder := s.t.TempDir()
	path := func(name string) string { return filepath.Join(folder, name) }
	file := fmt.Sprintf("webhooks: {hook: {url: '%s', secret_file: secret}}\nqueries:\n", receiver.URL)
	for i, text := range standingQueries {
		file += fmt.Sprintf("  q%d: {query: '%s', webhooks: hook}\n", i, text)
	}
	s.Check(os.WriteFile(path("alerts.yaml"), []byte(file), 0o600))
	s.Check(os.WriteFile(path("secret"), []byte("whsec_"+strings.Repeat("test", 8)), 0o600))
	v.Process = streamtest.Start(s.t, *program, "serve", "--brokers", strings.Join(s.Brokers, ","), "--index", path("index.db"),
		"--alerts", path("alerts.yaml"), "--alerts-topic", v.topic, "--create-topics", "--listen", "off", "--metrics-listen", "off")
	v.await("the queries", func() bool { return strings.Contains(v.Log.String(), "standing queries are in use") })
	v.stage.t.Cleanup(func() { s.Check(v.index.Close()) })
	var err error
	v.index, err = index.OpenReadOnly(s.Context, path("index.db"))
	s.Check(err)
	return v
}

func (v *served) await(what string, condition func() bool) {
	v.stage.t.Helper()
	v.stage.idle(what, func(context.Context) bool {
		if !v.Running() {
			v.stage.t.Fatalf("serve exited during the wait for %s: %s", what, v.Tail())
		}
		return condition()
	})
}

func (v *served) status() index.Status {
	status, err := v.index.Status(v.stage.Context)
	v.stage.Check(err)
	return status
}

func (v *served) lag() int64 {
	extent, err := v.stage.Client.Extent(v.stage.Context, outputTopic)
	v.stage.Check(err)
	return consumer.Total(consumer.Lag(extent, v.status().Next))
}

func (v *served) owed() (letters int) {
	v.stage.Check(v.index.Reader().QueryRowContext(v.stage.Context, "SELECT count(*) FROM alert_outbox").Scan(&letters))
	return letters
}

// finish waits until all is read and delivered, and stops the process with a signal.
func (v *served) finish() {
	v.await("the index to catch up", func() bool { return v.lag() == 0 })
	v.await("the outbox to empty", func() bool { return v.owed() == 0 })
	// A process that has only just started may not yet catch signals.
	v.await("serve to say so", func() bool {
		log := v.Log.String()
		return strings.LastIndex(log, "has caught up") > strings.LastIndex(log, "standing queries are in use")
	})
	v.Stop()
}

func (v *served) onTopic() *inbox {
	box := newInbox(v.stage.t)
	for _, record := range v.stage.ReadAll(v.topic) {
		box.add(streamtest.Header(record, "ce_id"), record.Value)
	}
	return box
}

// inbox is what a destination was sent. It checks that a repeat is the same message, and that a follow-up follows.
type inbox struct {
	t  *testing.T
	mu sync.Mutex
	// alerts have no timestamps, and like bodies go by query, PMID and type.
	alerts  map[string]*schemas.Alert
	bodies  map[string][]byte
	repeats int
}

func newInbox(t *testing.T) *inbox {
	return &inbox{t: t, alerts: map[string]*schemas.Alert{}, bodies: map[string][]byte{}}
}

func (b *inbox) add(id string, body []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	alert, err := schemas.DecodeAlert(body)
	if err != nil || alert.ID != id {
		b.t.Errorf("%s came with the id %q (%v)", body, id, err)
		return
	}
	about := alert.Query.Name + " " + alert.PMID + " "
	key := about + string(alert.Type)
	if first, seen := b.bodies[key]; seen {
		if b.repeats++; !bytes.Equal(first, body) {
			b.t.Errorf("%s was repeated as %s", first, body)
		}
	}
	alert.Timestamp = time.Time{}
	b.alerts[key], b.bodies[key] = alert, body
	if b.alerts[about+string(schemas.AlertMatch)] == nil {
		b.t.Errorf("%s came before its match", key)
	}
}
