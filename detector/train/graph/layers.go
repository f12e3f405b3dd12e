package graph

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/bioevents/bioevents/detector/kernel"
)

var factors = sync.Pool{New: func() any { return new(kernel.Factor) }}

// mulAdd adds a·b to c, unless c is nil.
func mulAdd(c []float32, a, b kernel.View) {
	if c == nil {
		return
	}
	f := factors.Get().(*kernel.Factor)
	f.Set(b).MulAdd(c, a)
	factors.Put(f)
}

// Affine returns bias + x₁·W₁ᵀ + x₂·W₂ᵀ + … for terms x₁, W₁, x₂, W₂, …. A W has a row for each output.
func (g *Graph) Affine(bias Matrix, terms ...Matrix) Matrix {
	columns := terms[1].Rows
	view := func(in [][]float32, term int) kernel.View { return kernel.Dense(in[1+term], terms[term].Columns) }
	return g.apply("affine", terms[0].Rows, columns, func(out []float32, in [][]float32) {
		for row := range slices.Chunk(out, columns) {
			copy(row, in[0])
		}
		for x := 0; x < len(terms); x += 2 {
			mulAdd(out, view(in, x), view(in, x+1).T())
		}
	}, func(dIn [][]float32, dOut, _ []float32, in [][]float32) {
		for row := range slices.Chunk(dOut, columns) {
			if bias.learned {
				kernel.Axpy(1, row, dIn[0])
			}
		}
		d := kernel.Dense(dOut, columns)
		for x := 0; x < len(terms); x += 2 {
			mulAdd(dIn[1+x], d, view(in, x+1))
			mulAdd(dIn[2+x], d.T(), view(in, x))
		}
	}, append([]Matrix{bias}, terms...)...)
}

// Add returns a + b.
func (g *Graph) Add(a, b Matrix) Matrix {
	return g.apply("add", a.Rows, a.Columns, func(out []float32, in [][]float32) {
		copy(out, in[0])
		kernel.Axpy(1, in[1], out)
	}, func(dIn [][]float32, dOut, _ []float32, _ [][]float32) {
		copy(dIn[0], dOut)
		copy(dIn[1], dOut)
	}, a, b)
}

// Lists is lists of row numbers. List i ends at Rows[Ends[i]].
type Lists struct {
	Rows, Ends []int32
	// Mean makes Gather average each list's rows.
	Mean bool
}

// Append adds a list.
func (l *Lists) Append(rows ...int32) {
	l.Rows = append(l.Rows, rows...)
	l.Ends = append(l.Ends, int32(len(l.Rows)))
}

// all yields each list's number and rows.
func (l *Lists) all() iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		start := int32(0)
		for i, end := range l.Ends {
			if !yield(i, l.Rows[start:end]) {
				return
			}
			start = end
		}
	}
}

// Gather returns, for each list, the sum of those rows of m.
func (g *Graph) Gather(m Matrix, lists Lists) Matrix {
	n := m.Columns
	each := func(sums, table []float32, visit func(share float32, sum, row []float32)) {
		for i, rows := range lists.all() {
			share := float32(1)
			if lists.Mean {
				share /= float32(len(rows))
			}
			for _, row := range rows {
				visit(share, sums[i*n:][:n], table[int(row)*n:][:n])
			}
		}
	}
	return g.apply("gather", len(lists.Ends), n, func(out []float32, in [][]float32) {
		each(out, in[0], func(share float32, sum, row []float32) { kernel.Axpy(share, row, sum) })
	}, func(dIn [][]float32, dOut, _ []float32, _ [][]float32) {
		each(dOut, dIn[0], kernel.Axpy)
	}, m)
}

// Dropout zeroes a share of m's values and scales up the rest.
func (g *Graph) Dropout(m Matrix, rate float64, random *rand.Rand) Matrix {
	if rate == 0 {
		return m
	}
	var factor [256]float32
	dropped := min(int(math.Round(rate*256)), 255)
	for i := dropped; i < 256; i++ {
		factor[i] = 256 / float32(256-dropped)
	}
	seed := random.Uint64()
	mask := func(dst, src []float32) {
		source := rand.NewPCG(seed, 0)
		for from := 0; from < len(src); from += 8 {
			bits, eight := source.Uint64(), src[from:min(from+8, len(src))]
			masked := dst[from:][:len(eight)]
			for i, x := range eight {
				masked[i], bits = x*factor[uint8(bits)], bits>>8
			}
		}
	}
	return g.apply("dropout", m.Rows, m.Columns,
		func(out []float32, in [][]float32) { mask(out, in[0]) },
		func(dIn [][]float32, dOut, _ []float32, _ [][]float32) { mask(dIn[0], dOut) }, m)
}

// Tanh applies tanh to each value.
func (g *Graph) Tanh(m Matrix) Matrix {
	return g.apply("tanh", m.Rows, m.Columns, func(out []float32, in [][]float32) {
		kernel.Tanh(out, in[0])
	}, func(dIn [][]float32, dOut, out []float32, _ [][]float32) {
		for i, y := range out {
			dIn[0][i] = dOut[i] * (1 - y*y)
		}
	}, m)
}

// Clip keeps each value within the range of a format, as serving does.
func (g *Graph) Clip(m Matrix, format kernel.Format) Matrix {
	bottom, top := float32(float64(-format.Zero)*format.Step), float32(float64(math.MaxUint8-format.Zero)*format.Step)
	return g.apply("clip", m.Rows, m.Columns, func(out []float32, in [][]float32) {
		for i, x := range in[0] {
			out[i] = min(max(x, bottom), top)
		}
	}, func(dIn [][]float32, dOut, out []float32, _ [][]float32) {
		// Half of all rectified values are at the bottom, so a branch would mispredict.
		gradient := dIn[0][:len(out)]
		for i, y := range out {
			inside := uint32(int32(math.Float32bits(bottom-y)&math.Float32bits(y-top)) >> 31)
			gradient[i] = math.Float32frombits(math.Float32bits(dOut[i]) & inside)
		}
	}, m)
}
