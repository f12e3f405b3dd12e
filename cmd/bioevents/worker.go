package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/bioevents/bioevents/consumer"
	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/detector/text"
	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink"
)

// batchTokensPerThread is a little above where the detector reaches its full speed.
const batchTokensPerThread = 12_000

// gcPercent is lower than Go's own, because a worker's heap is mostly buffers that hold no pointers: collecting it
// more often costs little. The memory row of make bench shows it.
const gcPercent = 40

// workerFlags are the flags of every command that works as a member of a consumer group.
type workerFlags struct {
	SessionTimeout time.Duration `default:"30s" help:"How long the group waits for a silent worker. A worker has half of it to finish at a signal or a rebalance."`
	BatchTokens    int           `help:"Tokens that close a micro-batch. The default is 12,000 a thread, and twice that on a card."`
	Linger         time.Duration `default:"2ms" help:"How long after the one before a micro-batch that is not full waits for more records."`
	detectorFlags
	cacheFlags
}

func (f workerFlags) consumerConfig(group, topic string, monitor *consumer.Monitor) consumer.Config {
	return consumer.Config{
		Group:       kafka.Group{Name: group, Topic: topic, SessionTimeout: f.SessionTimeout},
		BatchTokens: cmp.Or(f.BatchTokens, f.Device.scaleBatch(batchTokensPerThread*runtime.GOMAXPROCS(0))),
		Linger:      f.Linger,
		Monitor:     monitor,
	}
}

// worker is the wiring that run, replay and demo share.
type worker struct {
	config    consumer.Config
	log       *slog.Logger
	detector  *detector.Detector
	client    *kafka.Client
	topics    streamTopics
	publisher *sink.Publisher
	close     func()
}

// open loads the detector and makes a client for the topics. After an error there is nothing to close.
func (w *worker) open(flags workerFlags, brokers brokerFlags, topics []string, wrappers ...cacheWrapper) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if monitor := w.config.Monitor; monitor != nil {
		wrappers = append(wrappers, func(cache detector.Cache) detector.Cache { return countedCache{cache, monitor} })
	}
	d, closeCache, err := flags.open(flags.cacheFlags, wrappers...)
	if err != nil {
		return err
	}
	client, err := brokers.connect(w.log, topics...)
	if err != nil {
		closeCache()
		return err
	}
	w.detector, w.client = d, client
	w.close = func() {
		client.Close()
		closeCache()
	}
	return nil
}

// openOutput checks the topics, after creating them if that was asked for.
func (w *worker) openOutput(ctx context.Context, flags topicFlags) (err error) {
	if w.topics, err = flags.openTopics(ctx, w.client, w.log); err != nil {
		return err
	}
	config := sink.Config{Output: w.topics.output, DeadLetters: w.topics.deadLetters, Logger: w.log}
	if monitor := w.config.Monitor; monitor != nil {
		config.OnDeadLetter = monitor.CountDeadLetter
	}
	w.publisher, err = sink.NewPublisher(w.client, config)
	return err
}

// outputSettings returns all that decides which messages are written, and where. Models and lexicons go by their contents,
// as messages name them, so workers may keep the files anywhere.
func (w *worker) outputSettings(ctx context.Context, f detectorFlags, topic string) (map[string]string, error) {
	results, err := w.detector.Detect(ctx, []schemas.Article{{PMID: "0"}})
	if err != nil {
		return nil, err
	}
	stamps := results[0].Summary
	return map[string]string{
		"output-topic": topic, "message-format": strconv.Itoa(schemas.Format), "tokeniser": strconv.Itoa(text.Version),
		"engine": f.Engine, "model": stamps.Model, "scheme": stamps.Scheme, "lexicon": stamps.Lexicon,
		"min-confidence": strconv.FormatFloat(f.MinConfidence, 'g', -1, 64),
	}, nil
}

// announce says what the worker's messages will be made by, since a flag that was forgotten shows nowhere else.
func (w *worker) announce(settings map[string]string) {
	w.log.Info("writing events", "topic", settings["output-topic"], "model", settings["model"], "scheme", settings["scheme"],
		"lexicon", cmp.Or(settings["lexicon"], "none"))
}

func (w *worker) run(ctx context.Context) error {
	return consumer.Run(ctx, w.client, w.config, w.detector, w.publisher)
}
