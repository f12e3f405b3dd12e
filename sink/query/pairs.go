package query

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// Pairs is a Bloom filter of an article's pairs of neighbouring words. It spares an index without positions from
// reading every article that has a phrase's words somewhere.
type Pairs []byte

// probes suits one byte for each pair, and lets about one absent pair in 40 through.
const probes = 4

// Pairs returns what an index may keep with the article, for Query.MayMatch.
func (d *Document) Pairs() Pairs {
	texts := d.units()
	pairs := make(Pairs, 1+len(texts[0])+len(texts[1]))
	for _, units := range texts {
		for i := range units {
			wordsAt(units, i, func(first string, next int) {
				if next < len(units) {
					wordsAt(units, next, func(second string, _ int) { pairs.add(first, second) })
				}
			})
		}
	}
	return pairs
}

func (p Pairs) bits(first, second string) (bits [probes]uint32) {
	hash := 31*xxh3.HashString(first) + xxh3.HashString(second)
	for i := range bits {
		bits[i] = (uint32(hash) + uint32(i)*uint32(hash>>32)) % uint32(8*len(p))
	}
	return bits
}

func (p Pairs) add(first, second string) {
	for _, bit := range p.bits(first, second) {
		p[bit/8] |= 1 << (bit % 8)
	}
}

func (p Pairs) mayHave(first, second string) bool {
	bits := p.bits(first, second)
	return !slices.ContainsFunc(bits[:], func(bit uint32) bool { return p[bit/8]&(1<<(bit%8)) == 0 })
}

// MayMatch is false only if the article with these pairs does not match.
func (q *Query) MayMatch(pairs Pairs) bool { return len(pairs) == 0 || pairs.allow(q.root) }

func (p Pairs) allow(n *node) bool {
	switch n.op {
	case opAnd, opEvent, opInner:
		return !slices.ContainsFunc(n.children, func(child *node) bool { return !p.allow(child) })
	case opOr:
		return slices.ContainsFunc(n.children, p.allow)
	case opPhrase:
		return p.allowPhrase(&n.phrase)
	default:
		return true
	}
}

func (p Pairs) allowPhrase(phrase *phrase) bool {
	closed := phrase.closed()
	for i := 1; i < len(closed); i++ {
		before, after := &closed[i-1], &closed[i]
		last, first := before.parts[len(before.parts)-1], after.parts[0]
		// Each compound may stand in the text as one word or as several.
		if !p.mayHave(last, first) && (len(before.parts)+len(after.parts) == 2 ||
			!p.mayHave(before.whole, first) && !p.mayHave(last, after.whole) && !p.mayHave(before.whole, after.whole)) {
			return false
		}
	}
	return true
}
