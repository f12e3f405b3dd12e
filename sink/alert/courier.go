package alert

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// The pause after a failure doubles from the first to the longest, and is varied by up to a half either way.
const (
	firstPause   = time.Second
	longestPause = 5 * time.Minute
)

var (
	// errGone is a receiver's word that it wants no more.
	errGone = errors.New("nothing more is sent until its URL or secret changes, or serve starts again")
	// errRefused may be the fault of the one alert, which must not hold up the rest for ever.
	errRefused = errors.New("the alert is set aside, and will be tried again")
)

// busyError is a failure that says how long to wait at least.
type busyError struct {
	answer string
	wait   time.Duration
}

func (e *busyError) Error() string { return e.answer }

// sender is a topic or a webhook. It returns how many of the first letters have arrived. An error is about the next.
type sender interface {
	send(ctx context.Context, letters []letter) (sent int, err error)
}

// courier empties one destination's outbox, in order. Couriers share nothing but the database, and hold no
// transaction while they send.
type courier struct {
	outbox  outbox
	sender  sender
	metrics *metrics
	log     *slog.Logger
	// wake is told when there may be new letters.
	wake chan struct{}
	// stop returns once run has.
	stop func()
}

// run returns when ctx ends or the receiver is gone. It never gives up on a letter.
func (c *courier) run(ctx context.Context) {
	pauses := backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: longestPause, Multiplier: 2, RandomizationFactor: 0.5}
	pauses.Reset()
	failing := false
	for {
		sent, err := c.deliver(ctx)
		if ctx.Err() != nil {
			return
		}
		if sent > 0 && failing {
			c.log.Info("delivering alerts again")
			pauses.Reset()
			failing = false
		}
		if err == nil {
			continue
		}
		c.metrics.failures.WithLabelValues(c.outbox.destination).Inc()
		switch {
		case errors.Is(err, errGone):
			c.log.Error("cannot deliver alerts", "cause", err)
			return
		case errors.Is(err, errRefused):
			c.log.Warn("cannot deliver an alert", "cause", err)
		default:
			failing = true
			pause := pauses.NextBackOff()
			if busy, ok := errors.AsType[*busyError](err); ok {
				pause = max(pause, busy.wait)
			}
			c.log.Warn("cannot deliver alerts", "cause", err, "retry_in", pause.Round(100*time.Millisecond))
			wait(ctx, time.After(pause), nil)
		}
	}
}

// deliver sends some of the letters that are due, or waits until there may be any.
func (c *courier) deliver(ctx context.Context) (sent int, err error) {
	now := time.Now()
	letters, err := c.outbox.due(ctx, now)
	if err != nil {
		return 0, err
	}
	if len(letters) == 0 {
		next, err := c.outbox.nextDue(ctx, now)
		if err == nil {
			wait(ctx, time.After(time.Until(next)), c.wake)
		}
		return 0, err
	}
	sent, err = c.sender.send(ctx, letters)
	c.metrics.delivered.WithLabelValues(c.outbox.destination).Add(float64(sent))
	// What has arrived is recorded also at a stop, or it would be sent again.
	if failed := c.outbox.remove(context.WithoutCancel(ctx), letters[:sent]); failed != nil {
		return 0, failed
	}
	if errors.Is(err, errRefused) {
		if failed := c.outbox.setAside(ctx, letters[sent], time.Now()); failed != nil {
			return sent, failed
		}
		err = fmt.Errorf("alert %s: %w", letters[sent].id, err)
	}
	return sent, err
}

func wait(ctx context.Context, timer <-chan time.Time, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-timer:
	case <-wake:
	}
}
