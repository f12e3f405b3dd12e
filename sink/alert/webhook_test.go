package alert

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bioevents/bioevents/internal/streamtest"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
)

// receiver is a webhook's other end. It checks signatures by the specification, with no code of the sender's.
type receiver struct {
	*httptest.Server
	mu sync.Mutex
	// answers are the statuses for some labels, or for all under "". The rest get 204.
	answers         map[string]int
	tried, accepted []string
}

func newReceiver(t *testing.T, secret string, answers map[string]int) *receiver {
	r := &receiver{answers: answers}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		alert, err := schemas.DecodeAlert(body)
		if err != nil {
			return // The sender was stopped.
		}
		id := request.Header.Get("webhook-id")
		key, _ := base64.StdEncoding.DecodeString(secret[len("whsec_"):])
		mac := hmac.New(sha256.New, key)
		mac.Write(fmt.Appendf(nil, "%s.%s.%s", id, request.Header.Get("webhook-timestamp"), body))
		if id != alert.ID || !slices.Contains(strings.Split(request.Header.Get("webhook-signature"), " "), "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil))) {
			t.Errorf("the headers %v do not sign %s", request.Header, body)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.tried = append(r.tried, label(alert))
		status := max(r.answers[label(alert)], r.answers[""], http.StatusNoContent)
		if status == http.StatusNoContent {
			r.accepted = append(r.accepted, label(alert))
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) mend() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers = nil
}

func (r *receiver) await(s *stream, want ...string) {
	s.t.Helper()
	var got []string
	s.Await("the webhook", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		got = slices.Clone(r.accepted)
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		s.t.Errorf("the webhook got %q, not %q", got, want)
	}
}

// withWebhooks is a file whose one query goes to each URL, as the webhooks w0, w1 and so on.
func withWebhooks(urls ...string) string {
	var definitions, names string
	for i, url := range urls {
		definitions += fmt.Sprintf("  w%d: {url: '%s/%s', secret_file: secret}\n", i, url, hushed)
		names += fmt.Sprintf("w%d,", i)
	}
	return fmt.Sprintf("webhooks:\n%squeries: {q: {query: ERK2, webhooks: [%s]}}", definitions, names)
}

// newHungServer answers nothing.
func newHungServer(t *testing.T) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	return server
}

func TestDeadEndpointsDelayNothingAndLoseNothing(t *testing.T) {
	t.Parallel()
	good, failing, moved := newReceiver(t, testSecret, nil), newReceiver(t, testSecret, map[string]int{"": 500}), newReceiver(t, testSecret, nil)
	s := newStream(t, withWebhooks(newHungServer(t).URL, failing.URL, good.URL)).open().follow()
	var all []string
	for i := range 20 {
		s.publish(paper(fmt.Sprint(i), "ERK2"))
		s.catchUp()
		all = append(all, fmt.Sprintf("q %d match", i))
	}
	good.await(s, all...)
	s.expect(all...)
	s.AwaitLog("it answered 500 Internal Server Error")
	if hung := s.metric("alert_backlog", "webhook:w0"); hung != 20 {
		t.Errorf("the hung webhook is owed %v alerts", hung)
	}

	s.Await("the good webhook's outbox", func() bool { return s.owed("webhook:w2") == 0 })
	s.restart()
	failing.mend()
	failing.await(s, all...)
	s.edit(withWebhooks(moved.URL, failing.URL, good.URL))
	moved.await(s, all...)
	good.await(s, all...)
	if strings.Contains(s.Log.String(), hushed) {
		t.Errorf("the log holds a secret:\n%s", s.Log)
	}
}

func TestRefusedAlertHoldsUpOnlyItsFollowUps(t *testing.T) {
	t.Parallel()
	r := newReceiver(t, testSecret, map[string]int{"q 1 match": http.StatusUnprocessableEntity})
	s := newStream(t, withWebhooks(r.URL)).open().follow()
	s.publish(paper("1", "ERK2"), withStatus(paper("1", "ERK2"), schemas.StatusRetracted))
	s.catchUp()
	s.publish(paper("2", "ERK2"))
	r.await(s, "q 2 match")
	s.Await("the outbox", func() bool { return s.owed("webhook:w0") == 2 })
	r.mend()
	s.restart()
	r.await(s, "q 2 match", "q 1 match", "q 1 retraction")
}

