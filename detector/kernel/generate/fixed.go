package main

import (
	"cmp"
	"encoding/binary"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bioevents/bioevents/detector/kernel/approximation"
)

func words(value int16) Mem { return dwords(uint32(uint16(value)) * 0x10001) }

// lookup is a table of 16 words. AVX2 looks up bytes only, so it has the low bytes and the high bytes in each lane.
type lookup struct{ whole, low, high Mem }

func newLookup(name string, values [16]int16) lookup {
	data := func(part string, bytes []byte) Mem {
		m := GLOBL(name+part, RODATA|NOPTR)
		for i := 0; i < 2*len(bytes); i += 8 {
			DATA(i, U64(binary.LittleEndian.Uint64(bytes[i%len(bytes):])))
		}
		return m
	}
	var whole, low, high []byte
	for _, v := range values {
		whole, low, high = append(whole, byte(v), byte(v>>8)), append(low, byte(v)), append(high, byte(v>>8))
	}
	return lookup{data("", whole), data("Low", low), data("High", high)}
}

var tanhValues, tanhRises = newLookup("tanhValues", approximation.TanhValues), newLookup("tanhRises", approximation.TanhRises)

// holdTanh keeps tanh's constants and some others in registers, where there are enough. The linker aligns data to
// 32 bytes only, and a load that straddles two cache lines counts as two.
func (s *isa) holdTanh(others ...int16) {
	if !s.wide() {
		return
	}
	s.held = map[Mem]Op{tanhValues.whole: s.load(tanhValues.whole), tanhRises.whole: s.load(tanhRises.whole)}
	for _, value := range append(others, approximation.TanhMagnitude, 64) {
		s.held[words(value)] = s.load(words(value))
	}
}

// words returns a vector that repeats a value.
func (s isa) words(value int16) Op { return cmp.Or(s.held[words(value)], Op(words(value))) }

// lookUp returns the tables' entries for a vector of indexes.
func (s isa) lookUp(indexes vector, tables ...lookup) (entries vectors) {
	if !s.wide() {
		indexes = s.apply(VPMULLW, words(0x101), indexes)
	}
	for _, t := range tables {
		if s.wide() {
			entries = append(entries, s.apply(VPERMW, s.held[t.whole], indexes))
			continue
		}
		low, high := s.apply(VPSHUFB, indexes, s.load(t.low)), s.apply(VPSHUFB, indexes, s.load(t.high))
		VPBLENDVB(s.load(words(0xff)), low, high, high)
		entries = append(entries, high)
	}
	return entries
}

// tanhFixed takes Q11 to Q15.
func (s isa) tanhFixed(x vector) vector {
	u := s.apply(VPMINUW, s.words(approximation.TanhMagnitude), s.apply(VPABSW, x))
	line := s.lookUp(s.apply(VPMULHRSW, s.words(64), u), tanhValues, tanhRises)
	// The shift leaves u's signed distance from the line's middle.
	y := s.apply(VPADDW, line[0], s.apply(VPMULHRSW, line[1], s.apply(VPSLLW, Imm(7), u)))
	// Flipping all bits of a negative result negates it, less one.
	return s.apply(VXORPS, s.apply(VPSRAW, Imm(15), x), y)
}

// sigmoid turns tanh(x/2) into σ(x), both Q15.
func (s isa) sigmoid(tanh vector) vector {
	return s.apply(VPADDW, s.words(16384), s.apply(VPSRAW, Imm(1), tanh))
}

// storeBytes stores words that are not negative as bytes, saturating.
func (s isa) storeBytes(v vector, to ...Mem) {
	var bytes vector
	if s.wide() {
		bytes = YMM()
		VPMOVUSWB(v, bytes)
	} else {
		bytes = XMM()
		VEXTRACTI128(Imm(1), v, bytes)
		VPACKUSWB(bytes, v.AsX(), bytes)
	}
	for _, dst := range to {
		VMOVUPS(bytes, dst)
	}
}

// storeUnit stores Q15 values as bytes in the Unit format.
func (s isa) storeUnit(v vector, to ...Mem) {
	s.storeBytes(s.apply(VPADDW, s.words(128), s.apply(VPMULHRSW, s.words(127), v)), to...)
}

