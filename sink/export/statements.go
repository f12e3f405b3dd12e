package export

import (
	"io"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/export/indra"
)

// statements writes a list of INDRA Statements.
type statements struct {
	array
	report *Report
}

func newStatements(out io.Writer, report *Report) encoder {
	return &statements{newArray(out, "[", "]"), report}
}

func (w *statements) write(s *selection) error {
	if s.Summary.Status != schemas.StatusCurrent {
		w.report.leaveOut(reasonRetracted, s.count)
		return nil
	}
	reading := indra.Read(s.Result, s.floor)
	for i, chosen := range s.chosen {
		if reason := reading.LeftOut(i); chosen && reason != "" {
			w.report.leaveOut(string(reason), 1)
		}
	}
	for _, statement := range reading.Statements(s.chosen) {
		if err := w.add(statement); err != nil {
			return err
		}
		w.report.Statements++
	}
	return nil
}
