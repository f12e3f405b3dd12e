package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"github.com/bioevents/bioevents/internal/broker"
	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/internal/pubmed"
	"github.com/bioevents/bioevents/internal/pubmed/feed"
	"github.com/bioevents/bioevents/schemas"
)

// sampleArticles were written for this project. They report no real study.
//
//go:embed demo_samples.jsonl
var sampleArticles string

var errDemoComplete = errors.New("every article has come through")

type demoCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"Articles, as for detect; - is standard input. The default is a few made-up abstracts."`
	JSON  bool     `help:"Print the output topic's messages, one a line."`
	Serve bool     `help:"Go on running, with the page, a few standing queries and their feeds, until interrupted."`
	pageFlags
	detectorFlags
}

// Run shows the events of every article that can be read, and fails if there was input that could not.
func (c *demoCommand) Run(ctx context.Context) error {
	err := c.demonstrate(ctx, os.Stdin, os.Stdout, os.Stderr)
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

func (c *demoCommand) demonstrate(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
	servers, err := broker.Start()
	if err != nil {
		return err
	}
	defer servers.Close()
	w, err := c.workerOn(ctx, servers, stderr)
	if err != nil {
		return err
	}
	defer w.close()
	show := func(ctx context.Context) (int, error) { return c.show(ctx, w, stdin, stdout, stderr) }
	if c.Serve {
		return c.showAndServe(ctx, w, servers.Brokers(), stderr, show)
	}
	skipped, err := show(ctx)
	return cmp.Or(err, skippedInput(skipped))
}

// show feeds the files, and runs the worker until all of their events have been shown.
func (c *demoCommand) show(ctx context.Context, w *worker, stdin io.Reader, stdout, stderr io.Writer) (skipped int, _ error) {
	if len(c.Files) == 0 {
		stdin = strings.NewReader(sampleArticles)
	}
	publisher := feed.Publisher{Client: w.client, Topic: w.topics.input, Skip: func(err error) { _, _ = fmt.Fprintln(stderr, err) }}
	fed, err := publisher.Publish(ctx, pubmed.Read(c.Files, stdin))
	if err != nil {
		return 0, err
	}
	view, lines := newResultView(stdout), newJSONLines(stdout)
	err = watchDemo(ctx, w, fed.Published, func(value []byte, event *schemas.Event, summary *schemas.Summary) error {
		if c.JSON {
			return lines.write(value)
		}
		return view.show(event, summary)
	})
	if err != nil {
		return 0, err
	}
	if !c.JSON {
		_, _ = fmt.Fprintf(stderr, "Through an embedded Kafka broker: articles %d, events %d. --json prints the messages.\n",
			fed.Published, view.events)
	}
	return fed.Skipped, nil
}

// workerOn returns the worker of the run command, with its defaults. No environment variable can point it
// at other servers.
func (c *demoCommand) workerOn(ctx context.Context, servers *broker.Embedded, stderr io.Writer) (*worker, error) {
	var run runCommand
	if err := kong.ApplyDefaults(&run); err != nil {
		return nil, err
	}
	run.Brokers, run.Redis, run.detectorFlags = servers.Brokers(), servers.RedisURL(), c.detectorFlags
	// With one partition, results come in the order of the files.
	run.CreateTopics, run.Partitions = true, 1
	return run.newWorker(ctx, slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelWarn})), nil)
}

// watchDemo runs the worker and shows the output topic's messages, until the given number of articles has come.
func watchDemo(ctx context.Context, w *worker, articles int, show func([]byte, *schemas.Event, *schemas.Summary) error) error {
	if articles == 0 {
		return nil
	}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return w.run(ctx) })
	tasks.Go(func() error {
		output := kafka.Range{Topic: w.topics.output.Name, From: kafka.Offsets{0: kafka.Earliest}}
		return w.client.Fetch(ctx, output, func(chunk kafka.Chunk) error {
			for _, record := range chunk.Records {
				event, summary, err := schemas.DecodeMessage(record.Value)
				if err != nil {
					return err
				}
				if err := show(record.Value, event, summary); err != nil {
					return err
				}
				if summary != nil {
					articles--
				}
			}
			if articles <= 0 {
				return errDemoComplete
			}
			return nil
		})
	})
	if err := tasks.Wait(); !errors.Is(err, errDemoComplete) {
		return err
	}
	return nil
}
