package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// A panel holds 32 columns. Each step of four inputs has 128 bytes of weights.
const stepBytes = 128

// mulPanel multiplies rows of bytes by 16 or 32 of a panel's columns.
func (s isa) mulPanel(columns int) {
	s.function(fmt.Sprint("mulPanel", columns), "func(dst []int16, dstStride int, src []uint8, depth, count int, weights []int8, bias, scale []int32)")
	dst, src, weights, bias, scale := base("dst"), base("src"), base("weights"), base("bias"), base("scale")
	dstStride, depth, count := integer("dstStride"), integer("depth"), integer("count")
	SHLQ(Imm(1), dstStride)
	heights := []int{3, 2, 1}
	if s.vnni {
		heights = []int{6, 4, 2, 1}
	}
	for _, height := range heights {
		while(count, height, func() {
			sums := make([]vectors, height)
			for r := range sums {
				sums[r] = s.pinned(2*r).loadRow(bias, 4*columns/s.bytes)
			}
			inputs, w := newRows(src, depth, height), Mem{Base: copyOf(weights.Base)}
			while(copyOf(depth), 16, func() {
				s.mulGroup(sums, inputs, w)
				inputs.advance(Imm(16))
				advance(4*stepBytes, w)
			})
			for _, row := range sums {
				s.requantise(dst, row, scale)
				ADDQ(dstStride, dst.Base)
			}
			skipRows(src, depth, height)
		})
	}
	leave()
}

func (s isa) loadRow(from Mem, count int) (row vectors) {
	for i := range count {
		row = append(row, s.load(from.Offset(i*s.bytes)))
	}
	return row
}

// mulGroup adds the products of 16 inputs to sums.
// AVX2 sums a group in 16 bits before widening, which the bound on a Layer's weights makes exact.
func (s isa) mulGroup(sums []vectors, inputs rows, weights Mem) {
	partial := make([][2]vector, len(sums))
	for step := range 4 {
		w := s.pinned(12).loadRow(weights.Offset(step*stepBytes), len(sums[0]))
		for r := range sums {
			x := s.pinned(14+r%2).apply(VPBROADCASTD, inputs.at(r).Offset(4*step))
			for c := range w {
				switch {
				case s.wide():
					VPDPBUSD(w[c], x, sums[r][c])
				case s.vnni:
					vexDotProduct(w[c], x, sums[r][c])
				case step == 0:
					partial[r][c] = s.apply(VPMADDUBSW, w[c], x)
				default:
					VPADDW(s.apply(VPMADDUBSW, w[c], x), partial[r][c], partial[r][c])
				}
			}
		}
	}
	if s.vnni {
		return
	}
	ones := s.load(words(1))
	for r := range sums {
		for c, sum := range sums[r] {
			VPADDD(s.apply(VPMADDWD, ones, partial[r][c]), sum, sum)
		}
	}
}

func (s isa) requantise(dst Mem, row vectors, scale Mem) {
	for c, sum := range row {
		VPMULLD(scale.Offset(c*s.bytes), sum, sum)
		VPSRAD(Imm(12), sum, sum)
	}
	if s.wide() {
		for c, sum := range row {
			VPMOVSDW(sum, dst.Offset(32*c))
		}
		return
	}
	VMOVUPS(s.apply(VPERMQ, Imm(0xd8), s.apply(VPACKSSDW, row[1], row[0])), dst)
}
