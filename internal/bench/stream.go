//go:build linux

package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
)

const (
	// partitions is what --create-topics gives.
	partitions = 12
	patience   = 10 * time.Minute
)

// stream is Kafka, with the workload waiting in a topic, and Redis.
type stream struct {
	*bench
	client *kafka.Client
	cache  *cacheServer
	input  kafka.Topic
}

func (b *bench) openStream() (_ *stream, err error) {
	if b.Brokers == "" || b.Redis == "" {
		return nil, errors.New("this needs Kafka and Redis: run it by make bench or .ci/with-servers")
	}
	s := &stream{bench: b}
	if s.cache, err = b.openCacheServer(); err != nil {
		return nil, err
	}
	if s.client, err = kafka.NewClient(kafka.Config{Brokers: strings.Split(b.Brokers, ","), Compression: "lz4"}); err != nil {
		return nil, err
	}
	b.closers = append(b.closers, s.client.Close)
	if s.input, err = s.newTopic(); err != nil {
		return nil, err
	}
	var messages []kafka.Message
	for _, article := range b.articles {
		messages = append(messages, inputMessage(article))
	}
	return s, s.client.Produce(b.ctx, s.input, messages)
}

func inputMessage(article schemas.Article) kafka.Message {
	return kafka.Message{Key: []byte(article.PMID), Value: article.AppendJSON(nil)}
}

func newName() string { return "bench-" + rand.Text() }

func (s *stream) newTopic() (kafka.Topic, error) {
	return s.client.Create(s.ctx, kafka.TopicSpec{Name: newName(), Partitions: partitions})
}

// worker returns run or replay with its default settings, but for the names.
func (s *stream) worker(command string, input, output kafka.Topic, flags ...string) *process {
	return s.command(append([]string{
		command, "--brokers", s.Brokers, "--input-topic", input.Name, "--output-topic", output.Name, "--create-topics",
	}, flags...)...)
}

// onStream makes a side of a trial that writes to a topic of its own.
func onStream(try func(s *stream, output kafka.Topic) (reading, error)) func(*bench) (trial, error) {
	return func(b *bench) (trial, error) {
		s, err := b.stream()
		if err != nil {
			return nil, err
		}
		output, err := s.newTopic()
		return func() (reading, error) { return try(s, output) }, err
	}
}

// drain has run work through the backlog as a new group, and returns its CPU time and peak memory.
func (s *stream) drain(output kafka.Topic, flags ...string) (cpu time.Duration, megabytes float64, err error) {
	backlog, err := s.client.Extent(s.ctx, s.input.Name)
	if err != nil {
		return 0, 0, err
	}
	maps.DeleteFunc(backlog.Until, func(_ int, end int64) bool { return end == 0 })
	group := kafka.Group{Name: newName(), Topic: s.input.Name}
	p := s.worker("run", s.input, output, append(flags, "--group", group.Name)...)
	if err := p.start(); err != nil {
		return 0, 0, err
	}
	for deadline := time.After(patience); ; {
		select {
		case <-p.exited:
			return 0, 0, cmp.Or(p.err, errors.New("the worker exited by itself"))
		case <-deadline:
			return 0, 0, errors.Join(errors.New("the worker did not finish the backlog"), p.stop())
		case <-time.After(100 * time.Millisecond):
		}
		if committed, err := s.client.Committed(s.ctx, group); err != nil {
			return 0, 0, errors.Join(err, p.stop())
		} else if maps.Equal(committed, backlog.Until) {
			break
		}
	}
	megabytes, err = p.peakMegabytes()
	if err = errors.Join(err, p.stop()); err != nil {
		return 0, 0, err
	}
	return p.cpu(), megabytes, nil
}

func (s *stream) runUncached(output kafka.Topic) (reading, error) {
	cpu, megabytes, err := s.drain(output)
	return reading{speed: perSecond(s.tokens, cpu), megabytes: megabytes}, err
}

// runCold uses run, since replay never writes to the cache. It leaves the cache warm.
func (s *stream) runCold(output kafka.Topic) (r reading, _ error) {
	if err := s.cache.empty(); err != nil {
		return r, err
	}
	var cpu time.Duration
	used, err := s.cache.during(func() (err error) {
		cpu, r.megabytes, err = s.drain(output, "--redis", s.Redis)
		return err
	})
	if err == nil && !s.mostOf(used.keys) {
		err = fmt.Errorf("only %.0f of %d abstracts were cached", used.keys, len(s.articles))
	}
	r.speed, r.kilobytes, r.note = perSecond(s.tokens, cpu+used.cpu), used.bytes/used.keys/1000, s.cache.share(used, cpu)
	return r, err
}

// mostOf allows for abstracts that have the same text, or none.
func (s *stream) mostOf(count float64) bool { return count >= 0.95*float64(len(s.articles)) }

func (s *stream) replay(output kafka.Topic, flags ...string) (time.Duration, error) {
	p := s.worker("replay", s.input, output, flags...)
	if err := p.run(); err != nil {
		return 0, err
	}
	return p.cpu(), nil
}

func (s *stream) replayUncached(output kafka.Topic) (reading, error) {
	cpu, err := s.replay(output)
	return reading{speed: perSecond(s.tokens, cpu)}, err
}

// replayWarm must follow runCold.
func (s *stream) replayWarm(output kafka.Topic) (reading, error) {
	var cpu time.Duration
	used, err := s.cache.during(func() (err error) {
		cpu, err = s.replay(output, "--redis", s.Redis)
		return err
	})
	if err == nil && !s.mostOf(used.hits) {
		err = fmt.Errorf("only %.0f of %d abstracts were hits", used.hits, len(s.articles))
	}
	return reading{speed: perSecond(s.tokens, cpu+used.cpu), note: s.cache.share(used, cpu)}, err
}
