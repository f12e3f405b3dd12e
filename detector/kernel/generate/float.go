package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bioevents/bioevents/detector/kernel/approximation"
)

func floats(value float32) Mem { return dwords(math.Float32bits(value)) }

func (s isa) scalar(param string) vector {
	return s.apply(VBROADCASTSS, Load(Param(param), XMM()))
}

// gemmPanel adds a·panel to c. The panel has two vectors of columns; strides count floats.
func (s isa) gemmPanel() {
	s.function("gemmPanel", "func(c []float32, cStride int, a []float32, rowStride, depthStride, count, depth int, panel []float32)")
	c, a := base("c"), base("a")
	cStride, rowStride, depthStride, count := integer("cStride"), integer("rowStride"), integer("depthStride"), integer("count")
	for _, stride := range []reg.Register{cStride, rowStride, depthStride} {
		SHLQ(Imm(2), stride)
	}
	for _, height := range []int{6, 4, 2, 1} {
		while(count, height, func() {
			sums := make([][2]vector, height)
			for r := range sums {
				sums[r] = [2]vector{s.load(floats(0)), s.load(floats(0))}
			}
			inputs, panel := newRows(a, rowStride, height), base("panel")
			while(integer("depth"), 1, func() {
				w := [2]vector{s.load(panel), s.load(panel.Offset(s.bytes))}
				for r := range sums {
					x := s.apply(VBROADCASTSS, inputs.at(r))
					VFMADD231PS(w[0], x, sums[r][0])
					VFMADD231PS(w[1], x, sums[r][1])
				}
				inputs.advance(depthStride)
				advance(2*s.bytes, panel)
			})
			for _, row := range sums {
				for v, sum := range row {
					VMOVUPS(s.apply(VADDPS, c.Offset(v*s.bytes), sum), c.Offset(v*s.bytes))
				}
				ADDQ(cStride, c.Base)
			}
			skipRows(a, rowStride, height)
		})
	}
	leave()
}

func (s isa) dot() {
	s.function("dot", "func(x, y []float32) float32")
	x, y := base("x"), base("y")
	sums := [2]vector{s.load(floats(0)), s.load(floats(0))}
	while(length("x"), s.bytes/2, func() {
		for v, sum := range sums {
			VFMADD231PS(y.Offset(v*s.bytes), s.load(x.Offset(v*s.bytes)), sum)
		}
		advance(2*s.bytes, x, y)
	})
	sum, high := s.apply(VADDPS, sums[0], sums[1]), YMM()
	if s.wide() {
		VEXTRACTF64X4(Imm(1), sum, high)
		VADDPS(high, sum.AsY(), sum.AsY())
	}
	VEXTRACTF128(Imm(1), sum.AsY(), high.AsX())
	VADDPS(high.AsX(), sum.AsX(), sum.AsX())
	VHADDPS(sum.AsX(), sum.AsX(), sum.AsX())
	VHADDPS(sum.AsX(), sum.AsX(), sum.AsX())
	VZEROUPPER()
	Store(sum.AsX(), ReturnIndex(0))
	RET()
}

func (s isa) axpy() {
	s.function("axpy", "func(a float32, x, y []float32)")
	a, x, y := s.scalar("a"), base("x"), base("y")
	while(length("x"), s.bytes/4, func() {
		sum := s.load(y)
		VFMADD231PS(x, a, sum)
		VMOVUPS(sum, y)
		advance(s.bytes, x, y)
	})
	leave()
}

func (s isa) tanh() {
	s.function("tanh", "func(dst, src []float32)")
	dst, src := base("dst"), base("src")
	while(length("src"), s.bytes/4, func() {
		x := s.apply(VMINPS, floats(approximation.TanhLimit), s.apply(VMAXPS, floats(-approximation.TanhLimit), s.load(src)))
		square := s.apply(VMULPS, x, x)
		horner := func(coefficients []float32) vector {
			p := s.load(floats(coefficients[0]))
			for _, c := range coefficients[1:] {
				VFMADD213PS(floats(c), square, p)
			}
			return p
		}
		numerator := s.apply(VMULPS, x, horner(approximation.TanhNumerator))
		VMOVUPS(s.apply(VDIVPS, horner(approximation.TanhDenominator), numerator), dst)
		advance(s.bytes, dst, src)
	})
	leave()
}

func (s isa) adadelta() {
	s.function("adadelta", "func(weights, gradient, squares, steps []float32, rate, rho, epsilon float32)")
	weights, gradient, squares, steps := base("weights"), base("gradient"), base("squares"), base("steps")
	rate, rho, epsilon := s.scalar("rate"), s.scalar("rho"), s.scalar("epsilon")
	rest := s.apply(VSUBPS, rho, s.load(floats(1)))
	average := func(mean Mem, v vector) vector {
		next := s.apply(VMULPS, rest, s.apply(VMULPS, v, v))
		VFMADD231PS(mean, rho, next)
		VMAXPS(floats(approximation.Negligible), next, next)
		VMOVUPS(next, mean)
		return next
	}
	while(length("weights"), s.bytes/4, func() {
		g := s.load(gradient)
		ratio := s.apply(VDIVPS, s.apply(VADDPS, epsilon, average(squares, g)), s.apply(VADDPS, steps, epsilon))
		step := s.apply(VMULPS, g, s.apply(VSQRTPS, ratio))
		average(steps, step)
		w := s.load(weights)
		VFNMADD231PS(rate, step, w)
		VMOVUPS(w, weights)
		advance(s.bytes, weights, gradient, squares, steps)
	})
	leave()
}
