//go:build linux

// Command wide times every command on small, large and odd input, and writes the tables of docs/scale.md.
// It then fails if a command's time grew faster than its input.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/bioevents/bioevents/internal/bench/rig"
)

const (
	// usual is the size that the odd inputs and the large one are compared with.
	usual = 1000
	// maxGrowth allows for a busy machine. A cost of n log n would give 1.9 at 500,000, and one of n² 500.
	maxGrowth = 2
)

type settings struct {
	Data      string         `env:"BIOEVENTS_DATA" required:"" help:"The folder that has text/ and lexicon/."`
	Rows      *regexp.Regexp `default:"." placeholder:"REGEXP" help:"Measure only the rows whose names match. The page keeps its other rows."`
	Largest   int            `default:"500000" help:"Abstracts in the large input, or 0 to leave its table alone."`
	Odd       bool           `default:"true" negatable:"" help:"Measure the odd inputs, and write the table of small ones."`
	Abstracts int            `default:"20000" help:"Most different abstracts. A larger input repeats them under new PMIDs."`
	Page      string         `default:"docs/scale.md" help:"The page whose rows are replaced."`
	Binary    string         `default:"bin/bioevents" help:"The program to measure, built from the same tree as this one."`
}

func main() {
	var s settings
	command := kong.Parse(&s, kong.Name("wide"))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx)
	stop()
	command.FatalIfErrorf(err)
}

func (s settings) run(ctx context.Context) (err error) {
	if s.Abstracts < usual || s.Largest != 0 && s.Largest <= usual {
		return fmt.Errorf("--abstracts must be at least %d, and --largest more than that or 0", usual)
	}
	var shards []string
	for shard := range 16 { // The last has artificial spacing.
		shards = append(shards, filepath.Join(s.Data, "text", fmt.Sprintf("abstracts-%02d.jsonl.gz", shard)))
	}
	abstracts, err := rig.ReadAbstracts(shards, min(s.Abstracts, max(s.Largest, usual*titlesPerAbstract)))
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "bioevents-wide-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	b := &bench{settings: s, ctx: ctx, folder: folder}

	small := []*input{b.newInput("one", abstracts[:1], 1), b.newInput("usual", abstracts[:usual], usual)}
	if s.Odd {
		short, long := titles(abstracts, textSize(abstracts[:usual])), longSentences(abstracts[:usual])
		small = append(small, b.newInput("titles", short, len(short)), b.newInput("long", long, len(long)),
			b.newInput("unknown", unknownWords(abstracts[:usual]), usual))
	}
	return b.measure(small, b.newInput("large", abstracts[:min(len(abstracts), s.Largest)], s.Largest))
}

// measure writes each row as soon as it is known, since a whole run is long.
func (b *bench) measure(small []*input, large *input) (verdict error) {
	for _, row := range rows() {
		if !b.Rows.MatchString(row.name) {
			continue
		}
		costs, err := row.onEach(small...)
		if err == nil && b.Odd {
			err = b.writeRow(smallMarker, row.name, smallCells(costs))
		}
		if err != nil {
			return err
		}
		if large.count == 0 {
			continue
		}
		most, err := row.onEach(large)
		if err != nil {
			return err
		}
		growth := most[0].cpu.Seconds() / float64(large.count) / (costs[1].cpu.Seconds() / usual)
		if err := b.writeRow(largeMarker, row.name, largeCells(most[0], large.count, growth)); err != nil {
			return err
		}
		if growth > maxGrowth {
			verdict = errors.Join(verdict, fmt.Errorf("%s takes %.1f times as long for each abstract of the large input", row.name, growth))
		}
	}
	return verdict
}
