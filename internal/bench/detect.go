//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/internal/bench/rig"
)

// withoutAVX512 names features that both Go's runtime and x/sys/cpu know.
const withoutAVX512 = "GODEBUG=cpu.avx512f=off,cpu.avx512bw=off,cpu.avx512dq=off,cpu.avx512vl=off"

// detectWith returns a side that runs detect on the workload.
func detectWith(engine string, threads int, environment ...string) func(*bench) (trial, error) {
	return func(b *bench) (trial, error) {
		input, err := b.save("abstracts.jsonl", jsonLines(b.articles))
		return func() (reading, error) {
			// A file takes the output, so that no reader runs at the same time.
			output, err := os.Create(filepath.Join(b.folder, "events.jsonl"))
			if err != nil {
				return reading{}, err
			}
			defer func() { _, _ = output.Close(), os.Remove(output.Name()) }()
			p := b.command("detect", "--engine", engine, "--threads", fmt.Sprint(threads), input)
			p.Stdout, p.Env = output, append(p.Env, environment...)
			if err := p.run(); err != nil {
				return reading{}, err
			}
			if _, err := output.Seek(0, io.SeekStart); err != nil {
				return reading{}, err
			}
			sum, events, err := checkOutput(output, len(b.articles))
			if known, ok := b.outputs[engine]; err == nil && ok && known != sum {
				err = fmt.Errorf("%s wrote other bytes than an earlier run", p)
			}
			b.outputs[engine] = sum
			return reading{speed: perSecond(b.tokens, p.cpu()), wall: milliseconds(p.wall), note: rig.Number(float64(events)) + " events"}, err
		}, err
	}
}

// checkOutput refuses output whose speed would mean nothing.
func checkOutput(output io.Reader, abstracts int) (checksum uint64, events int, _ error) {
	hash := xxh3.New()
	articles, lines := 0, rig.Lines(io.TeeReader(output, hash))
	for lines.Scan() {
		if bytes.HasPrefix(lines.Bytes(), []byte(`{"kind":"event"`)) {
			events++
		} else {
			articles++
		}
	}
	if lines.Err() == nil && (articles != abstracts || events == 0) {
		return 0, 0, fmt.Errorf("detect answered %d of %d abstracts, with %d events", articles, abstracts, events)
	}
	return hash.Sum64(), events, lines.Err()
}

// detectWithout first asks a copy of the benchmark, which chooses kernels by detect's code, whether the setting works.
func detectWithout(setting string, wanted ...string) func(*bench) (trial, error) {
	return func(b *bench) (trial, error) {
		probe := exec.CommandContext(b.ctx, "/proc/self/exe", "--print-kernels")
		probe.Env = []string{setting}
		if kernels, err := probe.Output(); err != nil {
			return nil, err
		} else if !slices.Contains(wanted, string(kernels)) {
			return nil, fmt.Errorf("with %s the kernels are %q, not any of %q", setting, kernels, wanted)
		}
		return detectWith("bilstm", 1, setting)(b)
	}
}

// prepareStartUp times the whole process on each of the first abstracts in turn.
func prepareStartUp(b *bench) (trial, error) {
	const starts = 15
	return func() (reading, error) {
		var times []float64
		for i := range min(starts, len(b.articles)) {
			p := b.command("detect")
			p.Stdin, p.Stdout = bytes.NewReader(jsonLines(b.articles[i:i+1])), io.Discard
			if err := p.run(); err != nil {
				return reading{}, err
			}
			times = append(times, milliseconds(p.wall))
		}
		return reading{wall: median(times)}, nil
	}, nil
}