func (s isa) toQ11(q15 vector) vector { return s.apply(VPMULHRSW, s.words(2048), q15) }

// vectors is a row of registers that go through the same steps side by side.
type vectors = []vector

const narrowing = "func(dst []uint8, src []int16)"

// narrow generates the loop of a kernel that turns words into bytes.
func (s isa) narrow(store func(v vector, dst Mem)) {
	dst, src := base("dst"), base("src")
	while(length("src"), s.bytes/2, func() {
		store(s.load(src), dst)
		advance(s.bytes, src)
		advance(s.bytes/2, dst)
	})
	leave()
}

func (s isa) squash() {
	s.function("squash", narrowing)
	s.holdTanh(127, 128)
	s.narrow(func(v vector, dst Mem) { s.storeUnit(s.tanhFixed(v), dst) })
}

func (s isa) rectify() {
	s.function("rectify", narrowing)
	s.narrow(func(v vector, dst Mem) {
		s.storeBytes(s.apply(VPMULHRSW, words(512), s.apply(VPMAXSW, words(0), v)), dst)
	})
}

func (s isa) factor() vector {
	scalar := XMM()
	VMOVD(Load(Param("factor"), GP32()), scalar)
	return s.apply(VPBROADCASTW, scalar)
}

func (s isa) addScaled() {
	s.function("addScaled", "func(dst, src []int16, factor int16)")
	dst, src := base("dst"), base("src")
	factor := s.factor()
	while(length("dst"), s.bytes/2, func() {
		VMOVUPS(s.apply(VPADDSW, dst, s.apply(VPMULHRSW, src, factor)), dst)
		advance(s.bytes, dst, src)
	})
	leave()
}

// sumRows generates the loops of a kernel that sums rows into dst. It takes as much of a row at once as it can,
// so that each row's cache misses overlap with the next rows'. walk loops over the rows, and finish returns what to store.
func (s isa) sumRows(walk func(sums vectors, column reg.Register), finish func(sum vector, dst Mem) vector) {
	dst, left, column := base("dst"), length("dst"), GP64()
	XORQ(column, column)
	for columns := 128; columns > 0; columns -= 32 {
		while(left, columns, func() {
			sums := make(vectors, 2*columns/s.bytes)
			for v := range sums {
				sums[v] = s.load(words(0))
			}
			walk(sums, column)
			for v, sum := range sums {
				at := dst.Idx(column, 2).Offset(v * s.bytes)
				VMOVUPS(finish(sum, at), at)
			}
			ADDQ(U32(columns), column)
		})
	}
	leave()
}

// sliceBytes is the size of a slice's header, which starts with its address.
const sliceBytes = 24

func (s isa) sumScaled() {
	s.function("sumScaled", "func(dst []int16, rows [][]int16, from int, factor int16)")
	factor := s.factor()
	s.sumRows(func(sums vectors, column reg.Register) {
		rows, from := base("rows"), integer("from")
		ADDQ(column, from)
		while(length("rows"), 1, func() {
			row := Mem{Base: GP64()}
			MOVQ(rows, row.Base)
			for v, sum := range sums {
				VPADDSW(s.apply(VPMULHRSW, row.Idx(from, 2).Offset(v*s.bytes), factor), sum, sum)
			}
			advance(sliceBytes, rows)
		})
	}, func(sum vector, _ Mem) vector { return sum })
}

func (s isa) addRows() {
	s.function("addRows", "func(dst []int16, table []int8, indexes []int32)")
	width := length("dst")
	s.sumRows(func(sums vectors, column reg.Register) {
		table, indexes := base("table"), base("indexes")
		ADDQ(column, table.Base)
		while(length("indexes"), 1, func() {
			at := GP64()
			MOVLQSX(indexes, at)
			IMULQ(width, at)
			for v, sum := range sums {
				VPADDSW(s.apply(VPMOVSXBW, table.Idx(at, 1).Offset(v*s.bytes/2)), sum, sum)
			}
			advance(4, indexes)
		})
	}, func(sum vector, dst Mem) vector {
		clipped := s.apply(VPMINSW, words(1023), s.apply(VPMAXSW, words(-1024), sum))
		return s.apply(VPADDSW, dst, s.apply(VPSLLW, Imm(5), clipped))
	})
}
