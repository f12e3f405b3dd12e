package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/klauspost/compress/gzhttp"
)

// problem is a failure that the client is told about.
type problem struct {
	status  int
	Message string `json:"error"`
	// Place is where a query has its mistake.
	Place *place `json:"place,omitempty"`
}

// place counts code points, End excluded.
type place struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

func (p *problem) Error() string { return p.Message }

func refusal(status int, format string, values ...any) *problem {
	return &problem{status: status, Message: fmt.Sprintf(format, values...)}
}

// work gives the body of a JSON response.
type work func(ctx context.Context, r *http.Request) (any, error)

// answer does work within its turn and its time. The response is sent after the turn, so a slow client holds none.
func (s *server) answer(t turns, do work) http.HandlerFunc {
	inTurn := func(r *http.Request) (any, error) {
		ctx, cancel := context.WithTimeout(r.Context(), s.workTimeout)
		defer cancel()
		if err := t.take(ctx); err != nil {
			return nil, err
		}
		defer t.release()
		body, err := do(ctx, r)
		if err != nil && ctx.Err() != nil {
			err = refusal(http.StatusServiceUnavailable, "This took more than %v. Try a narrower query.", s.workTimeout)
		}
		return body, err
	}
	return gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := inTurn(r); err != nil {
			s.fail(w, r, err)
		} else {
			writeJSON(w, http.StatusOK, body)
		}
	}))
}

// fail keeps the cause of an unforeseen error, which may name files, for the log.
func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	p, foreseen := errors.AsType[*problem](err)
	if !foreseen {
		s.Log.Error("a request failed", "path", r.URL.Path, "error", err)
		p = refusal(http.StatusInternalServerError, "The server failed. Its log has the cause.")
	}
	if p.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	writeJSON(w, p.status, p)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Only a client that has gone makes this fail.
}

// orEmpty makes a list [] in JSON, never null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
