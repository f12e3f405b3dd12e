package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// The limits on what clients can make the server do.
const (
	// A URL may spell each character of a query in 12 bytes.
	maxHeaderBytes = 256 << 10
	// maxPasted is in code points. JSON may spell one in 12 bytes.
	maxPasted    = 20_000
	maxBodyBytes = 256 << 10

	concurrentReads      = 4
	concurrentDetections = 2
	concurrentDownloads  = 2

	// workTimeout covers the wait for a turn, and the work.
	workTimeout = 10 * time.Second
	// transferTimeout is how long a client may take to send a request, or to accept a response or more of a download.
	transferTimeout = 30 * time.Second
	downloadTimeout = 15 * time.Minute
	idleTimeout     = 2 * time.Minute
)

// Trusted Types with no policy make the browser refuse to parse any string as markup.
var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-cache",
}

// guard sets the headers of every response, and refuses what another site could make a visitor's browser ask.
func (s *server) guard(next http.Handler) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case !s.answersTo(r.Host):
			s.fail(w, r, refusal(http.StatusForbidden, "This server does not answer to that name. Use its IP address or localhost, or add the name to --page-hosts."))
		case crossOrigin.Check(r) != nil:
			s.fail(w, r, refusal(http.StatusForbidden, "Requests from other sites are refused."))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo stops DNS rebinding, in which a site points a name of its own at this server. That cannot be done with
// localhost or a bare address.
func (s *server) answersTo(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	host = strings.TrimSuffix(strings.Trim(host, "[]"), ".")
	_, err := netip.ParseAddr(host)
	isHost := func(name string) bool { return strings.EqualFold(name, host) }
	return err == nil || isHost("localhost") || slices.ContainsFunc(s.Hosts, isHost)
}

func checkHosts(hosts []string) error {
	for _, host := range hosts {
		if host == "" || strings.ContainsAny(host, ":/* ") {
			return fmt.Errorf("the page's host %q must be a bare name such as events.example.org, with no scheme, port or wildcard", host)
		}
	}
	return nil
}

// turns bounds how many requests of one kind are worked on at a time.
type turns chan struct{}

var errBusy = refusal(http.StatusServiceUnavailable, "The server is busy. Try again in a moment.")

// take waits for a turn until ctx ends. The caller gives it back with release.
func (t turns) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return errBusy
	}
}

func (t turns) release() { <-t }
