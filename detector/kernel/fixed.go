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
	// Unit covers −1 to 1. Step and Squash write it.
	Unit = Format{Zero: 128, Step: 1.0 / 127}
	// Rectified covers 0 to 8. Rectify writes it.
	Rectified = Format{Zero: 0, Step: 1.0 / 32}
	// Embedded covers −2 to 2. Embedding tables hold it as int8, without the Zero.
	Embedded = Format{Zero: 128, Step: 1.0 / 64}
)

// Gates is the number of gates in a cell. Their order is input, forget, output, candidate, reading.
const Gates = 5

// CandidateGate is the one gate that takes tanh. The others take σ(x) = (1 + tanh(x/2))/2, so Step wants them halved.
const CandidateGate = 3

// Ahead is how many tokens Step looks ahead, to prefetch their words.
const Ahead = approximation.Ahead

// Sweep is one direction of the recurrence over some sentences side by side, each in a lane.
type Sweep struct {
	// Width is that of h.
	Width int
	// Words has a row for each token. Its term of the gates is Gates×Width values from From on.
	Words [][]int16
	From  int
	// State has each lane's c and then d. Previous has each lane's h in the Unit format.
	State    []int16
	Previous []uint8
	// A token's h goes to Hidden and, in the Unit format, to Units, at 2×Width times its index.
	Hidden []int16
	Units  []uint8
}

// Step advances the first lanes by a word each (equations 3–9).
//
// tokens has each lane's token, and then at least Ahead that are to come. recurrent has the other term of the gates,
// with stride values from one lane's to the next.
func (p *Path) Step(s *Sweep, lanes int, tokens []int32, recurrent []int16, stride int) {
	n, tokenRows := s.Width, min(len(s.Hidden), len(s.Units))
	_, _, _ = s.State[2*n*lanes-1], s.Previous[n*lanes-1], recurrent[(lanes-1)*stride+Gates*n-1]
	for _, t := range tokens[:lanes+Ahead] {
		if len(s.Words[t]) < s.From+Gates*n || (2*int(t)+1)*n > tokenRows {
			panic("kernel: a token is outside its sweep")
		}
	}
	p.step(n, tokens[:lanes], s.Words, s.From, recurrent, stride, s.State, s.Previous, s.Hidden, s.Units)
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

func stepGo(n int, tokens []int32, words [][]int16, from int, recurrent []int16, stride int, state []int16, previous []uint8, hidden []int16, units []uint8) {
	for lane, t := range tokens {
		unit := previous[lane*n:][:n]
		cellGo(unit, hidden[2*n*int(t):], state[2*n*lane:], recurrent[lane*stride:], words[t][from:])
		copy(units[2*n*int(t):], unit)
	}
}

func cellGo(unit []uint8, hidden, state, recurrent, word []int16) {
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
