package kernel

import (
	"errors"
	"math"
)

// scaleShift is the number of fraction bits in a Layer's Scale.
const scaleShift = 12

// laneLimit bounds the positive weights, and the negative ones, that meet in one 16-bit lane of the AVX2 product:
// the first or the second pair of each four, over 16 inputs. 128×255 fits in an int16, so AVX2 is exact.
const laneLimit = 128

// Layer is a quantised affine map from bytes to Q11: output j is (Bias[j] + Σ Weights[j×In+i]×byte[i]) × Scale[j] >> 12.
type Layer struct {
	In      int     `json:"in"`
	Out     int     `json:"out"`
	Weights []int8  `json:"-"`
	Bias    []int32 `json:"bias"`
	Scale   []int32 `json:"scale"`
}

// heaviestLane returns the greatest sum of like-signed weights that laneLimit applies to.
func heaviestLane[T int8 | float64](weights []T) float64 {
	var heaviest float64
	for group := 0; group < len(weights); group += 16 {
		var positive, negative [2]float64
		for i, w := range weights[group : group+16] {
			positive[i/2%2] += float64(max(w, 0))
			negative[i/2%2] -= float64(min(w, 0))
		}
		heaviest = max(heaviest, positive[0], positive[1], negative[0], negative[1])
	}
	return heaviest
}

// Quantise returns the layer that computes bias(j) + Σ weight(i, j)×input[i] from inputs in the given format.
// in and out must be multiples of Block.
func Quantise(in, out int, format Format, weight func(i, j int) float64, bias func(j int) float64) Layer {
	l := Layer{In: in, Out: out, Weights: make([]int8, in*out), Bias: make([]int32, out), Scale: make([]int32, out)}
	perScale := 1 / (format.Step * One * (1 << scaleShift))
	column := make([]float64, in)
	for j := range out {
		for i := range column {
			column[i] = weight(i, j)
		}
		quantised := l.Weights[j*in:][:in]
		scale := max(1, math.Ceil(heaviestLane(column)/(math.MaxInt8*perScale)))
		for ; ; scale = math.Ceil(scale * 1.005) {
			for i, w := range column {
				quantised[i] = int8(math.Round(w / (scale * perScale)))
			}
			if heaviestLane(quantised) <= laneLimit {
				break
			}
		}
		offset := math.Round((bias(j)*One + 0.5) * (1 << scaleShift) / scale)
		for _, w := range quantised {
			offset -= float64(format.Zero * int(w))
		}
		l.Bias[j], l.Scale[j] = int32(offset), int32(scale)
	}
	return l
}

// Validate reports whether every Path can compute the layer exactly.
func (l *Layer) Validate() error {
	if l.In <= 0 || l.Out <= 0 || l.In%Block != 0 || l.Out%Block != 0 ||
		len(l.Weights) != l.In*l.Out || len(l.Bias) != l.Out || len(l.Scale) != l.Out {
		return errors.New("a layer's sizes disagree")
	}
	if heaviestLane(l.Weights) > laneLimit {
		return errors.New("a layer's weights would overflow")
	}
	return nil
}

// Matrix is a Layer laid out for Mul: panels of Block outputs, each holding four inputs of one output after another.
type Matrix struct {
	In, Out     int
	used        int
	panels      []int8
	bias, scale []int32
}

// Pack lays out a valid layer for Mul.
func (l *Layer) Pack() *Matrix {
	m := &Matrix{In: l.In, Out: l.Out, used: l.Out, panels: make([]int8, len(l.Weights)), bias: l.Bias, scale: l.Scale}
	for j := range l.Out {
		panel := m.panels[m.panelAt(j):]
		for i := 0; i < l.In; i += 4 {
			*(*[4]int8)(panel[i*Block:]) = [4]int8(l.Weights[j*l.In+i:])
		}
	}
	return m
}

const halfBlock = Block / 2

// Using says that all outputs but the first n are padding, which Mul may then leave unwritten. It returns m.
func (m *Matrix) Using(n int) *Matrix {
	m.used = min(n, m.Out)
	return m
}

func (m *Matrix) panelAt(j int) int { return j/Block*Block*m.In + j%Block*4 }

// Rows is how many rows Mul takes through the weights at a time. They and their results fit in the first-level cache.
const Rows = 24

// Mul applies m to each row of src, and writes a row of dst for each.
func (p *Path) Mul(dst []int16, src []uint8, m *Matrix) {
	for left := len(src) / m.In; left > 0; left -= Rows {
		count := min(left, Rows)
		block := dst[:count*m.Out]
		for j := 0; j < m.used; {
			mul, columns := p.mulHalf, halfBlock
			if p.mulWhole != nil && m.used-j > halfBlock {
				mul, columns = p.mulWhole, Block
			}
			mul(block[j:], m.Out, src, m.In, count, m.panels[m.panelAt(j):], m.bias[j:], m.scale[j:])
			j += columns
		}
		dst, src = dst[len(block):], src[count*m.In:]
	}
}

func mulHalfGo(dst []int16, dstStride int, src []uint8, depth, count int, weights []int8, bias, scale []int32) {
	for r := range count {
		sums := [halfBlock]int32(bias)
		for i := 0; i < depth; i += 4 {
			x, w := (*[4]uint8)(src[r*depth+i:]), (*[4 * halfBlock]int8)(weights[i*Block:])
			x0, x1, x2, x3 := int32(x[0]), int32(x[1]), int32(x[2]), int32(x[3])
			for j := range sums {
				sums[j] += x0*int32(w[4*j]) + x1*int32(w[4*j+1]) + x2*int32(w[4*j+2]) + x3*int32(w[4*j+3])
			}
		}
		for j, sum := range sums {
			dst[r*dstStride+j] = saturate(sum * scale[j] >> scaleShift)
		}
	}
}
