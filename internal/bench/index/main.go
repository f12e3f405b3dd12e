//go:build unix

// Command index measures the index on detect's output: ingest from Kafka, first pages, an update against standing
// queries, and first pages again with many times the articles. docs/queries.md has the figures.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/bioevents/bioevents/sink/index"
)

type benchmark struct {
	Results  string `arg:"" type:"existingfile" help:"What detect wrote."`
	Articles int    `default:"1000000" help:"Most articles to take from it."`
	Update   int    `default:"30000" help:"Records in the update."`
	Queries  int    `default:"1000" help:"Queries to time, which also stand during the update."`
	Times    int    `default:"10" help:"Copies of the articles in the larger index."`
	Index    string `placeholder:"FILE" help:"Keep the index in this new file."`
}

func main() {
	var b benchmark
	command := kong.Parse(&b)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx)
	stop()
	command.FatalIfErrorf(err)
}

func (b *benchmark) run(ctx context.Context) (err error) {
	if b.Index == "" {
		folder, failure := os.MkdirTemp("", "bench-index")
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
		b.Index = filepath.Join(folder, "index.db")
	}
	if _, err := os.Stat(b.Index); err == nil {
		return fmt.Errorf("%s exists already", b.Index)
	}
	ix, err := index.Open(ctx, b.Index)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ix.Close()) }()

	if err := b.ingest(ctx, ix, "ingest", b.Articles, asSent, nil); err != nil {
		return err
	}
	queries, err := drawQueries(ctx, ix, b.Queries)
	if err != nil {
		return err
	}
	if err := b.timeQueries(ctx, ix, queries); err != nil {
		return err
	}
	standing := standingQueries{queries: queries}
	if err := b.ingest(ctx, ix, "update", min(b.Update, b.Articles), revised, standing.test); err != nil {
		return err
	}
	fmt.Printf("  against %d standing queries: %d changes, %d new matches\n", len(queries), standing.changes, standing.matches)
	if b.Times < 2 {
		return nil
	}
	if err := b.multiply(ctx, ix); err != nil {
		return err
	}
	return b.timeQueries(ctx, ix, queries)
}

// cost is the time that something took, by the clock and on all of the process's threads.
type cost struct{ wall, cpu time.Duration }

func measure(work func() error) (cost, error) {
	cpu := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	started, before := time.Now(), cpu()
	err := work()
	return cost{time.Since(started), cpu() - before}, err
}
