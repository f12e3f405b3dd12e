package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	probeTimeout   = 5 * time.Second
	maxProbeAnswer = 1000
)

type probeCommand struct {
	URL string `arg:"" optional:"" default:"http://127.0.0.1:9464/readyz" help:"The /readyz or /healthz of run, replay or serve. The default is ${default}."`
}

// Run fails unless the answer is 200.
func (c *probeCommand) Run(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL, nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: probeTimeout}).Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	cause, _ := io.ReadAll(io.LimitReader(response.Body, maxProbeAnswer)) // The status alone is an answer.
	return fmt.Errorf("status %d: %q", response.StatusCode, strings.TrimSpace(string(cause)))
}
