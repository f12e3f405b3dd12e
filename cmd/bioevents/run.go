package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/bioevents/bioevents/consumer"
	"github.com/bioevents/bioevents/consumer/replay"
)

type runCommand struct {
	brokerFlags
	topicFlags
	Group        string `default:"bioevents" help:"Consumer group. Its workers share the partitions; a new group starts at the earliest record, and a replay's name at that replay's end."`
	IgnoreReplay bool   `help:"Carry on from a replay of the group's name even with another model, lexicon or output topic than it had."`
	workerFlags
	metricsFlags
}

// Run works until a signal comes.
func (c *runCommand) Run(ctx context.Context) error {
	c.limitCores()
	server, err := c.serveMetrics()
	if err != nil {
		return err
	}
	defer server.close()
	w, err := c.newWorker(ctx, slog.Default(), server.monitor)
	if err == nil {
		defer w.close()
		err = c.begin(ctx, w)
	}
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	server.announce()
	if err := w.run(ctx); err != nil {
		return err
	}
	slog.Info("stopped")
	return nil
}

// begin makes the last check of start-up, and says what the worker will write.
func (c *runCommand) begin(ctx context.Context, w *worker) error {
	settings, err := w.outputSettings(ctx, c.detectorFlags, c.OutputTopic)
	if err != nil {
		return err
	}
	if !c.IgnoreReplay {
		switch err := c.checkHandover(ctx, w, settings); {
		case errors.Is(err, replay.ErrOtherSettings):
			return fmt.Errorf("%w: use those, or pass --ignore-replay", err)
		case err != nil && ctx.Err() == nil:
			// Under ACLs, a live worker need have no access to the plans.
			w.log.Info("cannot tell whether the group is a replay's; --ignore-replay does not ask", "error", err)
		}
	}
	w.announce(settings)
	c.noteNoGenes(w.log)
	return nil
}

// checkHandover has a client of its own, so that the worker's does not go on asking about the topic of plans.
func (c *runCommand) checkHandover(ctx context.Context, w *worker, settings map[string]string) error {
	client, err := c.connect(w.log, c.InputTopic, replay.PlanTopic(c.InputTopic))
	if err != nil {
		return err
	}
	defer client.Close()
	return replay.CheckHandover(ctx, client, w.config.Group, settings)
}

// newWorker returns a worker that has passed the checks of start-up, and opens no port. monitor may be nil.
func (c *runCommand) newWorker(ctx context.Context, log *slog.Logger, monitor *consumer.Monitor) (*worker, error) {
	if err := c.checkTopicFlags(); err != nil {
		return nil, err
	}
	w := &worker{config: c.consumerConfig(c.Group, c.InputTopic, monitor), log: log}
	if err := w.config.Validate(); err != nil {
		return nil, err
	}
	if err := w.open(c.workerFlags, c.brokerFlags, c.topicNames()); err != nil {
		return nil, err
	}
	if err := w.openOutput(ctx, c.topicFlags); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}
