package alert

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/bioevents/bioevents/schemas"
)

// The reasons for which a match raises no alert.
const (
	quietBeforeStart = "before_start"
	quietTooOld      = "too_old"
	quietRepeat      = "repeat"
)

type metrics struct {
	raised, quiet, delivered, failures *prometheus.CounterVec
	queries, fileGood                  prometheus.Gauge
}

// newMetrics takes a nil registerer too. No label holds a query's name, of which there may be thousands.
func newMetrics(registerer prometheus.Registerer, s store) *metrics {
	register := promauto.With(registerer)
	counters := func(name, help, label string) *prometheus.CounterVec {
		return register.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	m := &metrics{
		raised:    counters("alerts_total", "Alerts raised.", "type"),
		quiet:     counters("alert_quiet_matches_total", "Matches that raised no alert.", "reason"),
		delivered: counters("alert_deliveries_total", "Alerts that a destination has accepted.", "destination"),
		failures:  counters("alert_delivery_failures_total", "Attempts to deliver that failed.", "destination"),
		queries:   register.NewGauge(prometheus.GaugeOpts{Name: "alert_queries", Help: "Standing queries in use."}),
		fileGood:  register.NewGauge(prometheus.GaugeOpts{Name: "alert_file_ok", Help: "0 while the alerts file's last edit is refused, or else 1."}),
	}
	// Prometheus sees no increase in a series' first sample.
	for _, alertType := range []schemas.AlertType{schemas.AlertMatch, schemas.AlertRetraction, schemas.AlertDeletion} {
		m.raised.WithLabelValues(string(alertType))
	}
	for _, reason := range []string{quietBeforeStart, quietTooOld, quietRepeat} {
		m.quiet.WithLabelValues(reason)
	}
	if registerer != nil {
		registerer.MustRegister(backlogCollector{
			store:  s,
			size:   prometheus.NewDesc("alert_backlog", "Alerts that a destination is owed.", []string{"destination"}, nil),
			oldest: prometheus.NewDesc("alert_backlog_age_seconds", "Age of the oldest of them.", []string{"destination"}, nil),
		})
	}
	return m
}

// backlogCollector reads the outbox at each scrape, so its figures hold across restarts.
type backlogCollector struct {
	store        store
	size, oldest *prometheus.Desc
}

func (c backlogCollector) Describe(to chan<- *prometheus.Desc) {
	to <- c.size
	to <- c.oldest
}

func (c backlogCollector) Collect(to chan<- prometheus.Metric) {
	backlogs, err := c.store.backlogs(context.Background())
	if err != nil {
		to <- prometheus.NewInvalidMetric(c.size, err)
	}
	for _, b := range backlogs {
		to <- prometheus.MustNewConstMetric(c.size, prometheus.GaugeValue, float64(b.letters), b.destination)
		to <- prometheus.MustNewConstMetric(c.oldest, prometheus.GaugeValue, time.Since(b.oldest).Seconds(), b.destination)
	}
}
