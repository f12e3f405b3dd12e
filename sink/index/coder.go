package index

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
)

var errDamaged = errors.New("an article's record in the index is damaged")

// commonWords need never be spelled in a record. Their order is part of the format.
var commonWords = strings.Split(`,current,retracted,deleted,title,abstract,mlee,genia,Theme,Cause,Site,Instrument,Participant,`+
	`AtLoc,ToLoc,HGNC,UP,EGID,FPLX,Gene_or_gene_product,Protein,Entity,Drug_or_compound,Cell,Organism,Tissue,Organ,`+
	`Cellular_component,Multi-tissue_structure,Pathological_formation,Organism_substance,Organism_subdivision,`+
	`DNA_domain_or_region,Protein_domain_or_region,Regulation,Positive_regulation,Negative_regulation,Gene_expression,`+
	`Transcription,Binding,Localization,Phosphorylation,Planned_process,Pathway,Cell_proliferation,Development,Growth,Death`, ",")

var commonPlaces = sync.OnceValue(func() map[string]int {
	places := map[string]int{}
	for i, word := range commonWords {
		places[word] = i
	}
	return places
})

// coder writes the values that it is pointed at, and never changes them; or it reads into them.
type coder struct {
	reading bool
	// data is what has been written, or what is left to read.
	data    []byte
	damaged bool

	// words, when reading, and places, when writing, are the words so far.
	words  []string
	places map[string]int
	// idSets are the sets of identifiers so far. Mentions of one gene share one.
	idSets []map[string]string

	title, abstract field
	inTitle         bool
	lastStart       int
}

func newWriter(size int) *coder {
	return &coder{data: make([]byte, 0, size), places: make(map[string]int, 32)}
}

func newReader(data []byte) *coder {
	return &coder{reading: true, data: data, words: append(make([]string, 0, 2*len(commonWords)), commonWords...)}
}

func (c *coder) wide(n *int64) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, *n)
		return
	}
	var width int
	if *n, width = binary.Varint(c.data); width <= 0 {
		c.fail()
		return
	}
	c.data = c.data[width:]
}

func (c *coder) fail() { c.damaged, c.data = true, nil }

// pass writes n and returns it, or returns what it reads.
func (c *coder) pass(n int) int {
	wide := int64(n)
	c.wide(&wide)
	return int(wide)
}

// set assigns only when reading, since others may be reading what is written.
func set[T any](c *coder, place *T, value T) {
	if c.reading {
		*place = value
	}
}

func (c *coder) number(n *int) { set(c, n, c.pass(*n)) }

func (c *coder) whether(b bool) bool {
	if b {
		return c.pass(1) != 0
	}
	return c.pass(0) != 0
}

func (c *coder) flag(b *bool) { set(c, b, c.whether(*b)) }

// probability is short for the three decimals that the detector gives.
func (c *coder) probability(p *float64) {
	thousandths := int(*p*1000 + 0.5)
	if c.whether(float64(thousandths)/1000 == *p) {
		set(c, p, float64(c.pass(thousandths))/1000)
		return
	}
	bits := int64(math.Float64bits(*p))
	c.wide(&bits)
	set(c, p, math.Float64frombits(uint64(bits)))
}

// length passes the count of things that take a byte or more each, or -1.
func (c *coder) length(n int) int {
	if n = c.pass(n); c.reading && (n < -1 || n > len(c.data)) {
		c.fail()
		return 0
	}
	return n
}

func (c *coder) text(s *string) {
	if n := max(c.length(len(*s)), 0); c.reading {
		*s, c.data = string(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *s...)
	}
}

// The marks that stand before a word's first occurrence. Later ones are its place among the words.
const (
	newWord = -1
	newID   = -2
)

// word is text for strings that repeat.
func (c *coder) word(s *string) {
	if c.reading {
		*s = c.readWord()
		return
	}
	place, ok := commonPlaces()[*s]
	if !ok {
		place, ok = c.places[*s]
	}
	if ok {
		c.pass(place)
		return
	}
	c.places[*s] = len(commonWords) + len(c.places)
	spelled, mark := *s, newWord
	if packed, err := hex.DecodeString(spelled); err == nil && !strings.ContainsAny(spelled, "ABCDEF") {
		spelled, mark = string(packed), newID
	}
	c.pass(mark)
	c.text(&spelled)
}

func (c *coder) readWord() (word string) {
	place := c.pass(0)
	switch {
	case place == newWord || place == newID:
		if c.text(&word); place == newID {
			word = hex.EncodeToString([]byte(word))
		}
		c.words = append(c.words, word)
	case 0 <= place && place < len(c.words):
		word = c.words[place]
	default:
		c.fail()
	}
	return word
}

func (c *coder) identifiers(ids *map[string]string) {
	if !c.whether(*ids != nil) {
		return
	}
	place := -1
	if !c.reading {
		place = slices.IndexFunc(c.idSets, func(earlier map[string]string) bool { return sameIDs(earlier, *ids) })
	}
	if place = c.pass(place); 0 <= place && place < len(c.idSets) {
		set(c, ids, c.idSets[place])
		return
	}
	set(c, ids, map[string]string{})
	namespaces := slices.Sorted(maps.Keys(*ids))
	list(c, &namespaces, func(namespace *string) {
		id := (*ids)[*namespace]
		c.word(namespace)
		if c.text(&id); c.reading {
			(*ids)[*namespace] = id
		}
	})
	c.idSets = append(c.idSets, *ids)
}

// sameIDs first tries the namespace that most genes have, which is quicker than walking a map.
func sameIDs(a, b map[string]string) bool { return a["HGNC"] == b["HGNC"] && maps.Equal(a, b) }

func list[T any](c *coder, items *[]T, item func(*T)) {
	n := len(*items)
	if *items == nil {
		n = -1
	}
	if n = c.length(n); c.reading && n >= 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}

func optional[T any](c *coder, place **T, item func(*T)) {
	if !c.whether(*place != nil) {
		return
	}
	if c.reading {
		*place = new(T)
	}
	item(*place)
}

// field also makes the field, if it names one, the place of the spans that follow.
func (c *coder) field(f *schemas.Field) {
	if c.word((*string)(f)); *f != "" {
		c.inTitle = *f == schemas.FieldTitle
	}
}

func (c *coder) span(s *schemas.Span) {
	c.lastStart += c.pass(s.Start - c.lastStart)
	set(c, &s.Start, c.lastStart)
	set(c, &s.End, s.Start+c.pass(s.End-s.Start))
	in := &c.abstract
	if c.inTitle {
		in = &c.title
	}
	if slice := in.slice(s.Start, s.End); c.whether(s.Text != slice) {
		c.text(&s.Text)
	} else {
		set(c, &s.Text, slice)
	}
}

// field is a text that is sliced by code points.
type field struct {
	text string
	// starts has the byte at which each code point starts, and the end. It is nil if each is one byte.
	starts []int32
}

func newField(text string) field {
	f := field{text: text}
	if count := utf8.RuneCountInString(text); count < len(text) {
		f.starts = make([]int32, 0, count+1)
		for start := range text {
			f.starts = append(f.starts, int32(start))
		}
		f.starts = append(f.starts, int32(len(text)))
	}
	return f
}

// slice returns "" for offsets that the text does not have.
func (f *field) slice(start, end int) string {
	switch {
	case start < 0 || end < start:
	case f.starts == nil && end <= len(f.text):
		return f.text[start:end]
	case end < len(f.starts):
		return f.text[f.starts[start]:f.starts[end]]
	}
	return ""
}
