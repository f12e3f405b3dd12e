package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/bioevents/bioevents/consumer"
	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/sink/index"
)

const (
	serviceLookInterval = 2 * time.Second
	// serviceLookLimit is how long Kafka may take to say where the topic ends.
	serviceLookLimit = 10 * time.Second
	// serviceStandstill is how long an index that is behind may stay where it is.
	serviceStandstill = time.Minute
)

// serviceMonitor keeps serve's metrics and judges its health. It is safe for concurrent use.
type serviceMonitor struct {
	registry *prometheus.Registry
	// prefixed is the registry, for metrics whose names lack the program's.
	prefixed prometheus.Registerer
	articles prometheus.Gauge
	lag      *prometheus.GaugeVec
	log      *slog.Logger

	mu sync.Mutex
	// broken is why the index cannot be read, and obstacle is why the service is not doing its work.
	broken, obstacle error
}

func newServiceMonitor(log *slog.Logger) *serviceMonitor {
	m := &serviceMonitor{registry: prometheus.NewRegistry(), log: log, obstacle: errors.New("starting")}
	m.prefixed = prometheus.WrapRegistererWithPrefix("bioevents_", m.registry)
	register := promauto.With(m.prefixed)
	m.articles = register.NewGauge(prometheus.GaugeOpts{Name: "index_articles", Help: "Articles in the index."})
	m.lag = register.NewGaugeVec(prometheus.GaugeOpts{Name: "index_lag_records", Help: "Offsets of a partition that the index has yet to read."},
		[]string{"topic", "partition"})
	consumer.RegisterReady(register, m.ready)
	return m
}

func (m *serviceMonitor) healthy() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.broken
}

func (m *serviceMonitor) ready() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.obstacle
}

func (m *serviceMonitor) set(broken, obstacle error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.broken, m.obstacle = broken, obstacle
}

// watch measures the index's lag, and logs when it has caught up and when it stalls, until ctx ends.
func (m *serviceMonitor) watch(ctx context.Context, client *kafka.Client, topic string, ix *index.Index) {
	defer func() { m.set(nil, errors.New("stopping")) }()
	var (
		lastRead          int64
		moved             = time.Now()
		caughtUp, stalled bool
	)
	for pause := time.Duration(0); ; pause = serviceLookInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		status, broken := ix.Status(ctx)
		behind, obstacle := int64(0), broken
		if broken == nil {
			m.articles.Set(float64(status.Articles))
			behind, obstacle = m.measureLag(ctx, client, topic, status.Position)
		}
		if read := consumer.Total(status.Next); behind == 0 || read != lastRead {
			lastRead, moved = read, time.Now()
		} else if still := time.Since(moved); still > serviceStandstill {
			obstacle = fmt.Errorf("the index has %d records to read, and has not moved for %v", behind, still.Round(time.Second))
		}
		switch {
		case ctx.Err() != nil:
			return
		case obstacle != nil && !stalled:
			m.log.Warn("stalled", "cause", obstacle)
		case obstacle == nil && stalled:
			m.log.Info("no longer stalled")
		}
		if stalled = obstacle != nil; !stalled && behind == 0 && !caughtUp {
			caughtUp = true
			m.log.Info("the index has caught up", "topic", topic, "articles", status.Articles)
		}
		m.set(broken, obstacle)
	}
}

func (m *serviceMonitor) measureLag(ctx context.Context, client *kafka.Client, topic string, at index.Position) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, serviceLookLimit)
	defer cancel()
	id, err := client.TopicID(ctx, topic)
	var extent kafka.Range
	if err == nil {
		extent, err = client.Extent(ctx, topic)
	}
	if err != nil {
		m.lag.Reset() // A stale figure would look like a healthy one.
		return 0, fmt.Errorf("cannot learn the lag from Kafka: %w", err)
	}
	if id != at.TopicID {
		at.Next = nil
		m.lag.Reset() // The topic may now have fewer partitions.
	}
	lag := consumer.Lag(extent, at.Next)
	for partition, count := range lag {
		m.lag.WithLabelValues(topic, strconv.Itoa(partition)).Set(float64(count))
	}
	return consumer.Total(lag), nil
}
