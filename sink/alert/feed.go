package alert

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	feedsPath  = "/feeds/"
	feedSuffix = ".atom"
	// feedEntries is a page of a feed, and is meant to hold a day's alerts of a broad query.
	feedEntries = 200
)

// Standing describes a query that is in use.
type Standing struct {
	Name  string `json:"name"`
	Query string `json:"query"`
	// Feed is the path of its Atom feed.
	Feed string `json:"feed"`
	// Since is when its name was first seen.
	Since time.Time `json:"since"`
}

// Standing returns the queries in the file's order.
func (a *Alerts) Standing() []Standing {
	queries := a.current.Load().queries
	list := make([]Standing, len(queries))
	for i := range queries {
		list[i] = queries[i].describe()
	}
	return list
}

func (q *activeQuery) describe() Standing {
	return Standing{Name: q.name, Query: q.text, Feed: feedsPath + q.name + feedSuffix, Since: q.start.Time}
}

// Feeds serves each query's Atom feed at /feeds/NAME.atom, newest first, in pages as in RFC 5005.
func (a *Alerts) Feeds() http.Handler { return http.HandlerFunc(a.serveFeed) }

func (a *Alerts) serveFeed(w http.ResponseWriter, r *http.Request) {
	q := a.current.Load().byName[strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, feedsPath), feedSuffix)]
	if q == nil {
		http.Error(w, "there is no standing query of this name", http.StatusNotFound)
		return
	}
	page := feedPage{Standing: q.describe()}
	before := int64(math.MaxInt64)
	if given := r.URL.Query().Get("before"); given != "" {
		var err error
		if before, err = strconv.ParseInt(given, 10, 64); err != nil {
			http.Error(w, "before must be a whole number, as in the feed's link to its next page", http.StatusBadRequest)
			return
		}
		page.self = fmt.Sprint("?before=", before)
	}
	entries, err := collect(r.Context(), a.store.Reader(), scanEntry,
		`SELECT seq, body FROM alert_history WHERE query = ? AND seq < ? ORDER BY seq DESC LIMIT ?`, q.name, before, feedEntries+1)
	if page.entries = entries; len(entries) > feedEntries {
		page.entries, page.next = entries[:feedEntries], fmt.Sprint("?before=", entries[feedEntries-1].seq)
	}
	var document []byte
	if err == nil {
		document, err = page.atom()
	}
	if err != nil {
		if r.Context().Err() == nil {
			a.log.Error("cannot serve a feed", "query", q.name, "cause", err)
		}
		http.Error(w, "the feed cannot be read; the log says why", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/atom+xml; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache")
	// Last-Modified counts whole seconds, and would hide an alert raised in the second of a reader's last visit.
	w.Header().Set("ETag", fmt.Sprintf(`"%016x"`, xxh3.Hash(document)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(document))
}
