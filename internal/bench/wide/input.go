//go:build linux

package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/bioevents/bioevents/internal/bench/rig"
	"github.com/bioevents/bioevents/schemas"
)

// input is count articles, which go round the different ones under new PMIDs.
type input struct {
	*bench
	name      string
	different []schemas.Article
	count     int
	// These make a file on their first call: detect's lines for the different articles, and the index of all.
	detected func() (string, error)
	indexed  func() (cost, error)
}

func (b *bench) newInput(name string, different []schemas.Article, count int) *input {
	in := &input{bench: b, name: name, different: different, count: count}
	in.detected, in.indexed = sync.OnceValues(in.detect), sync.OnceValues(in.index)
	return in
}

func (in *input) path(extension string) string { return filepath.Join(in.folder, in.name+extension) }

func (b *bench) lexicon() string { return filepath.Join(b.Data, "lexicon", "hgnc.tsv.gz") }

// stream gives what write makes as it is read, so that a large input takes no space. Close it to end write.
func stream(write func(*bufio.Writer) error) io.ReadCloser {
	from, to := io.Pipe()
	go func() {
		buffered := bufio.NewWriterSize(to, 64<<10)
		to.CloseWithError(errors.Join(write(buffered), buffered.Flush()))
	}()
	return from
}

// articles gives the first count articles as a file.
func (in *input) articles(f format, count int) io.ReadCloser {
	return stream(func(w *bufio.Writer) error {
		pending := []byte(f.head)
		for n := range count {
			article := in.different[n%len(in.different)]
			article.PMID = rig.PMID(n)
			pending = f.record(pending, &article)
			if _, err := w.Write(pending); err != nil {
				return err
			}
			pending = pending[:0]
		}
		_, err := w.WriteString(f.tail)
		return err
	})
}

func (in *input) detect() (string, error) {
	file, err := os.Create(in.path(".events.jsonl"))
	if err != nil {
		return "", err
	}
	_, err = in.time(job{args: []string{"detect", "--genes", in.lexicon()}, stdin: in.articles(jsonLines, len(in.different)), stdout: file})
	return file.Name(), errors.Join(err, file.Close())
}

// eachMessage visits the output for all the articles. The line is reused.
func (in *input) eachMessage(detected string, visit func(line []byte) error) error {
	file, err := os.Open(detected)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	pmid := rig.PMID(0)
	for n := 0; n < in.count; {
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		lines, before := rig.Lines(bufio.NewReaderSize(file, 1<<20)), n
		for n < in.count && lines.Scan() {
			line := lines.Bytes()
			_, rest, _ := bytes.Cut(line, []byte(`"pmid":"`))
			copy(rest, pmid) // All are equally long.
			if bytes.HasPrefix(line, []byte(`{"kind":"article"`)) {
				n++
				pmid = rig.PMID(n)
			}
			if err := visit(line); err != nil {
				return err
			}
		}
		if lines.Err() != nil || n == before {
			return errors.Join(errors.New("reading detect's output failed"), lines.Err())
		}
	}
	return nil
}

// messages gives the output for all the articles. The changed run negates the events whose id starts with a to f.
func (in *input) messages(detected string, changed bool) io.ReadCloser {
	const eventStart = `{"kind":"event","id":"`
	return stream(func(w *bufio.Writer) error {
		return in.eachMessage(detected, func(line []byte) error {
			if changed && bytes.HasPrefix(line, []byte(eventStart)) && line[len(eventStart)] >= 'a' {
				line = bytes.ReplaceAll(line, []byte(`"negated":false`), []byte(`"negated":true`))
			}
			// Long sentences meet a cap, and diff would compare no article that says so.
			before, after, _ := bytes.Cut(line, []byte(`,"truncated":true`))
			_, _ = w.Write(before) // The last call returns their errors too.
			_, _ = w.Write(after)
			return w.WriteByte('\n')
		})
	})
}

func (in *input) eachResult(visit func(schemas.Result) error) error {
	detected, err := in.detected()
	if err != nil {
		return err
	}
	var assembler schemas.Assembler
	return in.eachMessage(detected, func(line []byte) error {
		event, summary, err := schemas.DecodeMessage(line)
		if event != nil {
			assembler.AddEvent(event, schemas.Origin{})
		} else if summary != nil {
			result, _ := assembler.AddSummary(summary, schemas.Origin{})
			err = visit(result)
		}
		return errors.Join(err, in.ctx.Err())
	})
}

func (in *input) index() (cost, error) {
	return in.time(job{args: []string{"index", "-", "--genes", in.lexicon(), "--index", in.path(".db")}, stdin: in.articles(jsonLines, in.count)})
}
