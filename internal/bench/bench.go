//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/cpuid/v2"

	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/internal/bench/rig"
	"github.com/bioevents/bioevents/internal/standoff"
)

// bench is what the sides share.
type bench struct {
	settings
	*workload
	ctx    context.Context
	model  *model.Model
	folder string
	// stream connects to the servers on its first call, since most rows need none.
	stream func() (*stream, error)
	// outputs has the checksum of what detect wrote with each engine.
	outputs map[string]uint64
	closers []func()
}

func openBench(ctx context.Context, s settings) (b *bench, err error) {
	b = &bench{settings: s, ctx: ctx, outputs: map[string]uint64{}}
	b.stream = sync.OnceValues(b.openStream)
	if len(b.Files) == 0 {
		if b.Data == "" {
			return nil, errors.New("name files of abstracts, or set BIOEVENTS_DATA")
		}
		// Shards below 06 are molecular, and the rest mostly clinical.
		for _, shard := range []string{"00", "06", "01", "07", "02", "08"} {
			b.Files = append(b.Files, filepath.Join(b.Data, "text", "abstracts-"+shard+".jsonl.gz"))
		}
	}
	if b.workload, err = readWorkload(b.Files, b.Abstracts); err != nil {
		return nil, err
	}
	if b.model, err = model.Shipped(); err != nil {
		return nil, err
	}
	b.folder, err = os.MkdirTemp("", "bioevents-bench-")
	return b, err
}

func (b *bench) close() {
	for _, closer := range slices.Backward(b.closers) {
		closer()
	}
	_ = os.RemoveAll(b.folder)
}

// save writes a file that lasts as long as the run, and returns its path.
func (b *bench) save(name string, content []byte) (string, error) {
	path := filepath.Join(b.folder, name)
	return path, os.WriteFile(path, content, 0o600)
}

func (b *bench) readCorpus(split string) ([]*standoff.Document, error) {
	if b.Data == "" {
		return nil, errors.New("set BIOEVENTS_DATA, which has the corpora")
	}
	return standoff.ReadFolder(filepath.Join(b.Data, "corpora", split))
}

func (b *bench) describe() string {
	cpu := cpuid.CPU
	return fmt.Sprintf("Measured on %d cores (%s, family %d, model %d) with the %s kernels, %s and model `%s`.\n"+
		"The input is %s abstracts, with %s of [our tokens](text.md#tokens). Each figure is the median of the rounds, %d in all.",
		runtime.NumCPU(), cpu.BrandName, cpu.Family, cpu.Model, kernel.Paths()[0].Name, runtime.Version(), b.model.ID,
		rig.Number(float64(len(b.articles))), rig.Number(float64(b.tokens)), b.Rounds)
}
