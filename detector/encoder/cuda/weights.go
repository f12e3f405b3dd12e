//go:build gpu

package cuda

import (
	"unsafe"

	"gorgonia.org/cu"

	"github.com/bioevents/bioevents/detector/encoder"
	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/model"
)

// weights is what all streams share on the card.
type weights struct {
	// h is the width of one direction's state. The input layer maps inputWidth bytes to a row of rowWidth values.
	h, inputWidth, rowWidth int
	recall                  [model.Kinds]int32

	input, forward, backward, attention, context, tags cu.DevicePtr
	tanh, decay                                        cu.DevicePtr

	// kept has the frequent words' rows, and places tells where.
	kept   cu.DevicePtr
	places encoder.Kept
}

func newWeights(r *resources, e *encoder.Encoder) *weights {
	m, scheme := e.Weights()
	layer := func(l *kernel.Layer) cu.DevicePtr { return constant(r, packLayer(l)) }
	w := &weights{
		h: m.Recurrent[0].In, inputWidth: m.Input.In, rowWidth: m.Input.Out, recall: scheme.Tuning.Recall,
		input: layer(&m.Input), forward: layer(&m.Recurrent[0]), backward: layer(&m.Recurrent[1]),
		attention: layer(&m.Attention), context: layer(&scheme.Context), tags: layer(&scheme.Tags),
		tanh: constant(r, kernel.TanhTable()), decay: constant(r, kernel.DecayTable()),
		kept: allocate[int16](r, encoder.KeptForms*m.Input.Out),
	}
	if r.err == nil {
		r.err = during("copying weights", cu.Synchronize())
	}
	return w
}

// packLayer lays a layer out for the kernels' Layer. Its biases make up for inputs that are 128 less than the CPU's.
func packLayer(l *kernel.Layer) []int32 {
	packed := make([]int32, 2*l.Out+len(l.Weights)/4)
	copy(packed, l.Bias)
	for j := range l.Out {
		for _, w := range l.Weights[j*l.In:][:l.In] {
			packed[j] += 128 * int32(w)
		}
	}
	copy(packed[l.Out:], l.Scale)
	toTiles(unsafe.Slice((*int8)(unsafe.Pointer(&packed[2*l.Out])), len(l.Weights)), l.Weights, l.In, 0)
	return packed
}

// toTiles copies rows of the given width into tiles, left to right and then downwards, and takes zero from each value.
func toTiles[T int8 | uint8](dst []int8, rows []T, width int, zero T) {
	for row := range len(rows) / width {
		at := row/tile*tile*width + row%tile*tile
		for column := 0; column < width; column += tile {
			to := (*[tile]int8)(dst[at+column*tile:])
			for i, x := range (*[tile]T)(rows[row*width+column:]) {
				to[i] = int8(x - zero)
			}
		}
	}
}

// blocks is how many parts of the given size it takes to cover n.
func blocks(n, size int) int { return (n + size - 1) / size }
