package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"
)

//go:embed demo_alerts.yaml
var sampleAlerts []byte

// showAndServe is show with the serve command beside it. Both that and the worker then go on until ctx ends.
func (c *demoCommand) showAndServe(ctx context.Context, w *worker, brokers []string, stderr io.Writer, show func(context.Context) (int, error)) (err error) {
	folder, err := os.MkdirTemp("", "bioevents-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	var serve serveCommand
	if err := kong.ApplyDefaults(&serve); err != nil {
		return err
	}
	serve.Brokers, serve.CreateTopics, serve.pageFlags, serve.detectorFlags = brokers, true, c.pageFlags, c.detectorFlags
	serve.Index, serve.Alerts = filepath.Join(folder, "demo.db"), filepath.Join(folder, "alerts.yaml")
	if err := os.WriteFile(serve.Alerts, sampleAlerts, 0o600); err != nil {
		return err
	}
	// The queries start before anything is fed, so that the articles are news to them.
	s, err := serve.openService(ctx, w.log, newServiceMonitor(slog.New(slog.DiscardHandler)))
	if err != nil {
		return err
	}
	parts, running := errgroup.WithContext(ctx)
	parts.Go(func() error { return s.run(running) })
	parts.Go(func() error {
		// Input that was skipped has been named, and is no reason to stop.
		if _, err := show(running); err != nil {
			return err
		}
		_, _ = fmt.Fprintln(stderr, "\nStill running. Ctrl-C stops it, and keeps nothing.")
		if s.listener != nil {
			_, _ = fmt.Fprintf(stderr, "  The page:        %s\n  An Atom feed:    %[1]s/feeds/erk2.atom\n", pageURL(s.listener.Addr()))
		}
		_, _ = fmt.Fprintf(stderr, "  Queries to edit: %s\n  More articles:   %s feed --brokers %s FILE\n  The alerts:      %[2]s tail --brokers %[3]s --topic %s --json\n",
			serve.Alerts, os.Args[0], strings.Join(brokers, ","), serve.AlertsTopic)
		return w.run(running)
	})
	return errors.Join(parts.Wait(), s.close())
}
