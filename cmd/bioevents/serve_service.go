package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/sink/alert"
	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/web"
)

// service is the wiring of index, alerts and page that serve and demo share.
type service struct {
	log     *slog.Logger
	monitor *serviceMonitor
	client  *kafka.Client
	topic   string
	index   *index.Index
	// alerts and listener are nil where they were not asked for.
	alerts   *alert.Alerts
	listener net.Listener
	page     pageFlags
	detector *detector.Detector
	// closers release the rest, in the order of opening.
	closers []func()
}

// openService returns a service that has passed the checks of start-up. The index file is touched only after the
// checks that do not need it.
func (c *serveCommand) openService(ctx context.Context, log *slog.Logger, monitor *serviceMonitor) (*service, error) {
	s := &service{log: log, monitor: monitor, topic: c.Topic, page: c.pageFlags}
	if err := s.open(ctx, c); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *service) open(ctx context.Context, c *serveCommand) error {
	topics, err := c.topicNames()
	if err != nil {
		return err
	}
	config := alert.Config{EventsTopic: c.Topic, Metrics: s.monitor.prefixed, Logger: s.log}
	if c.Alerts != "" {
		if config.File, err = alert.ReadFile(c.Alerts); err != nil {
			return err
		}
	}
	lexicon := geneNames(c.Genes)
	if lexicon != nil {
		// A bad file must stop the start, and not the first batch of articles.
		if _, err := lexicon(""); err != nil {
			return err
		}
	}
	if err := s.openPage(c); err != nil {
		return err
	}
	if s.client, err = c.connect(s.log, topics...); err != nil {
		return err
	}
	s.closers = append(s.closers, s.client.Close)
	if _, err := openTopic(ctx, s.client, s.log, expiringSpec(c.Topic, c.Partitions), c.CreateTopics, c.Replicas); err != nil {
		return err
	}
	for _, name := range topics[1:] {
		config.AlertsTopic, err = openTopic(ctx, s.client, s.log, expiringSpec(name, 1), c.CreateTopics, c.Replicas)
		if errors.Is(err, errMissingTopic) {
			return fmt.Errorf("%w, or --alerts-topic %s", err, alertsTopicOff)
		} else if err != nil {
			return err
		}
	}
	if s.index, err = c.openIndexToWrite(ctx); err != nil {
		return err
	}
	s.index.UseLexicon(lexicon)
	if config.File == nil {
		return s.refuseToPassAlerts(ctx)
	}
	config.Index, config.Client = s.index, s.client
	s.alerts, err = alert.Open(ctx, config)
	return err
}

// refuseToPassAlerts keeps a forgotten flag from reading on, past articles that could then never alert.
func (s *service) refuseToPassAlerts(ctx context.Context) error {
	saved, err := alert.Saved(ctx, s.index)
	if err == nil && saved > 0 {
		err = fmt.Errorf(`the index has standing queries (%d), which would miss every article from now on: pass --alerts, `+
			`or to end them pass it once a file of "queries: {}"`, saved)
	}
	return err
}

func (s *service) openPage(c *serveCommand) (err error) {
	if s.listener, err = c.listenForPage(); err != nil || s.listener == nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = s.listener.Close() }) // Serving has closed it, unless start-up failed.
	d, closeDetector, err := c.open(cacheFlags{})
	if err != nil {
		return err
	}
	s.detector, s.closers = d, append(s.closers, closeDetector)
	return nil
}

// run returns nil once ctx has ended and every part has stopped. If a part fails, the others are stopped too.
func (s *service) run(ctx context.Context) error {
	parts, ctx := errgroup.WithContext(ctx)
	follow, page := index.FollowConfig{Topic: s.topic, Log: s.log}, web.Config{Index: s.index, Log: s.log}
	if s.alerts != nil {
		follow.Hook, follow.Committed = s.alerts.Hook, s.alerts.Committed
		page.Standing, page.Feeds = s.standing, s.alerts.Feeds()
		parts.Go(func() error { return s.alerts.Run(ctx) })
	}
	if s.listener != nil {
		parts.Go(func() error { return s.page.servePage(ctx, s.listener, s.detector, page) })
	}
	parts.Go(func() error { return s.index.Follow(ctx, s.client, follow) })
	parts.Go(func() error {
		s.monitor.watch(ctx, s.client, s.topic, s.index)
		return nil
	})
	return parts.Wait()
}

func (s *service) standing() (list []web.Standing) {
	for _, q := range s.alerts.Standing() {
		list = append(list, web.Standing(q))
	}
	return list
}

func (s *service) close() error {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
	if s.index == nil {
		return nil
	}
	return s.index.Close()
}
