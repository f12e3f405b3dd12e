package web

import (
	"context"
	"net/http"
)

func (s *server) standing(context.Context, *http.Request) (any, error) {
	var queries []Standing
	if s.Standing != nil {
		queries = s.Standing()
	}
	return map[string]any{"queries": orEmpty(queries)}, nil
}

func (s *server) feed(w http.ResponseWriter, r *http.Request) {
	if s.Feeds == nil {
		http.Error(w, "this server has no standing queries", http.StatusNotFound)
		return
	}
	// The timeout handler also holds the feed in memory until its turn is over.
	http.TimeoutHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := s.reads.take(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		defer s.reads.release()
		s.Feeds.ServeHTTP(w, r)
	}), s.workTimeout, errBusy.Message).ServeHTTP(w, r)
}
