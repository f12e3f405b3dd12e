//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bioevents/bioevents/internal/bench/rig"
	"github.com/bioevents/bioevents/internal/kafka"
)

const (
	steadyRate = 200
	// The records of a worker's first second are not counted. It opens connections then.
	warmUpRecords = steadyRate
	timedRecords  = 8 * steadyRate
)

var errAnswered = errors.New("every record is answered")

func prepareLatency(b *bench) (trial, error) {
	s, err := b.stream()
	if err != nil {
		return nil, err
	}
	input, inputErr := s.newTopic()
	output, outputErr := s.newTopic()
	group := newName()
	return func() (reading, error) {
		p := s.worker("run", input, output, "--group", group)
		if err := p.start(); err != nil {
			return reading{}, err
		}
		ctx, cancel := context.WithTimeout(s.ctx, patience)
		defer cancel()
		go func() {
			<-p.exited
			cancel()
		}()
		// The first record waits for the worker to join its group.
		_, err := s.timeRecords(ctx, input, output, 1)
		var times []float64
		if err == nil {
			times, err = s.timeRecords(ctx, input, output, warmUpRecords+timedRecords)
		}
		if err = errors.Join(p.stop(), err); err != nil {
			return reading{}, err
		}
		times = times[warmUpRecords:]
		return reading{p99: quantile(times, 0.99), wall: median(times)}, nil
	}, errors.Join(inputErr, outputErr)
}

// timeRecords returns the milliseconds from when each record is due to be sent until a reader has its article
// message. No record waits for the one before, so a stall counts against all that it delays.
func (s *stream) timeRecords(ctx context.Context, input, output kafka.Topic, count int) ([]float64, error) {
	before, err := s.client.Extent(ctx, output.Name)
	if err != nil {
		return nil, err
	}
	start, times, left := time.Now(), make([]float64, count), count
	due := func(n int) time.Time { return start.Add(time.Duration(n) * time.Second / steadyRate) }
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error {
		return s.client.Fetch(ctx, kafka.Range{Topic: output.Name, From: before.Until}, func(chunk kafka.Chunk) error {
			for _, record := range chunk.Records {
				n, _ := strconv.Atoi(string(record.Key))
				// A result may be delivered twice, and the first counts.
				if n -= rig.FirstPMID; n < 0 || n >= count || times[n] != 0 || !bytes.HasPrefix(record.Value, []byte(`{"kind":"article"`)) {
					continue
				}
				times[n] = milliseconds(time.Since(due(n)))
				if left--; left == 0 {
					return errAnswered
				}
			}
			return nil
		})
	})
	for n := 0; n < count && ctx.Err() == nil; n++ {
		article := s.articles[n%len(s.articles)]
		article.PMID = rig.PMID(n)
		message := []kafka.Message{inputMessage(article)}
		time.Sleep(time.Until(due(n)))
		tasks.Go(func() error { return s.client.Produce(ctx, input, message) })
	}
	if err := tasks.Wait(); !errors.Is(err, errAnswered) {
		return nil, err
	}
	return times, nil
}