func TestBothSecretsSignWhileOneReplacesTheOther(t *testing.T) {
	t.Parallel()
	for _, secret := range []string{testSecret, otherSecret} {
		r := newReceiver(t, secret, nil)
		hook, err := newWebhook(endpoint{r.URL, testSecret + "\n" + otherSecret})
		body, _ := schemas.Alert{ID: "1"}.MarshalJSON()
		if err = errors.Join(err, hook.post(t.Context(), &letter{id: "1", body: body})); err != nil || len(r.accepted) != 1 {
			t.Errorf("got %v, and %q", err, r.accepted)
		}
	}
}

func TestFailureIsExplainedWithoutTheURL(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	answering := func(status int, header, value string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(header, value)
			http.Error(w, r.URL.String(), status)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	for want, url := range map[string]string{
		"307 Temporary Redirect, and redirects are not followed": answering(307, "Location", elsewhere.URL),
		"failed to parse Location header":                        answering(302, "Location", "/%"+hushed),
		"410 Gone: nothing more is sent":                         answering(410, "Server", "test"),
		"429 Too Many Requests, 2m0s":                            answering(429, "Retry-After", "120"),
		"503 Service Unavailable, 1h0m0s":                        answering(503, "Retry-After", "Fri, 31 Dec 9999 23:59:59 GMT"),
		"Client.Timeout exceeded":                                newHungServer(t).URL,
		"failed to verify certificate":                           untrusted.URL,
	} {
		hook, err := newWebhook(endpoint{strings.Replace(url, "//", "//user:"+hushed+"@", 1) + "/" + hushed, testSecret})
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(want, "Timeout") {
			hook.client.Timeout = 50 * time.Millisecond
		}
		err = hook.post(t.Context(), &letter{id: "1", body: []byte("{}")})
		got := fmt.Sprint(err)
		if busy, ok := errors.AsType[*busyError](err); ok {
			got += ", " + busy.wait.String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, hushed) || strings.Contains(got, "127.0.0.1") {
			t.Errorf("got %q, not %q", got, want)
		}
	}
}

// scripted fails as its script says, and notes the pause before each attempt.
type scripted struct {
	script []error
	last   time.Time
	pauses []time.Duration
}

func (s *scripted) send(context.Context, []letter) (int, error) {
	s.pauses, s.last = append(s.pauses, time.Since(s.last)), time.Now()
	return 0, s.script[len(s.pauses)-1]
}

func TestPausesGrowToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ix, err := index.Open(t.Context(), writeAlerts(t, "")+".db")
		if err != nil {
			t.Fatal(err)
		}
		box := outbox{store{ix}, "a"}
		err = errors.Join(box.create(t.Context()), ix.Write(t.Context(), func(tx *index.Tx) error {
			_, err := record(t.Context(), tx, &schemas.Alert{}, []byte("{}"), []string{box.destination})
			return err
		}))
		to := &scripted{script: slices.Concat(
			slices.Repeat([]error{io.EOF}, 20), []error{&busyError{wait: time.Hour}}, slices.Repeat([]error{errRefused}, 9), []error{errGone})}
		(&courier{outbox: box, sender: to, metrics: newMetrics(nil, box.store), log: new(streamtest.Log).Logger()}).run(t.Context())
		if err := errors.Join(err, ix.Close()); err != nil {
			t.Fatal(err)
		}
		for attempt, want := range map[int]time.Duration{1: time.Second, 5: 16 * time.Second, 20: 5 * time.Minute} {
			if got := to.pauses[attempt]; got < want/2 || got > want*3/2 {
				t.Errorf("the pause before retry %d was %v, not about %v", attempt, got, want)
			}
		}
		for attempt, want := range map[int]time.Duration{21: time.Hour, 22: 5 * time.Second, 24: 80 * time.Second, 30: 6 * time.Hour} {
			if got := to.pauses[attempt].Round(time.Second); got != want {
				t.Errorf("the pause before retry %d was %v, not %v", attempt, got, want)
			}
		}
	})
}
