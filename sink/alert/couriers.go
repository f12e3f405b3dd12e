package alert

import "context"

// couriers keeps one courier at work for each destination. One goroutine uses it.
type couriers struct {
	alerts        *Alerts
	byDestination map[string]*courier
	webhooks      map[string]endpoint
}

// assign makes the couriers those of a file. A webhook that is unchanged keeps its courier, and so its pauses.
func (s *couriers) assign(ctx context.Context, file *File) error {
	for name, was := range s.webhooks {
		if file.webhooks[name] != was {
			s.byDestination[webhookDestination+name].stop()
			delete(s.byDestination, webhookDestination+name)
		}
	}
	s.webhooks = file.webhooks
	for name, e := range file.webhooks {
		hook, err := newWebhook(e)
		if err == nil {
			err = s.engage(ctx, webhookDestination+name, hook)
		}
		if err != nil {
			return err
		}
	}
	if config := &s.alerts.config; config.AlertsTopic.Name != "" {
		if err := s.engage(ctx, topicDestination, topic{config.Client, config.AlertsTopic}); err != nil {
			return err
		}
	}

	backlogs, err := s.alerts.store.backlogs(ctx)
	if err != nil {
		return err
	}
	for _, b := range backlogs {
		if s.byDestination[b.destination] == nil {
			s.alerts.log.Warn("keeping the alerts of a destination that is no longer in use, in case it comes back", "to", b.destination, "alerts", b.letters)
		}
	}
	s.alerts.log.Info("standing queries are in use", "queries", len(file.queries), "webhooks", len(file.webhooks))
	return nil
}

func (s *couriers) engage(ctx context.Context, destination string, to sender) error {
	if s.byDestination[destination] != nil {
		return nil
	}
	a := s.alerts
	c := &courier{outbox: outbox{a.store, destination}, sender: to, metrics: a.metrics, log: a.log.With("to", destination), wake: make(chan struct{}, 1)}
	if err := c.outbox.bringBack(ctx); err != nil {
		return err
	}
	a.metrics.delivered.WithLabelValues(destination)
	a.metrics.failures.WithLabelValues(destination)
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	c.stop = func() {
		cancel()
		<-done
	}
	s.byDestination[destination] = c
	go func() {
		defer close(done)
		c.run(ctx)
	}()
	return nil
}

func (s *couriers) wake() {
	for _, c := range s.byDestination {
		nudge(c.wake)
	}
}

func (s *couriers) dismissAll() {
	for _, c := range s.byDestination {
		c.stop()
	}
}

// nudge leaves a signal in a channel that has room for one.
func nudge(signals chan<- struct{}) {
	select {
	case signals <- struct{}{}:
	default:
	}
}
