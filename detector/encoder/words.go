package encoder

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/model/frame"
	"github.com/bioevents/bioevents/detector/text"
)

// Only words ranked below keptRank have their projections kept, so rare words and garbage never displace one,
// and nothing is evicted.
const keptRank = 12_000

// KeptForms is the most rows that Projections hold. It leaves room for the frequent words' capitalised forms.
const KeptForms = 20_000

// Projections keeps frequent words' rows of the input layer for all of an Encoder's workers on one device.
// A Row is the values, or their place on a card. A kept row never changes. The zero value is ready for use.
type Projections[Row any] struct {
	mu   sync.RWMutex
	rows map[formHash]Row
	// claimed also has the forms whose rows some worker is still computing.
	claimed map[formHash]bool
}

// formHash stands for a token's form, since comparing the text would cost another cache miss for every token.
// The seed is secret, and a new form has one chance in 10¹⁵ to be taken for a kept one.
type formHash uint64

var formSeed = maphash.MakeSeed()

// Projector finds the input layer's row for each token of some sentences. It serves one goroutine, which calls
// Find, Place and Publish in turn, and itself computes the rows that are not kept.
type Projector[Row any] struct {
	encoder *Encoder
	kept    *Projections[Row]

	rows     []Row              // for each token
	pending  map[formHash]int32 // a form that is not kept, to its index in forms
	forms    []pendingForm[Row]
	waiting  [][2]int32 // a token, and the index of its form
	frequent []int      // the indexes of the forms to keep
	inputs   []uint8
	key      []byte
	features []int32
	spelling []int16
}

type pendingForm[Row any] struct {
	text string
	hash formHash
	slot int
	row  Row
}

// NewProjector returns a Projector that shares kept with others of e's.
func NewProjector[Row any](e *Encoder, kept *Projections[Row]) *Projector[Row] {
	return &Projector[Row]{encoder: e, kept: kept, pending: map[formHash]int32{}}
}

// Find returns the input layer's input for each distinct form whose row is not kept.
func (p *Projector[Row]) Find(sentences []*Sentence) []uint8 {
	p.findKept(sentences)
	p.inputs, p.frequent = p.inputs[:0], p.frequent[:0]
	for i := range p.forms {
		form := p.forms[i].text
		p.key = text.AppendKey(p.key[:0], form)
		word := p.encoder.vocabulary[xxh3.Hash(p.key)]
		p.appendInput(word, form)
		// A number's key stands for endless forms.
		if word != 0 && word < keptRank && strings.EqualFold(form, string(p.key)) {
			p.frequent = append(p.frequent, i)
		}
	}
	return p.inputs
}

// findKept fills in the rows that are kept, and lists the other forms once each.
func (p *Projector[Row]) findKept(sentences []*Sentence) {
	p.rows, p.forms, p.waiting = p.rows[:0], p.forms[:0], p.waiting[:0]
	clear(p.pending)
	p.kept.mu.RLock()
	defer p.kept.mu.RUnlock()
	for _, s := range sentences {
		for _, token := range s.Tokens {
			hash := formHash(maphash.String(formSeed, token.Form))
			row, found := p.kept.rows[hash]
			if !found {
				index, listed := p.pending[hash]
				if !listed {
					index = int32(len(p.forms))
					p.pending[hash], p.forms = index, append(p.forms, pendingForm[Row]{text: token.Form, hash: hash, slot: -1})
				}
				p.waiting = append(p.waiting, [2]int32{int32(len(p.rows)), index})
			}
			p.rows = append(p.rows, row)
		}
	}
}

// Place returns each token's row, valid until the next Find. It asks row for that of each form that Find returned.
// slot is −1, or else the row is going to be kept, and slot is a number below KeptForms that no other form has.
func (p *Projector[Row]) Place(row func(form, slot int) Row) []Row {
	p.claim()
	for i := range p.forms {
		p.forms[i].row = row(i, p.forms[i].slot)
	}
	for _, w := range p.waiting {
		p.rows[w[0]] = p.forms[w[1]].row
	}
	return p.rows
}

// claim gives a slot to each frequent form that no worker has claimed, and drops the rest from frequent.
func (p *Projector[Row]) claim() {
	if len(p.frequent) == 0 {
		return
	}
	kept := p.kept
	kept.mu.Lock()
	defer kept.mu.Unlock()
	if kept.claimed == nil {
		kept.rows, kept.claimed = map[formHash]Row{}, map[formHash]bool{}
	}
	for _, i := range p.frequent {
		if form := &p.forms[i]; len(kept.claimed) < KeptForms && !kept.claimed[form.hash] {
			form.slot, kept.claimed[form.hash] = len(kept.claimed), true
		}
	}
	p.frequent = slices.DeleteFunc(p.frequent, func(i int) bool { return p.forms[i].slot < 0 })
}

// Publish lets all workers use the rows that were given slots. Their values must be complete.
func (p *Projector[Row]) Publish() {
	if len(p.frequent) == 0 {
		return
	}
	p.kept.mu.Lock()
	defer p.kept.mu.Unlock()
	for _, i := range p.frequent {
		p.kept.rows[p.forms[i].hash] = p.forms[i].row
	}
}

// appendInput appends a word's [fixed; tuned; spelling] in the kernel.Embedded format.
func (p *Projector[Row]) appendInput(word int32, form string) {
	e := p.encoder
	fixed := e.weights.Fixed.Row(int(word))
	tuned := fixed
	if row, found := slices.BinarySearch(e.weights.TunedWords, word); found {
		tuned = e.weights.Tuned.Row(row)
	}
	table := &e.weights.Spelling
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
