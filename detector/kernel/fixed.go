package kernel

import (
	"math"

	"github.com/bioevents/bioevents/detector/kernel/approximation"
)

// One is 1 in Q11.
const One = 2048

// Format says what real numbers bytes stand for: (byte − Zero) × Step.
type Format struct {
	Zero int
	Step float64
}

// The formats of the bytes that the kernels read and write.
var (
	// Unit covers −1 to 1. Cell and Squash write it.
	Unit = Format{Zero: 128, Step: 1.0 / 127}
	// Rectified covers 0 to 8. Rectify writes it.
	Rectified = Format{Zero: 0, Step: 1.0 / 32}
	// Embedded covers −2 to 2. Embedding tables hold it as int8, without the Zero.
	Embedded = Format{Zero: 128, Step: 1.0 / 64}
)

// Gates is the number of gates in a cell. Their order is input, forget, output, candidate, reading.
const Gates = 5

// CandidateGate is the one gate that takes tanh. The others take σ(x) = (1 + tanh(x/2))/2, so Cell wants them halved.
const CandidateGate = 3

// Cell advances one direction of one sentence by a word (equations 3–9).
//
// recurrent and word are the two terms of the gates, Gates×n values each. state holds c and then d, and is updated.
// The new h goes to hidden and, in the Unit format, to unit, whose length is n.
// next is the word of a call soon to come. It is only prefetched: the words' rows are far too many for the CPU's caches.
func (p *Path) Cell(unit []uint8, hidden, state, recurrent, word, next []int16) {
	n := len(unit)
	p.cell(unit, hidden[:n], state[:2*n], recurrent[:Gates*n], word[:Gates*n], next)
}

// Squash writes tanh(src) in the Unit format.
func (p *Path) Squash(dst []uint8, src []int16) { p.squash(dst[:len(src)], src) }

// Rectify writes max(src, 0) in the Rectified format.
func (p *Path) Rectify(dst []uint8, src []int16) { p.rectify(dst[:len(src)], src) }

// AddScaled adds src × factor/32768 to dst, saturating.
func (p *Path) AddScaled(dst, src []int16, factor int16) { p.addScaled(dst, src[:len(dst)], factor) }

// SumScaled sets dst to the saturating sum of row[from:] × factor/32768 over the rows.
// It is AddScaled with all the rows' cache misses under way at once.
func (p *Path) SumScaled(dst []int16, rows [][]int16, from int, factor int16) {
	for _, row := range rows {
		_ = row[from:][len(dst)-1]
	}
	p.sumScaled(dst, rows, from, factor)
}

// AddRows adds the sum of rows of a table in the Embedded format to dst, saturating. A row is as long as dst.
func (p *Path) AddRows(dst []int16, table []int8, indexes []int32) {
	for _, i := range indexes {
		_ = table[int(i)*len(dst):][len(dst)-1]
	}
	p.addRows(dst, table, indexes)
}

func saturate(x int32) int16 { return int16(min(max(x, math.MinInt16), math.MaxInt16)) }

func add(a, b int16) int16 { return saturate(int32(a) + int32(b)) }

// mulQ15 is a×b/32768, rounded.
func mulQ15(a, b int16) int16 { return int16((int32(a)*int32(b) + 1<<14) >> 15) }

// tanhQ15 is the reference of the generated tanh for each Q11 magnitude below 4.
var tanhQ15 = func() (table [4 * One]int16) {
	for x := range table {
		u := int16(min(x, approximation.TanhMagnitude))
		line := mulQ15(u, 64)
		table[x] = approximation.TanhValues[line] + mulQ15(approximation.TanhRises[line], u<<7)
	}
	return table
}()

func tanhFixed(x int16) int16 {
	return tanhQ15[min(max(int32(x), -int32(x)), 4*One-1)] ^ x>>15
}

func toUnit(q15 int16) uint8 { return uint8(mulQ15(q15, 127) + 128) }

func cellGo(unit []uint8, hidden, state, recurrent, word, _ []int16) {
	n := len(unit)
	for j := range n {
		tanh := func(gate int) int16 { return tanhFixed(add(recurrent[gate*n+j], word[gate*n+j])) }
		sigmoid := func(gate int) int16 { return tanh(gate)>>1 + 1<<14 }
		d := mulQ15(sigmoid(4), state[n+j])
		written := mulQ15(mulQ15(sigmoid(0), tanh(CandidateGate)), One) + mulQ15(tanhFixed(d), One)
		c := add(mulQ15(sigmoid(1), state[j]), written)
		h := mulQ15(sigmoid(2), tanhFixed(c))
		state[j], state[n+j] = c, d
		hidden[j], unit[j] = mulQ15(h, One), toUnit(h)
	}
}

func squashGo(dst []uint8, src []int16) {
	for i, x := range src {
		dst[i] = toUnit(tanhFixed(x))
	}
}

func rectifyGo(dst []uint8, src []int16) {
	for i, x := range src {
		dst[i] = uint8(min(mulQ15(max(x, 0), 512), math.MaxUint8))
	}
}

func addScaledGo(dst, src []int16, factor int16) {
	for i, x := range src {
		dst[i] = add(dst[i], mulQ15(x, factor))
	}
}

func sumScaledGo(dst []int16, rows [][]int16, from int, factor int16) {
	clear(dst)
	for _, row := range rows {
		addScaledGo(dst, row[from:][:len(dst)], factor)
	}
}

func addRowsGo(dst []int16, table []int8, indexes []int32) {
	for from := 0; from < len(dst); from += Block {
		var sums [Block]int16
		for _, index := range indexes {
			for i, x := range (*[Block]int8)(table[int(index)*len(dst)+from:]) {
				sums[i] = add(sums[i], int16(x))
			}
		}
		for i, sum := range sums {
			dst[from+i] = add(dst[from+i], min(max(sum, -1024), 1023)<<5)
		}
	}
}
