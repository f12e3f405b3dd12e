package main

import (
	"log/slog"
	"time"
)

// progressInterval is how often a command that works through its input says how far it is.
const progressInterval = 10 * time.Second

// logProgress returns a function that may be given the count at any rate, by one goroutine.
func logProgress(doing string) func(articles int) {
	start, reported := time.Now(), time.Now()
	return func(articles int) {
		if time.Since(reported) >= progressInterval {
			reported = time.Now()
			slog.Info(doing, "articles", articles, "elapsed", time.Since(start).Round(time.Second))
		}
	}
}
