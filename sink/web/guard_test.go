package web

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/bioevents/bioevents/schemas"
)

func TestHostNames(t *testing.T) {
	named := []string{"events.example"}
	for _, c := range []struct {
		hosts []string
		host  string
		want  bool
	}{
		{nil, "localhost:8080", true},
		{nil, "LOCALHOST.", true},
		{nil, "[::1]:8080", true},
		{nil, "[::1]", true},
		{nil, "other.example:8080", false},
		{nil, "localhost.other.example", false},
		{nil, "127.0.0.1.other.example", false},
		{nil, "", false},
		{named, "Events.example:443", true},
		{named, "other.example", false},
	} {
		if got := newServer(Config{Hosts: c.hosts}).answersTo(c.host); got != c.want {
			t.Errorf("with %q, %q: got %t", c.hosts, c.host, got)
		}
	}
	if _, err := newServer(Config{Hosts: []string{"https://events.example"}}).handler(); err == nil {
		t.Error("a URL was taken for a host's name")
	}
}

func TestEveryPathIsGuarded(t *testing.T) {
	s := startSite(t, fullConfig(t))
	for _, path := range []string{"/", "/article/101", "/assets/app.js", "/api/v1/search", "/api/v1/export?format=tsv", "/feeds/erk.atom", "/nowhere"} {
		got := s.get(path)
		if !strings.HasPrefix(got.header.Get("Content-Security-Policy"), "default-src 'none';") || got.header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s has the headers %v", path, got.header)
		}
		if got := s.send(http.MethodGet, path, "", "Host", "other.example"); got.status != http.StatusForbidden {
			t.Errorf("%s under another name: status %d", path, got.status)
		}
		if got := s.send(http.MethodDelete, path, ""); got.status != http.StatusMethodNotAllowed && path != "/nowhere" {
			t.Errorf("DELETE %s: status %d", path, got.status)
		}
	}
	if got := s.send(http.MethodPost, "/api/v1/detect", `{"abstract":"a"}`, "Origin", "https://other.example"); got.status != http.StatusForbidden {
		t.Errorf("a post from another site: status %d", got.status)
	}
}

func TestPastedText(t *testing.T) {
	s := startSite(t, fullConfig(t))
	for _, c := range []struct {
		body   string
		status int
		says   string
	}{
		{`{"abstract":"` + strings.Repeat(`\ud835\udefd`, maxPasted) + `"}`, 200, `"end":20000`},
		{"\ufeff" + `{"abstract":"ERK2"}` + "\r\n", 200, `"text":"ERK2"`},
		{`{"title":"a","abstract":"` + strings.Repeat("a", maxPasted) + `"}`, 413, "over 20000 characters"},
		{strings.Repeat(" ", maxBodyBytes+1), 413, "over 20000 characters"},
		{`{"abstract":" \n"}`, 400, "no text"},
		{`null`, 400, "no text"},
		{`{"abstract":"a","deleted":true}`, 400, "no text"},
		{``, 400, "bad JSON"},
		{`ERK2 binds MEK1.`, 400, "bad JSON"},
	} {
		if got := s.send(http.MethodPost, "/api/v1/detect", c.body); got.status != c.status || !strings.Contains(got.body, c.says) {
			t.Errorf("%.40q: got %d %.200q, want %d %q", c.body, got.status, got.body, c.status, c.says)
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	config := fullConfig(t)
	config.Detect = func(ctx context.Context, _ schemas.Article) (schemas.Result, []Attention, error) {
		<-ctx.Done()
		return schemas.Result{}, nil, ctx.Err()
	}
	s := startSite(t, config, func(s *server) {
		s.workTimeout = 50 * time.Millisecond
		// No turn ever comes free.
		s.reads, s.downloads = make(turns), make(turns)
	})
	for says, got := range map[string]reply{
		`{"error":"The server is busy`: s.get("/api/v1/search"),
		"The server is busy":           s.get("/feeds/erk.atom"),
		"downloads are running":        s.get("/api/v1/export?format=tsv"),
		"took more than 50ms":          s.send(http.MethodPost, "/api/v1/detect", `{"abstract":"a"}`),
	} {
		if got.status != http.StatusServiceUnavailable || !strings.Contains(got.body, says) {
			t.Errorf("got %d %q, want %q", got.status, got.body, says)
		}
	}
	if len(s.server.detections) > 0 {
		t.Error("a detection has kept its turn")
	}
}

func TestAFaultsCauseStaysInTheLog(t *testing.T) {
	config := emptyConfig(t)
	config.Detect = func(context.Context, schemas.Article) (schemas.Result, []Attention, error) {
		return schemas.Result{}, nil, errors.New("/private/model")
	}
	if got := startSite(t, config).send(http.MethodPost, "/api/v1/detect", `{"abstract":"a"}`); got.status != 500 || strings.Contains(got.body, "private") {
		t.Errorf("got %d %q", got.status, got.body)
	}
}

func TestUnchangedFilesAreNotSentAgain(t *testing.T) {
	s := startSite(t, emptyConfig(t))
	tag := s.get("/assets/app.js").header.Get("ETag")
	for path, want := range map[string]int{"/assets/app.js": http.StatusNotModified, "/assets/dom.js": http.StatusOK} {
		if got := s.send(http.MethodGet, path, "", "If-None-Match", tag); got.status != want {
			t.Errorf("%s: status %d, want %d", path, got.status, want)
		}
	}
}
