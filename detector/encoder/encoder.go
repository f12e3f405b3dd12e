// Package encoder is stage 1: tokens in; candidate triggers and entities out, each with an embedding.
// A Worker runs it on the CPU. A Device runs the network elsewhere, and shares the Projector and the Decoder.
//
// A sentence's result depends on nothing but the sentence, the model and the scheme.
package encoder

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/detector/text"
)

// Sentence is the input and the output of Encode.
type Sentence struct {
	// Tokens must not be empty.
	Tokens []text.Token
	// Spans on entry are given spans, which are kept and come first. Encode appends those that it finds, and embeds all.
	Spans []Span
	// Attention, if it is as long as Tokens, receives α of equation 11.
	Attention []float32
}

// Encoder holds one scheme's stage 1, ready to run. It is safe for concurrent use through a Worker for each goroutine.
type Encoder struct {
	path    *kernel.Path
	weights *model.Encoder
	scheme  *model.Scheme
	// vocabulary is by the hash of a word's key, which leaves the garbage collector nothing to follow.
	vocabulary map[uint64]int32
	kept       Kept
	keptRows   []int16
	spelling   model.Table

	input, attention, span, tags, context *kernel.Matrix
	recurrent                             [2]*kernel.Matrix
}

// New prepares a scheme of a valid model.
func New(m *model.Model, scheme *model.Scheme, path *kernel.Path) *Encoder {
	w := &m.Encoder
	e := &Encoder{
		path: path, weights: w, scheme: scheme, spelling: w.Spelling.Aligned(),
		vocabulary: make(map[uint64]int32, w.Fixed.Rows()),
		input:      w.Input.Pack(), attention: w.Attention.Pack().Using(1), span: w.Span.Pack(),
		tags: scheme.Tags.Pack().Using(int(model.Kinds) * Tags), context: scheme.Context.Pack(),
		recurrent: [2]*kernel.Matrix{w.Recurrent[0].Pack(), w.Recurrent[1].Pack()},
	}
	var row int32
	for word := range bytes.SplitSeq(w.Words, []byte("\n")) {
		e.vocabulary[xxh3.Hash(word)], row = row, row+1
	}
	e.keptRows = newKeptRows(e, KeptForms*w.Input.Out)
	return e
}

// ChunkTokens is about how many tokens a Worker takes at a time, which bounds its memory. Fewer are less efficient.
const ChunkTokens = 8192

// Worker is the working memory of one goroutine.
type Worker struct {
	encoder *Encoder
	words   *Projector
	decoder *Decoder
	order   []*Sentence
	rows    [][]int16

	// Row t of hidden (Q11) and of unit is h of equation 2 for token t of a group of sentences.
	hidden []int16
	unit   []uint8
	starts []int // each sentence's first token in the group, then the number of tokens
	visits []int32
	active []int

	fresh, state, gates, summaries, sums, pooled []int16
	previous, bytes                              []uint8
	weights                                      []float64
}

// NewWorker returns a Worker of e's.
func (e *Encoder) NewWorker() *Worker {
	return &Worker{encoder: e, words: NewProjector(e, &e.kept), decoder: e.NewDecoder(kernel.Block)}
}

// Encode fills in the sentences' spans, whose memory the caller then owns.
func (w *Worker) Encode(sentences []*Sentence) {
	for len(sentences) > 0 {
		n := 0
		for tokens := 0; n < len(sentences) && tokens < 2*ChunkTokens; n++ {
			tokens += len(sentences[n].Tokens)
		}
		w.order, sentences = append(w.order[:0], sentences[:n]...), sentences[n:]
		SortLongestFirst(w.order)
		rows := w.project(w.order)
		for group := range slices.Chunk(w.order, kernel.Rows) {
			w.starts = append(w.starts[:0], 0)
			for i, s := range group {
				w.starts = append(w.starts, w.starts[i]+len(s.Tokens))
			}
			tokens := w.starts[len(group)]
			w.recur(rows[:tokens])
			w.attend(group)
			w.tag(group)
			rows = rows[tokens:]
		}
	}
}

// SortLongestFirst brings sentences of like length together, to go through the recurrence side by side.
func SortLongestFirst(sentences []*Sentence) {
	slices.SortFunc(sentences, func(a, b *Sentence) int { return cmp.Compare(len(b.Tokens), len(a.Tokens)) })
}

// project returns each token's row of the input layer.
func (w *Worker) project(sentences []*Sentence) [][]int16 {
	inputs, layer := w.words.Find(sentences), w.encoder.input
	w.fresh = kernel.Resize(w.fresh, len(inputs)/layer.In*layer.Out)
	w.encoder.path.Mul(w.fresh, inputs, layer)
	row := func(place int32) []int16 {
		if place < 0 {
			return w.fresh[int(^place)*layer.Out:][:layer.Out]
		}
		return w.encoder.keptRows[int(place)*layer.Out:][:layer.Out]
	}
	forms, tokens := w.words.Place()
	for i, place := range forms {
		if place >= 0 {
			copy(row(place), row(^int32(i)))
		}
	}
	w.words.Publish()
	w.rows = kernel.Resize(w.rows, len(tokens))
	for t, place := range tokens {
		w.rows[t] = row(place)
	}
	return w.rows
}

