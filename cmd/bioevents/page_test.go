package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/sink/web"
)

func TestPageBeyondLoopbackIsWarnedOf(t *testing.T) {
	for address, want := range map[string]bool{"127.0.0.1:80": false, "[::1]:80": false, "[::]:80": true, "0.0.0.0:80": true, "192.0.2.1:80": true} {
		var log strings.Builder
		announcePage(slog.New(slog.NewTextHandler(&log, nil)), net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address)))
		if got := strings.Contains(log.String(), "level=WARN"); got != want {
			t.Errorf("%s gives %s", address, &log)
		}
	}
}

func TestPasteBoxUsesTheDetector(t *testing.T) {
	d, err := detector.New(detector.Config{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	flags := pageFlags{Listen: "127.0.0.1:0", PageHosts: []string{"events.example"}}
	listener, err := flags.listenForPage()
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- flags.servePage(ctx, listener, d, web.Config{Log: slog.New(slog.DiscardHandler)}) }()
	defer func() {
		stop()
		if err := <-served; err != nil {
			t.Errorf("an orderly stop gives %v", err)
		}
	}()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+listener.Addr().String()+"/api/v1/detect",
		strings.NewReader(`{"abstract":"U0126 blocks ERK2 phosphorylation."}`))
	if err != nil {
		t.Fatal(err)
	}
	request.Host = "events.example"
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var got struct {
		Events    []struct{ Type string }
		Attention []struct{ Tokens []struct{ Weight float64 } }
	}
	if err := json.NewDecoder(response.Body).Decode(&got); err != nil {
		t.Fatal(err)
	}
	if len(got.Events) != 2 || got.Events[1].Type != "Phosphorylation" ||
		len(got.Attention) != 1 || len(got.Attention[0].Tokens) != 5 || got.Attention[0].Tokens[3].Weight <= 0 {
		t.Errorf("status %d: %+v", response.StatusCode, got)
	}
}
