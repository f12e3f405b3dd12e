//go:build linux

package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/bioevents/bioevents/detector/encoder"
	"github.com/bioevents/bioevents/detector/kernel"
)

// prepareEncoder times all of stage 1 on sentences that are already split. Each trial starts with no word's
// projection known.
func prepareEncoder(b *bench) (trial, error) {
	return func() (reading, error) {
		var all []*encoder.Sentence
		for _, tokens := range sentences(texts(b.articles)) {
			all = append(all, &encoder.Sentence{Tokens: tokens})
		}
		worker := encoder.New(b.model, b.model.Schemes[0], kernel.Paths()[0]).NewWorker()
		runtime.GC()
		start := ownCPU()
		for chunk := range slices.Chunk(all, max(1, encoder.ChunkTokens*len(all)/b.tokens)) {
			worker.Encode(chunk)
			for _, s := range chunk {
				s.Spans = nil
			}
		}
		return reading{speed: perSecond(b.tokens, ownCPU()-start)}, nil
	}, nil
}

// prepareCeiling times the one thing that no cache can spare a token: its two recurrent products, on full blocks of rows.
func prepareCeiling(b *bench) (trial, error) {
	const directions, calls = 2, 1000
	m, path := b.model.Encoder.Recurrent[0].Pack(), kernel.Paths()[0]
	states, gates := make([]uint8, kernel.Rows*m.In), make([]int16, kernel.Rows*m.Out)
	return func() (reading, error) {
		runtime.GC()
		products, start := 0, ownCPU()
		for ; ownCPU()-start < time.Second/2; products += calls * kernel.Rows {
			for range calls {
				path.Mul(gates, states, m)
			}
		}
		rate := perSecond(products, ownCPU()-start)
		return reading{speed: rate / directions, note: fmt.Sprintf("%.0f int8 GOP/s", rate*float64(2*m.In*m.Out)/1e9)}, nil
	}, nil
}
