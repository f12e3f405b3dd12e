//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

// side is one thing that is measured.
type side struct {
	label   string
	peer    bool
	prepare func(*bench) (trial, error)
}

// A trial measures a side once.
type trial func() (reading, error)

// reading is what a trial found. What it does not measure is zero.
type reading struct {
	// speed is in our tokens per CPU-second.
	speed float64
	// wall and p99 are milliseconds.
	wall, p99 float64
	// megabytes is a worker's peak, and kilobytes what Redis holds for an abstract.
	megabytes, kilobytes float64
	note                 string
}

func (r reading) String() string {
	var parts []string
	for _, part := range []struct {
		format string
		value  float64
	}{
		{"%.0f tokens per CPU-second", r.speed}, {"%.1f ms", r.wall}, {"p99 %.1f ms", r.p99},
		{"%.0f MB", r.megabytes}, {"%.1f KB cached", r.kilobytes},
	} {
		if part.value != 0 {
			parts = append(parts, fmt.Sprintf(part.format, part.value))
		}
	}
	return strings.Join(parts, ", ")
}

var (
	oneThread   = &side{label: "`detect --threads 1`", prepare: detectWith("bilstm", 1)}
	twoThreads  = &side{label: "`detect --threads 2`", prepare: detectWith("bilstm", 2)}
	avx2        = &side{label: "`detect --threads 1`, AVX-512 off", prepare: detectWithout(withoutAVX512, "avx-vnni", "avx2")}
	plainAVX2   = &side{label: "`detect --threads 1`, AVX-512 and AVX-VNNI off", prepare: detectWithout(withoutAVX512+",cpu.avxvnni=off", "avx2")}
	crfEngine   = &side{label: "`detect --threads 1 --engine crf`", prepare: detectWith("crf", 1)}
	startUp     = &side{label: "`detect` on one abstract", prepare: prepareStartUp}
	ourEncoder  = &side{label: "our encoder", prepare: prepareEncoder}
	ceiling     = &side{label: "the kernel's ceiling", prepare: prepareCeiling}
	runUncached = &side{label: "`run` on Kafka", prepare: onStream((*stream).runUncached)}
	runCold     = &side{label: "`run` with a cold cache", prepare: onStream((*stream).runCold)}
	replayPlain = &side{label: "`replay`", prepare: onStream((*stream).replayUncached)}
	replayWarm  = &side{label: "`replay` with a warm cache", prepare: onStream((*stream).replayWarm)}
	steady      = &side{label: "`run` at a steady rate", prepare: prepareLatency}
	ourTraining = &side{label: "`train`", prepare: prepareTraining}

	paperLSTM   = &side{label: "int8 BiLSTM of the paper's size", peer: true, prepare: preparePaperLSTM}
	shippedLSTM = &side{label: "int8 BiLSTM of our size", peer: true, prepare: prepareShippedLSTM}
	bert        = &side{label: "int8 BERT-base", peer: true, prepare: prepareBERT}
	crfsuite    = &side{label: "CRFsuite", peer: true, prepare: prepareCRFsuite}
	torch       = &side{label: "PyTorch", peer: true, prepare: prepareTorch}
)

// sides is the order of a round. Those that are compared run close together.
var sides = []*side{
	bert, twoThreads, oneThread, paperLSTM, avx2, plainAVX2, runUncached, runCold, replayWarm, replayPlain, steady,
	ceiling, ourEncoder, shippedLSTM, crfEngine, crfsuite, startUp, ourTraining, torch,
}

// results has each side's reading in each round.
type results map[*side][]reading

// each returns one figure of a side for each round.
func (all results) each(s *side, figure func(reading) float64) (values []float64) {
	for _, r := range all[s] {
		values = append(values, figure(r))
	}
	return values
}

func (all results) speed(s *side) float64 {
	return median(all.each(s, func(r reading) float64 { return r.speed }))
}

func median(values []float64) float64 {
	values = slices.Sorted(slices.Values(values))
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// quantile returns the least value that more than that share of the values do not exceed.
func quantile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)))]
}
