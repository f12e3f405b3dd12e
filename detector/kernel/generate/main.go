// Command generate writes the kernel package's assembly. Each kernel is written once, for any vector width.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vector is a register, virtual or physical.
type vector interface {
	reg.Register
	reg.Vec
}

// isa is an instruction set to generate for.
type isa struct {
	name   string
	bytes  int
	vnni   bool
	vector func() vector
	// held has the constants that the function being generated keeps in registers.
	held map[Mem]Op
}

func (s isa) wide() bool { return s.bytes == 64 }

func main() {
	ymm, zmm := func() vector { return YMM() }, func() vector { return ZMM() }
	// AVX-VNNI adds only the product to AVX2.
	isa{name: "AVXVNNI", bytes: 32, vnni: true, vector: ymm}.mulPanel(16)
	for _, s := range []isa{{name: "AVX2", bytes: 32, vector: ymm}, {name: "AVX512", bytes: 64, vnni: true, vector: zmm}} {
		s.mulPanel(16)
		if s.wide() {
			s.mulPanel(32)
		}
		s.step()
		s.squash()
		s.rectify()
		s.addScaled()
		s.sumScaled()
		s.addRows()
		s.gemmPanel()
		s.dot()
		s.axpy()
		s.tanh()
		s.adadelta()
	}
	Generate()
}

func (s isa) function(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func leave() {
	VZEROUPPER()
	RET()
}

func integer(param string) reg.Register { return Load(Param(param), GP64()) }
func length(param string) reg.Register  { return Load(Param(param).Len(), GP64()) }
func base(param string) Mem             { return Mem{Base: Load(Param(param).Base(), GP64())} }

func copyOf(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func (s isa) load(from Op) vector {
	v := s.vector()
	VMOVUPS(from, v)
	return v
}

// apply returns a new register that holds instruction(operands...).
func (s isa) apply(instruction func(...Op), operands ...Op) vector {
	v := s.vector()
	instruction(append(operands, v)...)
	return v
}

var labels int

func newLabel() string {
	labels++
	return fmt.Sprintf("l%d", labels)
}

// while repeats body as long as counter is at least step, and takes step from it each time.
func while(counter reg.Register, step int, body func()) {
	top, done := newLabel(), newLabel()
	CMPQ(counter, U32(step))
	JL(LabelRef(done))
	Label(top)
	body()
	SUBQ(U32(step), counter)
	CMPQ(counter, U32(step))
	JGE(LabelRef(top))
	Label(done)
}

func advance(bytes int, pointers ...Mem) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p.Base)
	}
}

var constants = map[uint32]Mem{}

// dwords returns a vector in memory that repeats bits.
func dwords(bits uint32) Mem {
	if _, ok := constants[bits]; !ok {
		constants[bits] = GLOBL(fmt.Sprintf("x%08x", bits), RODATA|NOPTR)
		for i := range 8 {
			DATA(8*i, U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return constants[bits]
}

// rows addresses up to six rows that lie stride bytes apart.
type rows struct {
	first, fourth Mem
	stride        reg.Register
}

func newRows(first Mem, stride reg.Register, count int) rows {
	r := rows{first: Mem{Base: copyOf(first.Base)}, stride: stride}
	if count > 3 {
		r.fourth = Mem{Base: GP64()}
		LEAQ(first.Idx(stride, 2), r.fourth.Base)
		ADDQ(stride, r.fourth.Base)
	}
	return r
}

func (r rows) at(i int) Mem {
	m := r.first
	if i >= 3 {
		m, i = r.fourth, i-3
	}
	if i == 0 {
		return m
	}
	return m.Idx(r.stride, uint8(i))
}

func (r rows) advance(bytes Op) {
	ADDQ(bytes, r.first.Base)
	if r.fourth.Base != nil {
		ADDQ(bytes, r.fourth.Base)
	}
}

func skipRows(p Mem, stride reg.Register, count int) {
	for range count {
		ADDQ(stride, p.Base)
	}
}
