package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime"
	"time"

	"golang.org/x/term"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/internal/pubmed"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/export"
)

const (
	// detectBytesPerThread sizes a batch: about 12,000 tokens a thread.
	detectBytesPerThread = 80 << 10
	// detectJobs is how many batches are under way at most, so that one can wait for Redis and one be encoded
	// while another has the cores.
	detectJobs = 3
	// detectReadAhead is how many articles may wait for a place in a batch.
	detectReadAhead = 16
	// detectGrace is how long a signal waits for standard output to take the rest of a write.
	detectGrace = 2 * time.Second
)

var (
	errInterrupted  = errors.New("interrupted: the output is incomplete")
	errSkippedInput = errors.New("skipped bad input, named above")
)

type detectCommand struct {
	Files  []string `arg:"" optional:"" name:"file" help:"PubMed XML, MEDLINE text, PubTator, JSON, CSV, TSV or plain text, gzipped or not. The default, or -, is standard input."`
	Format string   `default:"json" enum:"json,tsv,indra,bioc,standoff" help:"What to write: the topic's messages (json), a table (tsv), INDRA Statements (indra), BioC JSON (bioc) or BioNLP standoff (standoff)."`
	outputFlags
	detectorFlags
	cacheFlags
}

// Run prints the messages of every article that can be read, and fails if there was input that could not.
func (c *detectCommand) Run(ctx context.Context) error {
	c.limitCores()
	d, closeCache, err := c.open(c.cacheFlags)
	if err != nil {
		return err
	}
	defer closeCache()
	if len(c.Files) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(os.Stderr, "Type or paste an abstract, then an empty line. Ctrl-D ends.")
	}

	stream := c.newStream(d)
	stream.out = newJSONLines(os.Stdout)
	if _, shown := terminalOf(os.Stdout); shown && c.toStdout() {
		stream.progress = nil // The results are progress enough.
	}
	done := make(chan error, 1)
	go func() {
		if articles := pubmed.Read(c.Files, os.Stdin); c.Format == export.JSON && c.toStdout() {
			done <- stream.run(ctx, articles)
		} else {
			done <- c.export(ctx, stream, articles)
		}
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(detectGrace):
	}
	return errInterrupted
}

// detectStream turns articles into lines of messages, in order and in bounded memory.
type detectStream struct {
	detect        func(context.Context, []schemas.Article) ([]schemas.Result, error)
	batchBytes    int
	out, problems io.Writer
	// export, if set, is given the results in place of out.
	export func(*schemas.Result) error
	// wholeFiles makes a file that is missing or cut short the end of the stream.
	wholeFiles bool
	// progress, if set, is told how many records have been written, after each batch.
	progress func(records int)
}

// newStream returns a stream with no output yet, which logs its progress.
func (f detectorFlags) newStream(d *detector.Detector) detectStream {
	return detectStream{
		detect: d.Detect, batchBytes: f.Device.scaleBatch(runtime.GOMAXPROCS(0) * detectBytesPerThread), problems: os.Stderr,
		progress: logProgress("detecting"),
	}
}

type detectInput struct {
	article schemas.Article
	err     error
}

type detectOutput struct {
	lines   []byte
	results []schemas.Result
	err     error
}

// run starts a batch when it is full or when nothing else is under way. So a slow pipe is answered article by
// article, and a file in full batches, with no timer.
func (s detectStream) run(ctx context.Context, articles iter.Seq2[schemas.Article, error]) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		inputs    = s.readAhead(ctx, articles)
		batch     []schemas.Article
		size, bad int
		written   int
		jobs      []<-chan detectOutput
		spare     []byte
	)
	for inputs != nil || len(batch) > 0 || len(jobs) > 0 {
		full := size >= s.batchBytes
		if len(batch) > 0 && (len(jobs) == 0 || len(jobs) < detectJobs && (full || inputs == nil)) {
			jobs = append(jobs, s.start(ctx, batch, spare))
			batch, size, spare = nil, 0, nil
			continue
		}
		var next <-chan detectInput
		if !full {
			next = inputs
		}
		var oldest <-chan detectOutput
		if len(jobs) > 0 {
			oldest = jobs[0]
		}
		select {
		case input, more := <-next:
			switch {
			case !more:
				inputs = nil
			case s.wholeFiles && losesFile(input.err):
				return fmt.Errorf("%w; the export is incomplete", input.err)
			case input.err != nil:
				bad++
				_, _ = fmt.Fprintln(s.problems, input.err)
			default:
				batch = append(batch, input.article)
				size += articleBytes(&input.article)
			}
		case output := <-oldest:
			if err := s.write(output); err != nil {
				return err
			}
			jobs, spare = jobs[1:], output.lines[:0]
			if written += len(output.results); s.progress != nil {
				s.progress(written)
			}
		case <-ctx.Done():
			return errInterrupted
		}
	}
	return skippedInput(bad)
}

func (s detectStream) write(output detectOutput) error {
	if output.err != nil {
		return output.err
	}
	if s.export == nil {
		_, err := s.out.Write(output.lines)
		return err
	}
	for i := range output.results {
		if err := s.export(&output.results[i]); err != nil {
			return err
		}
	}
	return nil
}

// losesFile reports whether an error ends the reading of its file.
func losesFile(err error) bool {
	located, ok := errors.AsType[*pubmed.Error](err)
	return ok && located.Final
}

// skippedInput is how a command that reads files ends: nil if it has left nothing out.
func skippedInput(count int) error {
	if count > 0 {
		return fmt.Errorf("%w: %d in all", errSkippedInput, count)
	}
	return nil
}

// readAhead closes its channel only at the end of the input. Nobody waits for its goroutine, since a read of
// standard input cannot be interrupted.
func (detectStream) readAhead(ctx context.Context, articles iter.Seq2[schemas.Article, error]) <-chan detectInput {
	inputs := make(chan detectInput, detectReadAhead)
	go func() {
		for article, err := range articles {
			select {
			case inputs <- detectInput{article, err}:
			case <-ctx.Done():
				return
			}
		}
		close(inputs)
	}()
	return inputs
}

// start detects a batch in the background, and appends its messages to lines.
func (s detectStream) start(ctx context.Context, batch []schemas.Article, lines []byte) <-chan detectOutput {
	output := make(chan detectOutput, 1)
	go func() {
		results, err := s.detect(ctx, batch)
		if s.export != nil {
			output <- detectOutput{results: results, err: err}
			return
		}
		for i := range results {
			for j := range results[i].Events {
				lines = append(results[i].Events[j].AppendJSON(lines), '\n')
			}
			lines = append(results[i].Summary.AppendJSON(lines), '\n')
		}
		output <- detectOutput{lines: lines, results: results, err: err}
	}()
	return output
}

// articleBytes is about the memory that an article takes, so that it also bounds batches with little text.
func articleBytes(a *schemas.Article) int {
	size := 256 + len(a.Title) + len(a.Abstract) + len(a.DOI) + len(a.Journal) + len(a.Published) + len(a.Added) + len(a.Meta)
	for _, list := range [...][]string{a.Authors, a.PublicationTypes, a.MeSH} {
		for _, item := range list {
			size += 16 + len(item)
		}
	}
	return size
}
