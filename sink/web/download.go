package web

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/bioevents/bioevents/sink/export"
	"github.com/bioevents/bioevents/sink/query"
)

// download streams all of a query's hits.
func (s *server) download(w http.ResponseWriter, r *http.Request) {
	q, queryErr := queryOf(r)
	format, formatErr := formatOf(r)
	if err := cmp.Or(queryErr, formatErr); err != nil {
		s.fail(w, r, err)
		return
	}
	// Downloads are long, so there is no point in waiting for one to end.
	select {
	case s.downloads <- struct{}{}:
		defer s.downloads.release()
	default:
		s.fail(w, r, refusal(http.StatusServiceUnavailable, "%d downloads are running. Try again when one has ended.", concurrentDownloads))
		return
	}
	w.Header().Set("Content-Type", format.MediaType)
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="bioevents-%s%s"`, format.Name, format.Extension))
	if r.Method == http.MethodHead {
		return
	}

	ctx, cancel := context.WithTimeout(r.Context(), downloadTimeout)
	defer cancel()
	writer := format.NewWriter(patientWriter{w, http.NewResponseController(w)})
	if err := s.export(ctx, q, writer); err != nil {
		if r.Context().Err() == nil {
			s.Log.Warn("a download was cut short", "error", err)
		}
		// Breaking the connection is the only way left to tell the client that the file is not whole.
		panic(http.ErrAbortHandler)
	}
	s.Log.Info("sent a download", "report", writer.Report().String())
}

func formatOf(r *http.Request) (export.Format, error) {
	if format, ok := export.Lookup(r.URL.Query().Get("format")); ok {
		return format, nil
	}
	var names []string
	for _, format := range export.Formats() {
		names = append(names, format.Name)
	}
	return export.Format{}, refusal(http.StatusBadRequest, "The format must be one of %s.", strings.Join(names, ", "))
}

func (s *server) export(ctx context.Context, q *query.Query, writer *export.Writer) error {
	if err := writer.WriteHits(ctx, s.Index, q); err != nil {
		writer.Abort()
		return err
	}
	return writer.Close()
}

// patientWriter gives each write its own deadline in place of the whole response's, so that only a client that
// has stopped reading is cut off.
type patientWriter struct {
	io.Writer
	control *http.ResponseController
}

func (p patientWriter) Write(data []byte) (int, error) {
	if err := p.control.SetWriteDeadline(time.Now().Add(transferTimeout)); err != nil {
		return 0, err
	}
	return p.Writer.Write(data)
}
