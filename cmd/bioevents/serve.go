package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/bioevents/bioevents/internal/kafka"
)

const alertsTopicOff = "off"

type serveCommand struct {
	indexFlags
	pageFlags
	Topic        string `default:"events" help:"Topic of events. A new index starts at its earliest record. No consumer group is used."`
	Alerts       string `placeholder:"FILE" help:"YAML file of standing queries and their webhooks. It is read again when it changes."`
	AlertsTopic  string `default:"alerts" help:"Topic that gets every alert, or off. It is used only with --alerts."`
	CreateTopics bool   `help:"Create the topics that are missing."`
	Partitions   int    `default:"12" help:"Partitions of a topic of events that is created. A topic of alerts gets one."`
	Replicas     int    `placeholder:"N" help:"Replicas of a topic that is created. The default is 3, or every broker of a smaller cluster."`
	brokerFlags
	detectorFlags
	metricsFlags
}

// Help is shown below the command's summary.
func (c *serveCommand) Help() string {
	return "The detector's flags apply only to abstracts that are pasted into the page. --genes also looks up the gene names in queries."
}

// Run serves until a signal comes.
func (c *serveCommand) Run(ctx context.Context) error {
	c.limitCores()
	monitor := newServiceMonitor(slog.Default())
	probes, err := c.serveProbes(monitor.registry, monitor.healthy, monitor.ready)
	if err != nil {
		return err
	}
	defer probes.close()
	s, err := c.openService(ctx, slog.Default(), monitor)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	probes.announce()
	if err := errors.Join(s.run(ctx), s.close()); err != nil {
		return err
	}
	slog.Info("stopped")
	return nil
}

// topicNames returns the topic of events, and then the topic of alerts if one is used.
func (c *serveCommand) topicNames() ([]string, error) {
	names := []string{c.Topic}
	if c.Alerts != "" && c.AlertsTopic != alertsTopicOff {
		if c.AlertsTopic == c.Topic {
			return nil, fmt.Errorf("the alerts topic is the topic of events, %q: change --alerts-topic", c.Topic)
		}
		names = append(names, c.AlertsTopic)
	}
	for _, name := range names {
		if err := kafka.CheckTopicName(name); err != nil {
			return nil, err
		}
	}
	return names, checkTopicSize(c.Partitions, c.Replicas)
}
