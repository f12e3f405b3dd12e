package encoder

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/model/frame"
	"github.com/bioevents/bioevents/detector/text"
)

// Only words ranked below keptRank have their projections kept, so rare words and garbage never displace one,
// and nothing is evicted.
const keptRank = 12_000

// Projector finds the place of each token's row of the input layer: a slot of Kept, or else ^i for the ith form that
// Find returned. It serves one goroutine, which calls Find and Place, computes those forms' rows, and calls Publish.
type Projector struct {
	encoder *Encoder
	kept    *Kept

	hashes   []uint64 // for each token
	places   []int32  // for each token
	forms    []pendingForm
	pending  map[uint64]int32 // the hash of each of forms, to its index
	placed   []int32          // for each of forms
	inputs   []uint8
	key      []byte
	features []int32
	spelling []int16
}

// pendingForm is a form whose row is not kept.
type pendingForm struct {
	text     string
	hash     uint64
	frequent bool
}

// NewProjector returns a Projector that shares kept with others of e's.
func NewProjector(e *Encoder, kept *Kept) *Projector {
	return &Projector{encoder: e, kept: kept, pending: map[uint64]int32{}}
}

// Find returns the input layer's input for each distinct form whose row is not kept.
func (p *Projector) Find(sentences []*Sentence) []uint8 {
	p.findKept(sentences)
	p.inputs = p.inputs[:0]
	for i := range p.forms {
		form := &p.forms[i]
		p.key = text.AppendKey(p.key[:0], form.text)
		word := p.encoder.vocabulary[xxh3.Hash(p.key)]
		p.appendInput(word, form.text)
		// A number's key stands for endless forms.
		form.frequent = word != 0 && word < keptRank && strings.EqualFold(form.text, string(p.key))
	}
	return p.inputs
}

// findKept fills in the places, and lists the forms that are not kept once each.
func (p *Projector) findKept(sentences []*Sentence) {
	p.hashes, p.places, p.forms = p.hashes[:0], p.places[:0], p.forms[:0]
	for _, s := range sentences {
		for _, token := range s.Tokens {
			p.hashes = append(p.hashes, hashForm(token.Form))
		}
	}
	// This loop does nothing else, so that many of its cache misses are under way at once.
	p.kept.mu.RLock()
	for _, hash := range p.hashes {
		p.places = append(p.places, int32(*p.kept.entry(hash)&^entryHash)-entryReady)
	}
	p.kept.mu.RUnlock()

	clear(p.pending)
	t := 0
	for _, s := range sentences {
		for k := range s.Tokens {
			if hash := p.hashes[t]; p.places[t] < 0 {
				index, listed := p.pending[hash]
				if !listed {
					index = int32(len(p.forms))
					p.pending[hash], p.forms = index, append(p.forms, pendingForm{text: s.Tokens[k].Form, hash: hash})
				}
				p.places[t] = ^index
			}
			t++
		}
	}
}

// Place gives slots to the frequent forms that no other worker is computing. It returns where each form's row is to be
// put, and the place of each token's. Both are valid until the next Find.
func (p *Projector) Place() (forms, tokens []int32) {
	p.placed = p.placed[:0]
	for i, form := range p.forms {
		p.placed = append(p.placed, ^int32(i))
		if form.frequent {
			if slot, ok := p.kept.claim(form.hash); ok {
				p.placed[i] = slot
			}
		}
	}
	for t, place := range p.places {
		if place < 0 {
			p.places[t] = p.placed[^place]
		}
	}
	return p.placed, p.places
}

// Publish lets all workers use the rows that were given slots. Their values must be complete.
func (p *Projector) Publish() {
	for i, place := range p.placed {
		if place >= 0 {
			p.kept.mu.Lock()
			*p.kept.entry(p.forms[i].hash) |= entryReady
			p.kept.mu.Unlock()
		}
	}
}

// appendInput appends a word's [fixed; tuned; spelling] in the kernel.Embedded format.
func (p *Projector) appendInput(word int32, form string) {
	e := p.encoder
	fixed := e.weights.Fixed.Row(int(word))
	tuned := fixed
	if row, found := slices.BinarySearch(e.weights.TunedWords, word); found {
		tuned = e.weights.Tuned.Row(row)
	}
	table := &e.spelling
	p.features = AppendSpelling(p.features[:0], form, table.Rows())
	p.spelling = kernel.Resize(p.spelling, table.Width)
	clear(p.spelling)
	e.path.AddRows(p.spelling, table.Values, p.features)

	start := len(p.inputs)
	p.inputs = slices.Grow(p.inputs, e.input.In)[:start+e.input.In]
	input := p.inputs[start:]
	unsign(input, fixed)
	unsign(input[len(fixed):], tuned)
	input = input[2*len(fixed):][:len(p.spelling)]
	for i, x := range p.spelling {
		input[i] = uint8(min(max(x/(kernel.One/64), -128), 127) + 128)
	}
}

// unsign adds kernel.Embedded's zero to a table's row, eight values at a time.
func unsign(dst []uint8, row []int8) {
	src := frame.Reinterpret[byte](row)
	for i := 0; i < len(src); i += 8 {
		binary.LittleEndian.PutUint64(dst[i:], binary.LittleEndian.Uint64(src[i:])^0x8080808080808080)
	}
}
