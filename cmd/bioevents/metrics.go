package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/bioevents/bioevents/consumer"
	"github.com/bioevents/bioevents/detector"
)

const (
	metricsOff         = "off"
	metricsTimeout     = 30 * time.Second
	metricsIdleTimeout = 5 * time.Minute
)

// metricsFlags are the flags of every command that serves metrics.
type metricsFlags struct {
	MetricsListen string `default:"127.0.0.1:9464-9563" placeholder:"HOST:PORT" help:"Where to serve /metrics, /healthz and /readyz, or off. Of a range of ports, the first free one is taken. The default is ${default}; :9464 serves other machines too."`
}

// metricsServer serves a worker's monitor. With no listener, the monitor only logs.
type metricsServer struct {
	monitor  *consumer.Monitor
	listener net.Listener
	http     *http.Server
}

func (f metricsFlags) serveMetrics() (*metricsServer, error) {
	monitor := consumer.NewMonitor(slog.Default())
	s, err := f.serveProbes(monitor.Registry(), monitor.Healthy, monitor.Ready)
	if err == nil {
		s.monitor = monitor
	}
	return s, err
}

// serveProbes is serveMetrics for a command that is no worker. The server has no monitor.
func (f metricsFlags) serveProbes(registry *prometheus.Registry, healthy, ready func() error) (*metricsServer, error) {
	s := &metricsServer{}
	if f.MetricsListen == metricsOff {
		return s, nil
	}
	var err error
	if s.listener, err = listenInRange(f.MetricsListen); err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w; change --metrics-listen, or set it to %s", err, metricsOff)
	}
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.Handle("GET /healthz", probeHandler(healthy))
	routes.Handle("GET /readyz", probeHandler(ready))
	s.http = &http.Server{Handler: routes, ReadTimeout: metricsTimeout, WriteTimeout: metricsTimeout, IdleTimeout: metricsIdleTimeout}
	go func() {
		if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("metrics are no longer served", "error", err)
		}
	}()
	return s, nil
}

// announce comes after the checks of start-up, so that a failure of those is the only line.
func (s *metricsServer) announce() {
	if s.listener != nil {
		slog.Info("serving /metrics, /healthz and /readyz", "address", s.listener.Addr().String())
	}
}

func (s *metricsServer) close() {
	if s.http != nil {
		_ = s.http.Close() // The process is about to exit.
	}
}

// listenInRange listens on HOST:PORT, or on the first free port of HOST:FIRST-LAST.
func listenInRange(address string) (net.Listener, error) {
	host, ports, splitErr := net.SplitHostPort(address)
	low, high, isRange := strings.Cut(ports, "-")
	if !isRange {
		high = low
	}
	first, firstErr := strconv.ParseUint(low, 10, 16)
	last, lastErr := strconv.ParseUint(high, 10, 16)
	if errors.Join(splitErr, firstErr, lastErr) != nil || first > last {
		return nil, fmt.Errorf("%q is not of the form HOST:PORT or HOST:FIRST-LAST", address)
	}
	for port := first; ; port++ {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.FormatUint(port, 10)))
		if port == last || !errors.Is(err, syscall.EADDRINUSE) {
			return listener, err
		}
	}
}

func probeHandler(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	}
}

// countedCache counts hits and misses.
type countedCache struct {
	detector.Cache
	monitor *consumer.Monitor
}

func (c countedCache) Get(ctx context.Context, keys []string) [][]byte {
	values, hits := c.Cache.Get(ctx, keys), 0
	for _, value := range values {
		if value != nil {
			hits++
		}
	}
	c.monitor.CountCacheLookups(hits, len(keys)-hits)
	return values
}
