// Package web serves the page, and the JSON API behind it, which openapi.json describes. No request changes anything.
package web

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
)

// Config is what the page shows. Only Index is needed. Its functions are called concurrently.
type Config struct {
	Index *index.Index
	// Detect finds the events of a pasted text.
	Detect func(context.Context, schemas.Article) (schemas.Result, []Attention, error)
	// Standing lists the queries that raise alerts, and Feeds serves their Atom feeds under /feeds/.
	Standing func() []Standing
	Feeds    http.Handler
	// Hosts are the names that the server answers to, besides localhost and bare addresses.
	Hosts []string
	Log   *slog.Logger
}

// Standing describes a query that raises alerts.
type Standing struct {
	Name  string `json:"name"`
	Query string `json:"query"`
	// Feed is the path of its Atom feed.
	Feed  string    `json:"feed"`
	Since time.Time `json:"since"`
}

type server struct {
	Config
	workTimeout                  time.Duration
	reads, detections, downloads turns
}

// Serve answers requests until ctx ends, and then returns nil. It closes the listener.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	defer func() { _ = listener.Close() }()
	s := newServer(config)
	handler, err := s.handler()
	if err != nil {
		return err
	}
	web := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: transferTimeout, WriteTimeout: workTimeout + transferTimeout, IdleTimeout: idleTimeout,
	}
	// No request writes anything, so none is worth waiting for.
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func newServer(config Config) *server {
	config.Log = cmp.Or(config.Log, slog.Default())
	return &server{
		Config: config, workTimeout: workTimeout,
		reads: make(turns, concurrentReads), detections: make(turns, concurrentDetections), downloads: make(turns, concurrentDownloads),
	}
}

// api has the handlers that openapi.json describes, by their patterns.
func (s *server) api() map[string]http.Handler {
	return map[string]http.Handler{
		"GET /api/v1/status":          s.answer(s.reads, s.status),
		"GET /api/v1/latest":          s.answer(s.reads, s.latest),
		"GET /api/v1/search":          s.answer(s.reads, s.search),
		"GET /api/v1/counts":          s.answer(s.reads, s.counts),
		"GET /api/v1/articles/{pmid}": s.answer(s.reads, s.article),
		"GET /api/v1/alerts":          s.answer(s.reads, s.standing),
		"GET /api/v1/export":          http.HandlerFunc(s.download),
		"POST /api/v1/detect":         http.HandlerFunc(s.detect),
		"GET /feeds/{file}":           http.HandlerFunc(s.feed),
	}
}

func (s *server) handler() (http.Handler, error) {
	routes := http.NewServeMux()
	for pattern, handler := range s.api() {
		routes.Handle(pattern, handler)
	}
	return s.guard(routes), cmp.Or(checkHosts(s.Hosts), routeFiles(routes))
}
