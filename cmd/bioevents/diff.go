package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/sink/diff"
)

type diffCommand struct {
	A             string   `arg:"" help:"The old run: a file from detect or tail --json, gzipped or not; - for standard input; or else a topic. topic:NAME is always a topic."`
	B             string   `arg:"" help:"The new run, likewise."`
	JSON          bool     `help:"Print the report as one JSON object."`
	Examples      int      `default:"3" help:"Examples of each kind of difference."`
	Types         []string `placeholder:"TYPE" help:"Count only events of these types, separated by commas."`
	MinConfidence float64  `placeholder:"P" help:"Count only events at least this likely, from 0 to 1. One that crosses it is gained or lost."`
	brokerFlags
}

// Run succeeds whether or not the runs differ, as long as some article can be compared.
func (c *diffCommand) Run(ctx context.Context) error {
	report, err := c.compare(ctx)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if err != nil {
		return err
	}
	if c.JSON {
		err = writeDiffJSON(os.Stdout, report)
	} else {
		err = newResultView(os.Stdout).showDiff(report)
	}
	if err == nil && report.Articles.Compared == 0 {
		return errors.New("nothing was compared: no article has a whole result for the same text on both sides")
	}
	return err
}

func (c *diffCommand) compare(ctx context.Context) (*diff.Report, error) {
	config := diff.Config{MinConfidence: c.MinConfidence, Types: c.Types, Examples: c.Examples}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if c.A == "-" && c.B == "-" {
		return nil, errors.New("only one side can be standard input")
	}
	a, closeA, err := c.openSide(ctx, c.A)
	if err != nil {
		return nil, err
	}
	defer closeA()
	b, closeB, err := c.openSide(ctx, c.B)
	if err != nil {
		return nil, err
	}
	defer closeB()
	return diff.Compare(ctx, config, a.Counting(logProgress("reading "+c.A)), b.Counting(logProgress("reading "+c.B)))
}

func (c *diffCommand) openSide(ctx context.Context, name string) (_ diff.Source, closeSide func(), _ error) {
	if name == "-" {
		return diff.Lines("stdin", os.Stdin), func() {}, nil
	}
	topic, explicit := strings.CutPrefix(name, "topic:")
	if !explicit && namesFile(name) {
		file, err := os.Open(name)
		return diff.Lines(name, file), func() { _ = file.Close() }, err
	}
	client, extent, err := c.openToRead(ctx, slog.Default(), topic)
	if err != nil && !explicit {
		err = fmt.Errorf("there is no file %q, so it was taken for a topic: %w", name, err)
	}
	return diff.Topic(client, extent, slog.Default()), client.Close, err
}

// namesFile also holds for a mistyped file name, which should not end in a wait for Kafka.
func namesFile(name string) bool {
	if found, err := os.Stat(name); err == nil && !found.IsDir() {
		return true
	}
	return kafka.CheckTopicName(name) != nil || slices.Contains([]string{".jsonl", ".ndjson", ".json", ".gz"}, filepath.Ext(name))
}

func writeDiffJSON(out io.Writer, report *diff.Report) error {
	value, err := json.Marshal(report, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // File names need not be UTF-8.
	if err != nil {
		return err
	}
	return newJSONLines(out).write(value)
}
