package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/web"
)

const pageOff = "off"

// pageFlags are the flags of every command that serves the page.
type pageFlags struct {
	Listen    string   `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to serve the page, its API and the feeds, or off. The default is ${default}; :8080 serves other machines too, with no login."`
	PageHosts []string `placeholder:"NAME" help:"Names that the page answers to besides localhost and IP addresses, such as this machine's or a reverse proxy's."`
}

// listenForPage returns nil if the page is off.
func (f pageFlags) listenForPage() (net.Listener, error) {
	if f.Listen == pageOff {
		return nil, nil
	}
	listener, err := listenInRange(f.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the page: %w; change --listen, or set it to %s", err, pageOff)
	}
	return listener, nil
}

func pageURL(address net.Addr) string { return "http://" + address.String() }

// announcePage warns of a page that other machines can reach, since a variable that was set for serve also
// holds for demo and index.
func announcePage(log *slog.Logger, address net.Addr) {
	log.Info("serving the page", "address", pageURL(address))
	if tcp, _ := address.(*net.TCPAddr); tcp == nil || !tcp.IP.IsLoopback() {
		log.Warn("other machines can read the page with no login, as --listen or BIOEVENTS_LISTEN asks", "address", address.String())
	}
}

// servePage serves until ctx ends. It completes config with the flags, and with d for the paste box.
func (f pageFlags) servePage(ctx context.Context, listener net.Listener, d *detector.Detector, config web.Config) error {
	announcePage(config.Log, listener.Addr())
	config.Hosts = f.PageHosts
	config.Detect = func(ctx context.Context, article schemas.Article) (schemas.Result, []web.Attention, error) {
		result, sentences, err := d.Explain(ctx, article)
		attention := make([]web.Attention, len(sentences))
		for i, sentence := range sentences {
			attention[i] = web.Attention(sentence)
		}
		return result, attention, err
	}
	return web.Serve(ctx, listener, config)
}
