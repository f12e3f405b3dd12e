//go:build linux

// Command bench measures bioevents through each of its interfaces, against other programs at their best.
// It writes the tables and the chart of docs/speed.md, and then fails if a figure misses its must.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/bioevents/bioevents/detector/kernel"
)

type settings struct {
	Files     []string `arg:"" optional:"" name:"file" help:"JSON Lines of abstracts, gzipped or not, taken from in turn. PMIDs may be missing."`
	Data      string   `env:"BIOEVENTS_DATA" help:"The folder that has corpora/ and, unless files are named, text/."`
	Rows      []string `enum:"${rows}" placeholder:"ROW" help:"Measure only these, and write no page: ${enum}."`
	Abstracts int      `default:"10000" help:"How many abstracts to take."`
	Rounds    int      `default:"5" help:"How many times to run each side."`
	Page      string   `default:"docs/speed.md" help:"The page whose tables a run of all rows replaces. The chart goes beside it."`

	Binary      string `default:"bin/bioevents" help:"The program to measure, built from the same tree as this one."`
	Peers       string `default:"internal/bench/peers" help:"The folder of the peers' scripts."`
	Python      string `default:".cache/venv/bin/python" help:"A Python that has internal/bench/requirements.txt."`
	TorchPython string `default:".cache/teacher/bin/python" help:"A Python that has PyTorch."`
	Brokers     string `env:"BIOEVENTS_TEST_BROKERS" help:"A throwaway Kafka, as .ci/with-servers starts."`
	Redis       string `env:"BIOEVENTS_TEST_REDIS" help:"The URL of an empty, throwaway Redis."`

	PrintKernels bool `hidden:""`
}

func main() {
	var s settings
	command := kong.Parse(&s, kong.Name("bench"), kong.Vars{"rows": strings.Join(rowNames(), ",")})
	if s.PrintKernels {
		fmt.Print(kernel.Paths()[0].Name)
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx)
	stop()
	command.FatalIfErrorf(err)
}

func (s settings) run(ctx context.Context) error {
	if s.Abstracts < 1 || s.Rounds < 1 {
		return errors.New("--abstracts and --rounds must be at least 1")
	}
	b, err := openBench(ctx, s)
	if err != nil {
		return err
	}
	defer b.close()
	r := &report{rows: chooseRows(s.Rows), setting: b.describe()}
	if r.results, err = b.measure(sidesOf(r.rows)); err != nil {
		return err
	}
	fmt.Print("\n", r.tables())
	if len(r.rows) == len(rows) {
		if err := r.write(s.Page); err != nil {
			return err
		}
	}
	return r.verdict()
}

// measure runs each side once in every round, so that a change in the machine's speed meets them all.
func (b *bench) measure(chosen []*side) (results, error) {
	all, trials, start := results{}, map[*side]trial{}, time.Now()
	for _, s := range chosen {
		fmt.Fprintf(os.Stderr, "%4.0f s  preparing %s\n", time.Since(start).Seconds(), s.label)
		t, err := s.prepare(b)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.label, err)
		}
		trials[s] = t
	}
	for round := range b.Rounds {
		for _, s := range chosen {
			r, err := trials[s]()
			if err = errors.Join(b.ctx.Err(), err); err != nil {
				return nil, fmt.Errorf("%s: %w", s.label, err)
			}
			all[s] = append(all[s], r)
			fmt.Fprintf(os.Stderr, "%4.0f s  round %d, %s: %s\n", time.Since(start).Seconds(), round+1, s.label, r)
		}
	}
	return all, nil
}
