//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/bioevents/bioevents/internal/broker"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/export"
)

// row is a way to run the program on any input.
type row struct {
	name string
	run  func(*input) (cost, error)
}

func (r row) onEach(inputs ...*input) (costs []cost, _ error) {
	for _, in := range inputs {
		c, err := r.run(in)
		if err != nil {
			return nil, fmt.Errorf("%s, on the input %q: %w", r.name, in.name, err)
		}
		costs = append(costs, c)
	}
	return costs, nil
}

func rows() (all []row) {
	for _, f := range formats {
		all = append(all, row{"feed: " + f.name, func(in *input) (cost, error) { return in.feed(f) }})
	}
	all = append(all,
		row{"detect", func(in *input) (cost, error) { return in.timeDetect() }},
		row{"detect --genes", func(in *input) (cost, error) { return in.timeDetect("--genes", in.lexicon()) }},
		row{"detect --engine crf", func(in *input) (cost, error) { return in.timeDetect("--engine", "crf") }},
		row{"embed --epochs 1", (*input).embed},
		row{"eval", (*input).eval},
		row{"diff", (*input).diff},
		row{"index --genes", func(in *input) (cost, error) { return in.indexed() }})
	for _, f := range export.Formats() {
		r := onIndex("export --format " + f.Name)
		if f.Name == export.Standoff {
			r.run = (*input).exportFolder
		}
		all = append(all, r)
	}
	return append(all, onIndex("search cells"), onIndex("search --counts cells"), onIndex("search --json type:Positive_regulation"))
}

func (in *input) feed(f format) (cost, error) {
	servers, err := broker.Start()
	if err != nil {
		return cost{}, err
	}
	defer servers.Close()
	return in.time(job{args: []string{"feed", "-", "--create-topics", "--brokers", servers.Brokers()[0]}, stdin: in.articles(f, in.count)})
}

func (in *input) timeDetect(flags ...string) (cost, error) {
	return in.time(job{args: append([]string{"detect"}, flags...), stdin: in.articles(jsonLines, in.count)})
}

// embed needs a file, since it takes the format from the name.
func (in *input) embed() (_ cost, err error) {
	file, err := os.Create(in.path(".jsonl"))
	if err != nil {
		return cost{}, err
	}
	defer func() { err = errors.Join(err, os.Remove(file.Name())) }()
	articles := in.articles(jsonLines, in.count)
	_, err = io.Copy(file, articles)
	if err := errors.Join(err, articles.Close(), file.Close()); err != nil {
		return cost{}, err
	}
	return in.time(job{args: []string{"embed", "--epochs", "1", "--output", in.path(".vectors"), file.Name()}})
}

// eval takes the detector's own results for gold.
func (in *input) eval() (_ cost, err error) {
	folder := in.path(".gold")
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	gold, err := export.NewFolderWriter(folder)
	if err != nil {
		return cost{}, err
	}
	if err := errors.Join(in.eachResult(func(r schemas.Result) error { return gold.Write(&r, nil) }), gold.Close()); err != nil {
		return cost{}, err
	}
	return in.time(job{args: []string{"eval", folder}})
}

func (in *input) diff() (cost, error) {
	detected, err := in.detected()
	if err != nil {
		return cost{}, err
	}
	return in.time(job{args: []string{"diff", "-", "/dev/fd/3"}, stdin: in.messages(detected, false), second: in.messages(detected, true)})
}

func (in *input) exportFolder() (_ cost, err error) {
	folder := in.path(".standoff")
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	return in.timeOnIndex("export", "--format", "standoff", "--output", folder)
}

func onIndex(command string) row {
	return row{command, func(in *input) (cost, error) { return in.timeOnIndex(strings.Fields(command)...) }}
}

func (in *input) timeOnIndex(args ...string) (cost, error) {
	if _, err := in.indexed(); err != nil {
		return cost{}, err
	}
	return in.time(job{args: append(args, "--index", in.path(".db"))})
}
