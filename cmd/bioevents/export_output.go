package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/bioevents/bioevents/internal/atomicfile"
	"github.com/bioevents/bioevents/sink/export"
)

// outputFlags say where an export goes.
type outputFlags struct {
	Output string `short:"o" placeholder:"PATH" help:"A file that is replaced only once the export is whole, or for standoff a new or empty folder. The default is standard output."`
}

func (f outputFlags) toStdout() bool { return f.Output == "" || f.Output == "-" }

// writeExport has fill write the articles, and reports on standard error. The export gets its ending only if fill
// succeeds. sources are the files that fill reads, which it must not replace.
func (f outputFlags) writeExport(name string, sources []string, fill func(*export.Writer) error) error {
	format, _ := export.Lookup(name) // The flag's enum has refused any other.
	var writer *export.Writer
	complete := func() error {
		if err := fill(writer); err != nil {
			writer.Abort()
			return err
		}
		return writer.Close()
	}
	stream := func(out io.Writer) error {
		writer = format.NewWriter(out)
		return complete()
	}
	var err error
	switch {
	case name == export.Standoff && f.toStdout():
		err = errors.New("standoff has three files for each article: name a new folder for them with --output")
	case name == export.Standoff:
		if writer, err = export.NewFolderWriter(f.Output); err == nil {
			err = complete()
		}
	case !f.toStdout():
		if err = f.prepareFile(sources); err == nil {
			err = atomicfile.Write(f.Output, stream)
		}
	case name == export.TSV:
		err = stream(os.Stdout)
	default:
		err = stream(newJSONLines(os.Stdout))
	}
	if err == nil {
		fmt.Fprintln(os.Stderr, writer.Report())
	}
	return err
}

func (f outputFlags) prepareFile(sources []string) error {
	if output, err := os.Stat(f.Output); err == nil {
		for _, name := range sources {
			if source, err := os.Stat(name); err == nil && os.SameFile(source, output) {
				return fmt.Errorf("--output would replace %s, which is being read", name)
			}
		}
	}
	return atomicfile.Prepare(f.Output)
}
