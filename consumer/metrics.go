package consumer

import (
	"errors"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
)

// The values of the stage label.
const (
	stageJoin    = "join"
	stageGather  = "gather"
	stageDetect  = "detect"
	stagePublish = "publish"
	stageTotal   = "total"
)

// causeLabels names the causes for which a record cannot be read.
var causeLabels = map[error]string{
	schemas.ErrBadJSON: "bad_json", schemas.ErrInvalidUTF8: "invalid_utf8", schemas.ErrNoPMID: "no_pmid",
	schemas.ErrBadField: "bad_field", schemas.ErrTooLong: "too_long",
}

// causeTooLarge is the only cause that a sink finds by itself.
const causeTooLarge = "output_too_large"

type metrics struct {
	registry                            *prometheus.Registry
	records, inputBytes                 prometheus.Counter
	articles, events, deadLetters       *prometheus.CounterVec
	cacheHits, cacheMisses              prometheus.Counter
	batchRecords, batchTokens, inputAge prometheus.Histogram
	stages                              *prometheus.HistogramVec
	lag                                 *prometheus.GaugeVec
}

func newMetrics(ready func() error) metrics {
	registry := prometheus.NewRegistry()
	register := promauto.With(prometheus.WrapRegistererWithPrefix("bioevents_", registry))
	counter := func(name, help string) prometheus.Counter {
		return register.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	// Known values start at zero, since Prometheus sees no increase in a series' first sample.
	counters := func(name, help, label string, known ...string) *prometheus.CounterVec {
		vector := register.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
		for _, value := range known {
			vector.WithLabelValues(value)
		}
		return vector
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return register.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	causes := []string{causeTooLarge}
	for _, label := range causeLabels {
		causes = append(causes, label)
	}
	lookups := counters("cache_lookups_total", "Articles looked up in the cache.", "result")
	RegisterReady(register, ready)
	return metrics{
		registry:   registry,
		records:    counter("records_total", "Input records that are finished, readable or not."),
		inputBytes: counter("input_bytes_total", "Bytes in the values of those records."),
		articles: counters("articles_total", "Articles whose results were acknowledged.", "status",
			string(schemas.StatusCurrent), string(schemas.StatusRetracted), string(schemas.StatusDeleted)),
		events:       counters("events_total", "Events found in those articles.", "type"),
		deadLetters:  counters("dead_letters_total", "Records written to the dead-letter topic.", "cause", causes...),
		cacheHits:    lookups.WithLabelValues("hit"),
		cacheMisses:  lookups.WithLabelValues("miss"),
		batchRecords: histogram("batch_records", "Records in a micro-batch.", prometheus.ExponentialBuckets(1, 2, 13)),
		batchTokens:  histogram("batch_tokens", "Estimated tokens in a micro-batch.", prometheus.ExponentialBuckets(250, 2, 13)),
		inputAge: histogram("input_age_seconds", "Time from a record's timestamp to the acknowledgement of its result.",
			prometheus.ExponentialBuckets(0.005, 3, 16)),
		stages: register.NewHistogramVec(prometheus.HistogramOpts{
			Name: "stage_seconds", Help: "Time that a stage of the worker took.", Buckets: prometheus.ExponentialBuckets(0.0005, 2, 18),
		}, []string{"stage"}),
		lag: register.NewGaugeVec(prometheus.GaugeOpts{
			Name: "lag_records", Help: "Offsets of a partition that the worker's group has yet to commit.",
		}, []string{"group", "topic", "partition"}),
	}
}

// RegisterReady adds the gauge that mirrors a readiness probe.
func RegisterReady(register promauto.Factory, ready func() error) {
	register.NewGaugeFunc(prometheus.GaugeOpts{Name: "ready", Help: "1 if /readyz would answer 200, or else 0."}, func() float64 {
		if ready() != nil {
			return 0
		}
		return 1
	})
}

// Registry holds the metrics. The caller may add its own.
func (m *metrics) Registry() *prometheus.Registry { return m.registry }

// CountCacheLookups records the outcome of one read of the cache.
func (m *metrics) CountCacheLookups(hits, misses int) {
	m.cacheHits.Add(float64(hits))
	m.cacheMisses.Add(float64(misses))
}

// CountDeadLetter records a dead letter that was written. The worker cannot count them itself, since a Sink may
// make one of a record that it was asked to publish.
func (m *metrics) CountDeadLetter(cause error) {
	label := causeTooLarge
	for known, name := range causeLabels {
		if errors.Is(cause, known) {
			label = name
		}
	}
	m.deadLetters.WithLabelValues(label).Inc()
}

func (m *metrics) observe(stage string, since time.Time) {
	m.stages.WithLabelValues(stage).Observe(time.Since(since).Seconds())
}

func (m *metrics) gathered(b *batch) {
	if len(b.records) > 0 {
		m.observe(stageGather, b.begun)
		m.batchRecords.Observe(float64(len(b.records)))
		m.batchTokens.Observe(float64(b.tokens))
	}
}

func (m *metrics) acknowledged(b *batch) {
	m.observe(stageTotal, b.begun)
	now, bytes := time.Now(), 0
	for _, records := range [][]kafka.Record{b.accepted, b.rejected} {
		for i := range records {
			bytes += len(records[i].Value)
			m.inputAge.Observe(max(now.Sub(records[i].Time).Seconds(), 0))
		}
		m.records.Add(float64(len(records)))
	}
	m.inputBytes.Add(float64(bytes))
	byType := map[string]int{}
	for i := range b.results {
		result := &b.results[i]
		m.articles.WithLabelValues(string(result.Summary.Status)).Inc()
		for j := range result.Events {
			byType[result.Events[j].Type]++
		}
	}
	for name, count := range byType {
		m.events.WithLabelValues(name).Add(float64(count))
	}
}

func (m *metrics) setLag(group kafka.Group, lag kafka.Offsets) {
	for partition, count := range lag {
		m.lag.WithLabelValues(group.Name, group.Topic, strconv.Itoa(partition)).Set(float64(count))
	}
}
