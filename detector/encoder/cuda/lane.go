//go:build gpu

package cuda

import (
	"errors"
	"slices"

	"gorgonia.org/cu"

	"github.com/bioevents/bioevents/detector/encoder"
	"github.com/bioevents/bioevents/detector/kernel"
)

// A lane has room for one sentence, and one word that is not kept, for each so many tokens.
// Prose needs less; other text is taken in smaller batches.
const (
	tokensPerSentence = 8
	tokensPerForm     = 4
)

var errGarbled = errors.New("the card's results do not fit the batch")

// lane is a stream with the memory for one batch. It serves one goroutine at a time.
type lane struct {
	*weights
	card    *Card
	stream  *stream
	words   *encoder.Projector
	decoder *encoder.Decoder
	runs    []encoder.Run

	// The kernels' arguments of the same names.
	inputs                     mirror[int8]
	formPlaces, places, starts mirror[int32]
	marks                      mirror[uint8]
	fresh, cells               cu.DevicePtr
	hidden, units, contexts    cu.DevicePtr
	alphas                     mirror[float32]
	sent, firstSent            mirror[int32]
	sentLogits                 mirror[int16]
	sentStates                 mirror[uint8]
}

func newLane(r *resources, c *Card, e *encoder.Encoder, w *weights, tokens int) *lane {
	sentences, forms := blocks(tokens/tokensPerSentence, tile)*tile, blocks(tokens/tokensPerForm, tile)*tile
	return &lane{
		weights: w, card: c, stream: newStream(r), words: encoder.NewProjector(e, &w.places), decoder: e.NewDecoder(logits),
		inputs: newMirror[int8](r, forms*w.inputWidth), formPlaces: newMirror[int32](r, forms), fresh: allocate[int16](r, forms*w.rowWidth),
		places: newMirror[int32](r, tokens), marks: newMirror[uint8](r, tokens), alphas: newMirror[float32](r, tokens),
		hidden: allocate[int16](r, tokens*2*w.h), units: allocate[int8](r, tokens*2*w.h),
		starts: newMirror[int32](r, sentences+1), firstSent: newMirror[int32](r, sentences), sent: newMirror[int32](r, 1),
		cells: allocate[int16](r, sentences*4*w.h), contexts: allocate[int16](r, sentences*logits),
		sentLogits: newMirror[int16](r, tokens*logits), sentStates: newMirror[uint8](r, tokens*2*w.h),
	}
}

// encode takes sentences, sorted longest first and none longer than longestSentence, in as few batches as fit.
func (l *lane) encode(sentences []*encoder.Sentence) error {
	for len(sentences) > 0 {
		n := 0
		for room := len(l.places.host); n < min(len(sentences), len(l.firstSent.host)) && len(sentences[n].Tokens) <= room; n++ {
			room -= len(sentences[n].Tokens)
		}
		inputs := l.words.Find(sentences[:n])
		for len(inputs) > len(l.inputs.host) {
			n /= 2
			inputs = l.words.Find(sentences[:n])
		}
		if err := l.run(sentences[:n], inputs); err != nil {
			return err
		}
		if err := l.decode(sentences[:n]); err != nil {
			return err
		}
		sentences = sentences[n:]
	}
	return nil
}

// stage writes a batch to pinned memory, and returns its number of tokens.
func (l *lane) stage(batch []*encoder.Sentence, inputs []uint8) int {
	toTiles(l.inputs.host, inputs, l.inputWidth, uint8(kernel.Embedded.Zero))
	forms, places := l.words.Place()
	copy(l.formPlaces.host, forms)
	tokens := copy(l.places.host, places)
	clear(l.marks.host[:tokens])
	starts := l.starts.host
	starts[0] = 0
	for i, s := range batch {
		marks := l.marks.host[starts[i]:][:len(s.Tokens)]
		for t, token := range s.Tokens {
			if encoder.MayJoin(token) {
				marks[t] = follower
			}
		}
		for _, given := range s.Spans {
			marks[given.First], marks[given.Last] = needed, needed
		}
		starts[i+1] = starts[i] + int32(len(s.Tokens))
	}
	return tokens
}

// run takes a batch through the card, and leaves what came back in pinned memory.
func (l *lane) run(batch []*encoder.Sentence, inputs []uint8) error {
	s, k, h := l.stream, &l.card.kernels, number(l.h)
	tokens, forms, n := l.stage(batch, inputs), len(inputs)/l.inputWidth, len(batch)

	l.inputs.upload(s, blocks(forms, tile)*tile*l.inputWidth)
	l.formPlaces.upload(s, forms)
	l.places.upload(s, tokens)
	l.marks.upload(s, tokens)
	l.starts.upload(s, n+1)
	s.launch(k.project, shape{blocks(forms, tile), blocks(l.rowWidth, projectColumns), productThreads, 0},
		h, number(l.inputWidth), number(forms), l.input, l.inputs.device, l.formPlaces.device, l.kept, l.fresh)
	s.launch(k.recur, shape{blocks(n, tile), 2, productThreads, 2 * tile * l.h},
		h, number(n), l.forward, l.backward, l.tanh, l.starts.device, l.places.device, l.kept, l.fresh, l.cells, l.hidden, l.units)
	s.launch(k.attend, shape{n, 1, sentenceThreads, 0},
		h, l.attention, l.context, l.tanh, l.decay, l.starts.device, l.hidden, l.alphas.device, l.contexts, l.sent.device)
	s.launch(k.score, shape{n, 1, sentenceThreads, 0},
		h, number(l.recall[0]), number(l.recall[1]), l.tags, l.starts.device, l.units, l.contexts,
		l.marks.device, l.sent.device, l.firstSent.device, l.sentLogits.device, l.sentStates.device)
	l.sent.download(s, 1)
	l.firstSent.download(s, n)
	l.marks.download(s, tokens)
	if slices.ContainsFunc(batch, wantsAttention) {
		l.alphas.download(s, tokens)
	}
	if err := s.wait(); err != nil {
		return err
	}
	l.words.Publish()

	sent := int(l.sent.host[0])
	if sent < 0 || sent > tokens {
		return errGarbled
	}
	l.sentLogits.download(s, sent*logits)
	l.sentStates.download(s, sent*2*l.h)
	return s.wait()
}

func wantsAttention(s *encoder.Sentence) bool { return len(s.Attention) == len(s.Tokens) }

// decode gives the batch's sentences their spans.
func (l *lane) decode(batch []*encoder.Sentence) error {
	for i, s := range batch {
		start, end := l.starts.host[i], l.starts.host[i+1]
		if wantsAttention(s) {
			copy(s.Attention, l.alphas.host[start:end])
		}
		if !l.findRuns(l.marks.host[start:end], int(l.firstSent.host[i])) {
			return errGarbled
		}
		l.decoder.Decode(s, l.runs...)
		if (i+1)%kernel.Rows == 0 || i+1 == len(batch) {
			l.decoder.Embed()
		}
	}
	return nil
}

// findRuns lists the stretches of a sentence that came back, from the given row on, and reports whether they all did.
func (l *lane) findRuns(marks []uint8, row int) bool {
	l.runs = l.runs[:0]
	for t := 0; t < len(marks); t++ {
		first := t
		for t < len(marks) && marks[t] == needed {
			t++
		}
		if t == first {
			continue
		}
		end := row + t - first
		if row < 0 || end > int(l.sent.host[0]) {
			return false
		}
		l.runs = append(l.runs, encoder.Run{First: first, Logits: l.sentLogits.host[row*logits : end*logits], States: l.sentStates.host[row*2*l.h : end*2*l.h]})
		row = end
	}
	return true
}
