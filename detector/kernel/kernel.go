// Package kernel holds the vector arithmetic: fixed-point for serving and float32 for training.
//
// Each kernel has a Go reference and generated AVX2 and AVX-512 versions. The fixed-point kernels give the same
// bits on every Path. Their int16 values are Q11 (2048 is 1) and their lengths are multiples of Block.
package kernel

import "slices"

//go:generate go run ./generate -out kernel_amd64.s -stubs kernel_amd64.go -pkg kernel

// Block is what the length of every fixed-point vector is a multiple of.
const Block = 32

// Pad rounds n up to a multiple of Block.
func Pad(n int) int { return (n + Block - 1) / Block * Block }

// Resize returns a buffer of length n with arbitrary contents, reusing s if it can.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Path is the kernels for one instruction set. It is safe for concurrent use.
type Path struct {
	Name string

	// mulHalf computes half a panel's outputs. mulWhole is nil unless doing all at once is quicker.
	mulHalf, mulWhole func(dst []int16, dstStride int, src []uint8, depth, count int, weights []int8, bias, scale []int32)

	step      func(n int, tokens []int32, words [][]int16, from int, recurrent []int16, stride int, state []int16, previous []uint8, hidden []int16, units []uint8)
	squash    func(dst []uint8, src []int16)
	rectify   func(dst []uint8, src []int16)
	addScaled func(dst, src []int16, factor int16)
	sumScaled func(dst []int16, rows [][]int16, from int, factor int16)
	addRows   func(dst []int16, table []int8, indexes []int32)

	gemmColumns int
	gemmPanel   func(c []float32, cStride int, a []float32, rowStride, depthStride, count, depth int, panel []float32)
	dot         func(x, y []float32) float32
	axpy        func(a float32, x, y []float32)
	tanh        func(dst, src []float32)
	adadelta    func(weights, gradient, squares, steps []float32, rate, rho, epsilon float32)
}

var portable = &Path{
	Name:    "portable",
	mulHalf: mulHalfGo, step: stepGo, squash: squashGo, rectify: rectifyGo,
	addScaled: addScaledGo, sumScaled: sumScaledGo, addRows: addRowsGo,
	gemmColumns: gemmColumnsGo, gemmPanel: gemmPanelGo, dot: dotGo, axpy: axpyGo, tanh: tanhGo, adadelta: adadeltaGo,
}

// Paths returns the paths that this CPU can run, fastest first.
func Paths() []*Path { return append(vectorPaths(), portable) }

// fastest runs the float32 kernels.
var fastest = Paths()[0]
