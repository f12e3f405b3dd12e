//go:build unix

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"strconv"
	"time"

	"github.com/bioevents/bioevents/internal/broker"
	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink"
	"github.com/bioevents/bioevents/sink/index"
)

const (
	batchSize  = 2_000
	partitions = 12
)

// An edit makes the nth result of the file into a record.
type edit func(n int, result *schemas.Result)

// asSent gives an article a PMID of its own and made-up metadata, which the abstracts lack. Dates are scattered
// over 25 years, so articles arrive out of order, which costs the index most.
func asSent(n int, result *schemas.Result) {
	summary := &result.Summary
	summary.PMID = strconv.Itoa(n + 1)
	for i := range result.Events {
		result.Events[i].PMID = summary.PMID
	}
	summary.Added = time.Date(2000, 1, 1+n*7919%9131, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	summary.Published = summary.Added[:len("2006-01")]
	summary.Journal = fmt.Sprint("Journal ", n%499)
	summary.PublicationTypes = []string{"Journal Article"}
	if n%11 == 0 {
		summary.PublicationTypes = append(summary.PublicationTypes, "Review")
	}
}

// revised changes every article's text, and makes one in seven a new article.
func revised(n int, result *schemas.Result) {
	if n%7 == 0 {
		n += 100_000_000
	}
	asSent(n, result)
	result.Summary.Abstract += " Revised."
}

// eachBatch reads at most limit results of the file.
func (b *benchmark) eachBatch(limit int, change edit, use func([]schemas.Result) error) (count int, _ error) {
	file, err := os.Open(b.Results)
	if err != nil {
		return 0, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 64<<20)
	var (
		batch  []schemas.Result
		events []schemas.Event
	)
	for count < limit && lines.Scan() {
		event, summary, err := schemas.DecodeMessage(lines.Bytes())
		if err != nil {
			return 0, err
		}
		if event != nil {
			events = append(events, *event)
			continue
		}
		batch, events = append(batch, schemas.Result{Events: events, Summary: *summary}), nil
		change(count, &batch[len(batch)-1])
		if count++; len(batch) == batchSize {
			if err := use(batch); err != nil {
				return 0, err
			}
			batch = nil
		}
	}
	return count, errors.Join(lines.Err(), use(batch))
}

// ingest fills a topic on the embedded broker, and then times the index as it follows the topic to its end.
func (b *benchmark) ingest(ctx context.Context, ix *index.Index, name string, limit int, change edit, hook index.Hook) error {
	servers, err := broker.Start()
	if err != nil {
		return err
	}
	defer servers.Close()
	client, err := kafka.NewClient(kafka.Config{Brokers: servers.Brokers(), Compression: "lz4"})
	if err != nil {
		return err
	}
	defer client.Close()
	count, err := b.publish(ctx, client, name, limit, change)
	if err != nil {
		return err
	}
	extent, err := client.Extent(ctx, name)
	if err != nil {
		return err
	}
	maps.DeleteFunc(extent.Until, func(_ int, end int64) bool { return end == 0 })
	following, stop := context.WithCancel(ctx)
	defer stop()
	took, err := measure(func() error {
		return ix.Follow(following, client, index.FollowConfig{Topic: name, Hook: hook, Log: slog.New(slog.DiscardHandler), Committed: func() {
			if status, err := ix.Status(ctx); err != nil || maps.Equal(status.Next, extent.Until) {
				stop()
			}
		}})
	})
	fmt.Printf("%s: %d articles in %.1f s, %.0f a second; %.1f s of CPU, %.0f a CPU-second\n", name, count,
		took.wall.Seconds(), float64(count)/took.wall.Seconds(), took.cpu.Seconds(), float64(count)/took.cpu.Seconds())
	return errors.Join(err, ctx.Err())
}

func (b *benchmark) publish(ctx context.Context, client *kafka.Client, topic string, limit int, change edit) (count int, err error) {
	var config sink.Config
	if config.Output, err = client.Create(ctx, kafka.TopicSpec{Name: topic, Partitions: partitions}); err != nil {
		return 0, err
	}
	if config.DeadLetters, err = client.Create(ctx, kafka.TopicSpec{Name: "dead", Partitions: 1}); err != nil {
		return 0, err
	}
	publisher, err := sink.NewPublisher(client, config)
	if err != nil {
		return 0, err
	}
	return b.eachBatch(limit, change, func(results []schemas.Result) error {
		records := make([]kafka.Record, len(results))
		for i := range records {
			records[i].Time = time.Now()
		}
		return publisher.Publish(ctx, records, results)
	})
}

// multiply adds copies of the articles under other PMIDs and dates.
func (b *benchmark) multiply(ctx context.Context, ix *index.Index) error {
	for total, copies := 0, 1; copies < b.Times; copies++ {
		count, err := b.eachBatch(b.Articles, func(n int, result *schemas.Result) { asSent(copies*10_000_000+n, result) },
			func(results []schemas.Result) error { return ix.Put(ctx, results...) })
		if err != nil {
			return err
		}
		total += count
		fmt.Fprintf(os.Stderr, "added %d copies\n", total)
	}
	return nil
}
