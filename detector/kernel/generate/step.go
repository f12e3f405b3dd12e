package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bioevents/bioevents/detector/kernel/approximation"
)

func (s isa) step() {
	s.function("step", "func(n int, tokens []int32, words [][]int16, from int, recurrent []int16, stride int, "+
		"state []int16, previous []uint8, hidden []int16, units []uint8)")
	s.holdTanh(16384, 2048, 127, 128)
	lane, top := AllocLocal(8), newLabel()
	MOVQ(U32(0), lane)
	Label(top)
	// at returns a parameter's address plus the product of some numbers.
	at := func(param string, size int, factors ...Op) Mem {
		offset := GP64()
		MOVQ(U32(size), offset)
		for _, factor := range factors {
			IMULQ(factor, offset)
		}
		ADDQ(base(param).Base, offset)
		return Mem{Base: offset}
	}
	token := func(later int) reg.Register {
		t := GP64()
		MOVLQSX(at("tokens", 4, lane).Offset(4*later), t)
		return t
	}
	word := func(t reg.Register) Mem {
		row := Mem{Base: GP64()}
		MOVQ(at("words", sliceBytes, t), row.Base)
		LEAQ(row.Idx(integer("from"), 2), row.Base)
		return row
	}
	n, t := integer("n"), token(0)
	s.cell(n, cellMemory{
		word: word(t), next: word(token(approximation.Ahead)), hidden: at("hidden", 4, n, t), unit: at("units", 2, n, t),
		recurrent: at("recurrent", 2, lane, integer("stride")), state: at("state", 4, n, lane), previous: at("previous", 1, n, lane),
	})
	INCQ(lane)
	CMPQ(lane, length("tokens"))
	JL(LabelRef(top))
	leave()
}

// cellMemory is where one lane's values are.
type cellMemory struct{ word, next, hidden, unit, recurrent, state, previous Mem }

func (s isa) cell(n reg.Register, m cellMemory) {
	stride := copyOf(n)
	SHLQ(Imm(1), stride)
	recurrent, word := newRows(m.recurrent, stride, 5), newRows(m.word, stride, 5)
	// A column's three tanh in a row are too long a chain for the CPU to overlap with the next column's.
	counts := []int{2, 1}
	if s.wide() {
		counts = []int{4, 2, 1}
	}
	for _, count := range counts {
		each := func(step func(i, at int) vector) (all vectors) {
			for i := range count {
				all = append(all, step(i, i*s.bytes))
			}
			return all
		}
		// A gate also prefetches a fifth of the next word, so that no burst fills the CPU's queue of misses.
		gate := func(g int) vectors {
			return each(func(_, at int) vector {
				if ahead := g*count*s.bytes + at; ahead%64 == 0 {
					PREFETCHT0(m.next.Offset(ahead))
				}
				return s.tanhFixed(s.apply(VPADDSW, word.at(g).Offset(at), s.load(recurrent.at(g).Offset(at))))
			})
		}
		while(n, count*s.bytes/2, func() {
			reading, input := gate(4), gate(0)
			read := each(func(i, at int) vector {
				d := s.apply(VPMULHRSW, m.state.Idx(stride, 1).Offset(at), s.sigmoid(reading[i]))
				VMOVUPS(d, m.state.Idx(stride, 1).Offset(at))
				return s.tanhFixed(d)
			})
			candidate := gate(3)
			written := each(func(i, _ int) vector {
				return s.apply(VPADDW, s.toQ11(read[i]), s.toQ11(s.apply(VPMULHRSW, s.sigmoid(input[i]), candidate[i])))
			})
			forget := gate(1)
			c := each(func(i, at int) vector {
				c := s.apply(VPADDSW, s.apply(VPMULHRSW, m.state.Offset(at), s.sigmoid(forget[i])), written[i])
				VMOVUPS(c, m.state.Offset(at))
				return c
			})
			output := gate(2)
			for i := range count {
				h := s.apply(VPMULHRSW, s.sigmoid(output[i]), s.tanhFixed(c[i]))
				VMOVUPS(s.toQ11(h), m.hidden.Offset(i*s.bytes))
				s.storeUnit(h, m.previous.Offset(i*s.bytes/2), m.unit.Offset(i*s.bytes/2))
			}
			advance(count*s.bytes, m.hidden, m.state)
			advance(count*s.bytes/2, m.previous, m.unit)
			advance(5*count*s.bytes, m.next)
			recurrent.advance(U32(count * s.bytes))
			word.advance(U32(count * s.bytes))
		})
	}
}
