// Package export writes results in the formats of curation tools, one article at a time.
package export

import (
	"io"
	"slices"

	"github.com/bioevents/bioevents/schemas"
)

// Format is a way to write results.
type Format struct {
	// Name is what users type, and Title what they read.
	Name, Title string
	// Extension, with its dot, and MediaType describe what NewWriter's output is.
	Extension, MediaType string

	open func(io.Writer, *Report) encoder
}

// The names of the formats.
const (
	TSV      = "tsv"
	INDRA    = "indra"
	BioC     = "bioc"
	Standoff = "standoff"
	JSON     = "json"
)

// Formats lists every format.
func Formats() []Format {
	return []Format{
		{TSV, "TSV", ".tsv", "text/tab-separated-values; charset=utf-8", newTable},
		{INDRA, "INDRA Statements", ".indra.json", "application/json", newStatements},
		{BioC, "BioC JSON", ".bioc.json", "application/json", newCollection},
		{Standoff, "BioNLP standoff", ".tar.gz", "application/gzip", newStandoffArchive},
		{JSON, "JSON messages", ".jsonl", "application/jsonl", newMessages},
	}
}

// Lookup finds a format by its name.
func Lookup(name string) (Format, bool) {
	formats := Formats()
	at := slices.IndexFunc(formats, func(f Format) bool { return f.Name == name })
	if at < 0 {
		return Format{}, false
	}
	return formats[at], true
}

// encoder is what differs between formats. It counts in the Report what it leaves out.
type encoder interface {
	write(*selection) error
	finish() error
	abort()
}

// Writer is one export. Its memory does not grow with the number of articles. It is not safe for concurrent use.
type Writer struct {
	encoder encoder
	report  Report
}

// NewWriter starts an export. Except in standoff, each write to out is of whole lines, and nothing is written before
// the first article or Close.
func (f Format) NewWriter(out io.Writer) *Writer {
	w := &Writer{report: Report{Format: f.Title}}
	w.encoder = f.open(out, &w.report)
	return w
}

// Write exports an article. chosen has the indexes in r.Events of the events that are wanted; nil means all. What
// governs a chosen event is never lost, since the event may mean the opposite without it.
func (w *Writer) Write(r *schemas.Result, chosen []int) error {
	return w.write(newSelection(r, chosen))
}

func (w *Writer) write(s *selection) error {
	w.report.count(s)
	return w.encoder.write(s)
}

// Close writes the ending that makes the export whole. Call it only if nothing has failed, and otherwise Abort.
func (w *Writer) Close() error { return w.encoder.finish() }

// Abort ends an export so that its readers refuse it or see that it is cut short. JSON messages have no way to say so.
func (w *Writer) Abort() { w.encoder.abort() }

// Report says what has been written and left out so far.
func (w *Writer) Report() *Report { return &w.report }
