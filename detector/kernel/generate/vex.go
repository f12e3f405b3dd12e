package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vexDotProduct is AVX-VNNI's VPDPBUSD. Go's assembler has only AVX-512's encoding of it, so this writes its bytes,
// and needs pinned registers.
func vexDotProduct(signed, unsigned, sum vector) {
	number := func(r vector) uint8 { return uint8(reg.ToPhysical(r).PhysicalIndex()) }
	rm, vvvv, dst := number(signed), number(unsigned), number(sum)
	// VEX.256.66.0F38.W0 50 /r, where VEX inverts its register bits.
	for _, b := range []uint8{0xc4, ^dst&8<<4 | 0x40 | ^rm&8<<2 | 0x02, ^vvvv&15<<3 | 0x05, 0x50, 0xc0 | dst&7<<3 | rm&7} {
		Instruction(&ir.Instruction{Opcode: "BYTE", Operands: []Op{U8(b)}, Inputs: []Op{signed, unsigned, sum}, Outputs: []Op{sum}})
	}
}

// pinned returns an isa that, for AVX-VNNI, hands out the physical registers from first on.
func (s isa) pinned(first int) isa {
	if s.vnni && !s.wide() {
		s.vector = func() vector {
			first++
			return reg.Vector.Lookup(reg.Index(first-1), reg.S256).(vector)
		}
	}
	return s
}
