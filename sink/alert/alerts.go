// Package alert runs standing queries against the articles that an index applies, and tells a Kafka topic, webhooks
// and Atom feeds of each match.
//
// An alert is recorded in the transaction that applies its article, so it is raised exactly once whatever crashes.
// Delivery comes afterwards, from that record, and is at least once.
package alert

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/sink/index"
)

// lookInterval is the pause between two looks at the alerts file.
const lookInterval = 500 * time.Millisecond

// Config says what to watch for, and where.
type Config struct {
	File  *File
	Index *index.Index
	// Client can use EventsTopic, which the index follows, and AlertsTopic.
	Client      *kafka.Client
	EventsTopic string
	// AlertsTopic gets every alert, unless it is the zero Topic.
	AlertsTopic kafka.Topic
	// Metrics may be nil.
	Metrics prometheus.Registerer
	// Logger is by default slog.Default.
	Logger *slog.Logger
}

// Alerts is the standing queries of one index. It is safe for concurrent use.
type Alerts struct {
	config  Config
	log     *slog.Logger
	store   store
	metrics *metrics
	current atomic.Pointer[querySet]
	// raised says that the transaction under way has new letters, and committed is told when they can be read.
	raised    atomic.Bool
	committed chan struct{}
	// These explain the first silence of each kind. Such matches are too many to log.
	toldBeforeStart, toldTooOld sync.Once
}

// Open takes up the file's queries. The index must then follow its topic with Hook and Committed.
func Open(ctx context.Context, config Config) (*Alerts, error) {
	if config.AlertsTopic.Name != "" {
		if err := (topic{Topic: config.AlertsTopic}).validate(); err != nil {
			return nil, err
		}
	}
	a := &Alerts{
		config: config, log: cmp.Or(config.Logger, slog.Default()), committed: make(chan struct{}, 1),
		store: store{config.Index},
	}
	if err := a.store.create(ctx); err != nil {
		return nil, err
	}
	a.metrics = newMetrics(config.Metrics, a.store)
	return a, a.install(ctx, config.File)
}

func (a *Alerts) install(ctx context.Context, file *File) error {
	starts, err := a.settleStarts(ctx, file.queries)
	if err != nil {
		return fmt.Errorf("saving the standing queries: %w", err)
	}
	a.current.Store(newQuerySet(file, starts, a.config.AlertsTopic.Name != ""))
	a.metrics.queries.Set(float64(len(file.queries)))
	a.metrics.fileGood.Set(1)
	return nil
}

// Committed is the index's call after each transaction.
func (a *Alerts) Committed() {
	if a.raised.Swap(false) {
		nudge(a.committed)
	}
}

// Run delivers alerts and takes up edits of the file, until ctx ends. It fails only if the index cannot be written.
func (a *Alerts) Run(ctx context.Context) error {
	staff := couriers{alerts: a, byDestination: map[string]*courier{}}
	defer staff.dismissAll()
	edits := watcher{path: a.config.File.path, judged: a.config.File.sources}
	looks := time.NewTicker(lookInterval)
	defer looks.Stop()

	err := staff.assign(ctx, a.config.File)
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-a.committed:
			staff.wake()
		case <-looks.C:
			file, fault := edits.look()
			if fault != nil {
				a.metrics.fileGood.Set(0)
				a.log.Error("keeping the standing queries as they were", "cause", fault)
			} else if file != nil {
				if err = a.install(ctx, file); err == nil {
					err = staff.assign(ctx, file)
				}
			}
		}
	}
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}
