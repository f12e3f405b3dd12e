package main

import (
	"errors"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestProbe(t *testing.T) {
	ready := httptest.NewServer(probeHandler(func() error { return nil }))
	probe := probeCommand{URL: ready.URL}
	if err := probe.Run(t.Context()); err != nil {
		t.Errorf("a ready server: %v", err)
	}
	ready.Close()
	if probe.Run(t.Context()) == nil {
		t.Error("a server that has stopped passed")
	}

	stalled := httptest.NewServer(probeHandler(func() error { return errors.New("waiting for the detector") }))
	defer stalled.Close()
	probe.URL = stalled.URL
	if err := probe.Run(t.Context()); err == nil || !strings.Contains(err.Error(), `503: "waiting for the detector"`) {
		t.Errorf("a stalled server: got %v, want its status and cause", err)
	}
}