// q15 converts a weight between 0 and 1.
func q15(weight float64) int16 { return int16(min(math.Round(weight*32768), math.MaxInt16)) }

// recur runs equations 1–9 over a group of sentences, longest first, whose tokens have the given input rows.
func (w *Worker) recur(rows [][]int16) {
	path, h := w.encoder.path, w.encoder.recurrent[0].In
	gates, lanes := kernel.Gates*h, len(w.starts)-1
	w.hidden, w.unit = kernel.Resize(w.hidden, len(rows)*2*h), kernel.Resize(w.unit, len(rows)*2*h)
	w.state, w.gates = kernel.Resize(w.state, lanes*2*h), kernel.Resize(w.gates, lanes*gates)
	w.previous, w.summaries = kernel.Resize(w.previous, lanes*h), kernel.Resize(w.summaries, lanes*h)

	for lane := range lanes {
		sentence := rows[w.starts[lane]:w.starts[lane+1]]
		path.SumScaled(w.summaries[lane*h:][:h], sentence, 2*gates, q15(1/float64(len(sentence))))
	}
	for direction, recurrent := range w.encoder.recurrent {
		for lane := range lanes {
			clear(w.state[lane*2*h:][:h])
			copy(w.state[lane*2*h+h:], w.summaries[lane*h:][:h])
		}
		// Every sentence starts from a state of zeros, so one row of gates serves the first step of all.
		for i := range h {
			w.previous[i] = uint8(kernel.Unit.Zero)
		}
		path.Mul(w.gates, w.previous[:h], recurrent)
		sweep := kernel.Sweep{
			Width: h, Words: rows, From: direction * gates, State: w.state, Previous: w.previous,
			Hidden: w.hidden[direction*h:], Units: w.unit[direction*h:],
		}
		w.plan(direction)
		path.Step(&sweep, lanes, w.visits, w.gates, 0)
		visits := w.visits[lanes:]
		for _, active := range w.active[1:] {
			path.Mul(w.gates, w.previous[:active*h], recurrent)
			path.Step(&sweep, active, visits, w.gates, gates)
			visits = visits[active:]
		}
	}
}

// plan lists the group's tokens in the order in which a direction visits them, and how many lanes each step has.
func (w *Worker) plan(direction int) {
	w.visits, w.active = w.visits[:0], w.active[:0]
	active := len(w.starts) - 1
	for step := range w.starts[1] {
		for w.starts[active]-w.starts[active-1] <= step {
			active--
		}
		w.active = append(w.active, active)
		from, offset := w.starts, step
		if direction == 1 {
			from, offset = w.starts[1:], -1-step // It counts back from the next sentence's start.
		}
		for _, start := range from[:active] {
			w.visits = append(w.visits, int32(start+offset))
		}
	}
	w.visits = append(w.visits, make([]int32, kernel.Ahead)...)
}

// attend leaves each sentence's h* (equations 10–13) in bytes.
func (w *Worker) attend(group []*Sentence) {
	path, width := w.encoder.path, w.encoder.attention.In
	w.pooled = kernel.Resize(w.pooled, len(group)*width)
	clear(w.pooled)
	for i, s := range group {
		n := len(s.Tokens)
		hidden := w.hidden[w.starts[i]*width:][:n*width]
		w.bytes, w.sums, w.weights = kernel.Resize(w.bytes, n*width), kernel.Resize(w.sums, n*kernel.Block), kernel.Resize(w.weights, n)
		path.Squash(w.bytes, hidden)
		path.Mul(w.sums, w.bytes, w.encoder.attention)
		best, total := int16(math.MinInt16), 0.0
		for t := range n {
			best = max(best, w.sums[t*kernel.Block])
		}
		for t := range n {
			w.weights[t] = kernel.Decay(int32(best) - int32(w.sums[t*kernel.Block]))
			total += w.weights[t]
		}
		for t, weight := range w.weights {
			path.AddScaled(w.pooled[i*width:][:width], hidden[t*width:], q15(weight/total))
			if len(s.Attention) == n {
				s.Attention[t] = float32(weight / total)
			}
		}
	}
	w.bytes = kernel.Resize(w.bytes, len(w.pooled))
	path.Squash(w.bytes, w.pooled)
}

// tag finds and embeds the group's spans, given each sentence's h* in bytes.
func (w *Worker) tag(group []*Sentence) {
	e := w.encoder
	width := e.tags.In
	w.pooled, w.sums = kernel.Resize(w.pooled, len(group)*kernel.Block), kernel.Resize(w.sums, len(w.unit)/width*kernel.Block)
	e.path.Mul(w.pooled, w.bytes, e.context)
	e.path.Mul(w.sums, w.unit, e.tags)
	for i, s := range group {
		logits := w.sums[w.starts[i]*kernel.Block : w.starts[i+1]*kernel.Block]
		for row := range slices.Chunk(logits, kernel.Block) {
			e.path.AddScaled(row, w.pooled[i*kernel.Block:], math.MaxInt16)
		}
		w.decoder.Decode(s, Run{Logits: logits, States: w.unit[w.starts[i]*width:]})
	}
	w.decoder.Embed()
}
