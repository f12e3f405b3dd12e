//go:build linux

package main

import "slices"

// row is a figure with its targets. If the goal is below the must, less is better.
type row struct {
	// name chooses the row. Rows may share one.
	name, what string
	must, goal float64
	unit       string
	// figure is given one round's readings of sides, in their order.
	figure func([]reading) float64
	sides  []*side
}

const timesSign = "×"

func speedRatio(r []reading) float64 { return r[0].speed / r[1].speed }

var rows = []row{
	{
		"detect", "`detect --threads 1`, text to whole events as JSON, against an int8 BiLSTM of the paper's size, encoder alone",
		4, 6, timesSign, speedRatio, []*side{oneThread, paperLSTM, ceiling},
	},
	{
		"encoder", "Our encoder against an int8 BiLSTM of the shipped model's size",
		2, 3, timesSign, speedRatio, []*side{ourEncoder, shippedLSTM, ceiling},
	},
	{"avx2", "The first row with AVX-512 turned off on our side", 2, 3, timesSign, speedRatio, []*side{avx2, paperLSTM, plainAVX2}},
	{"bert", "`detect` against int8 BERT-base, encoder alone", 300, 500, timesSign, speedRatio, []*side{oneThread, bert}},
	{"crf", "`detect --engine crf`, text to JSON, against CRFsuite's tagging alone", 2, 4, timesSign, speedRatio, []*side{crfEngine, crfsuite}},
	{"run", "`run` on Kafka against the first row's peer", 3, 4.5, timesSign, speedRatio, []*side{runUncached, paperLSTM}},
	{
		"threads", "Two threads against one, by the clock", 1.8, 1.95, timesSign,
		func(r []reading) float64 { return r[1].wall / r[0].wall }, []*side{twoThreads, oneThread},
	},
	{
		"replay", "`replay` with a warm cache against none, Redis's CPU time counted",
		1.3, 2, timesSign, speedRatio, []*side{replayWarm, replayPlain, runCold},
	},
	{
		"cache", "Cost of a cold cache to `run`, likewise", 15, 5, "%",
		func(r []reading) float64 { return 100 * (speedRatio(r) - 1) }, []*side{runUncached, runCold},
	},
	{"cache", "Redis's memory for each abstract", 16, 6, " KB", func(r []reading) float64 { return r[0].kilobytes }, []*side{runCold}},
	{
		"latency", "Input record to `article` message at 200 abstracts a second, p99", 25, 10, " ms",
		func(r []reading) float64 { return r[0].p99 }, []*side{steady},
	},
	{"start", "`detect` on one abstract, whole process", 150, 50, " ms", func(r []reading) float64 { return r[0].wall }, []*side{startUp}},
	{
		"memory", "A worker's peak memory under backlog, with or without a cache", 400, 200, " MB",
		func(r []reading) float64 { return max(r[0].megabytes, r[1].megabytes) }, []*side{runUncached, runCold},
	},
	{"train", "`train` against PyTorch on the same five-gate model", 1, 2, timesSign, speedRatio, []*side{ourTraining, torch}},
}

func rowNames() (names []string) {
	for _, r := range rows {
		names = append(names, r.name)
	}
	return slices.Compact(names)
}

// chooseRows returns the named rows, or all if there are no names.
func chooseRows(names []string) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return len(names) > 0 && !slices.Contains(names, r.name) })
}

func sidesOf(chosen []row) []*side {
	return slices.DeleteFunc(slices.Clone(sides), func(s *side) bool {
		return !slices.ContainsFunc(chosen, func(r row) bool { return slices.Contains(r.sides, s) })
	})
}

// figures returns the row's figure in each round.
func (r *row) figures(all results) (figures []float64) {
	for round := range all[r.sides[0]] {
		var readings []reading
		for _, s := range r.sides {
			readings = append(readings, all[s][round])
		}
		figures = append(figures, r.figure(readings))
	}
	return figures
}

func (r *row) meets(figure, target float64) bool {
	if r.goal < r.must {
		return figure <= target
	}
	return figure >= target
}
