package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func eachPath(t *testing.T, test func(t *testing.T, p *Path, random *rand.Rand)) {
	t.Helper()
	for _, p := range Paths() {
		t.Run(p.Name, func(t *testing.T) { test(t, p, rand.New(rand.NewPCG(1, 2))) })
	}
}

func fill[T any](n int, value func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value()
	}
	return values
}

// randomWords mixes small values, large ones and the extremes.
func randomWords(random *rand.Rand, n int) []int16 {
	return fill(n, func() int16 {
		if random.IntN(16) == 0 {
			return []int16{math.MinInt16, math.MaxInt16, 0, -1}[random.IntN(4)]
		}
		return int16(random.Uint32()) >> random.IntN(6)
	})
}

func same[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("%s[%d] = %v, the reference has %v", what, i, got[i], want[i])
		}
	}
}

func TestNarrowingOfEveryWord(t *testing.T) {
	src := make([]int16, 1<<16)
	for i := range src {
		src[i] = int16(i)
	}
	eachPath(t, func(t *testing.T, p *Path, _ *rand.Rand) {
		got, want := make([]uint8, len(src)), make([]uint8, len(src))
		p.Squash(got, src)
		squashGo(want, src)
		same(t, "Squash", got, want)
		p.Rectify(got, src)
		rectifyGo(want, src)
		same(t, "Rectify", got, want)
	})
	for _, x := range src {
		if got, want := float64(tanhFixed(x))/32768, math.Tanh(float64(x)/One); math.Abs(got-want) > 0.0031 {
			t.Fatalf("tanh(%d) = %v, want %v", x, got, want)
		}
		if got, want := Sigmoid(int32(x)), 1/(1+math.Exp(-float64(x)/One)); math.Abs(got-want) > 0.0005 {
			t.Fatalf("Sigmoid(%d) = %v, want %v", x, got, want)
		}
	}
}

// randomSweep gives every lane two tokens.
func randomSweep(random *rand.Rand, n, lanes int) (*Sweep, []int32) {
	var tokens []int32
	for _, t := range random.Perm(2 * lanes) {
		tokens = append(tokens, int32(t))
	}
	return &Sweep{
		Width: n, From: n, Words: fill(2*lanes, func() []int16 { return randomWords(random, (1+Gates)*n) }),
		State: randomWords(random, 2*n*lanes), Previous: make([]uint8, n*lanes), Hidden: make([]int16, 4*n*lanes), Units: make([]uint8, 4*n*lanes),
	}, append(tokens, make([]int32, Ahead)...)
}

func TestStepMatchesReference(t *testing.T) {
	eachPath(t, func(t *testing.T, p *Path, random *rand.Rand) {
		for seed := range uint64(100) {
			n, lanes := Block*(1+random.IntN(8)), 1+random.IntN(5)
			recurrent, stride := randomWords(random, lanes*Gates*n), random.IntN(2)*Gates*n
			got, tokens := randomSweep(rand.New(rand.NewPCG(seed, 0)), n, lanes)
			want, _ := randomSweep(rand.New(rand.NewPCG(seed, 0)), n, lanes)
			p.Step(got, lanes, tokens, recurrent, stride)
			portable.Step(want, lanes, tokens, recurrent, stride)
			same(t, "Previous", got.Previous, want.Previous)
			same(t, "Units", got.Units, want.Units)
			same(t, "Hidden", got.Hidden, want.Hidden)
			same(t, "State", got.State, want.State)
		}
	})
}

func TestSumsMatchReference(t *testing.T) {
	eachPath(t, func(t *testing.T, p *Path, random *rand.Rand) {
		for range 100 {
			n := Block * (1 + random.IntN(8))
			got, src, factor := randomWords(random, n), randomWords(random, n), int16(random.IntN(1<<15))
			want := slices.Clone(got)
			p.AddScaled(got, src, factor)
			addScaledGo(want, src, factor)
			same(t, "AddScaled", got, want)

			rows := fill(random.IntN(20), func() []int16 { return randomWords(random, Block+n) })
			p.SumScaled(got, rows, Block, factor)
			sumScaledGo(want, rows, Block, factor)
			same(t, "SumScaled", got, want)

			table := fill(9*n, func() int8 { return int8(random.Uint32()) })
			indexes := fill(random.IntN(20), func() int32 { return random.Int32N(9) })
			p.AddRows(got, table, indexes)
			addRowsGo(want, table, indexes)
			same(t, "AddRows", got, want)
		}
	})
}

func TestMulIsExactAndCloseToFloat(t *testing.T) {
	eachPath(t, func(t *testing.T, p *Path, random *rand.Rand) {
		for rows := range 2*Rows + 2 {
			in, out := Block*(1+random.IntN(4)), Block*(1+random.IntN(3))
			// Weights of one sign with bytes at their maximum are the worst case of a 16-bit lane.
			shift := []float64{0, 0.1, -0.1}[rows%3]
			weights, bias := fill(in*out, func() float64 { return random.NormFloat64()*0.03 + shift }), fill(out, random.NormFloat64)
			src := fill(rows*in, func() uint8 { return uint8(min(random.IntN(256+rows%2*2000), 255)) })
			l := Quantise(in, out, Unit, func(i, j int) float64 { return weights[j*in+i] }, func(j int) float64 { return bias[j] })
			if err := l.Validate(); err != nil {
				t.Fatal(err)
			}
			got := make([]int16, rows*out)
			used := out - rows%2*random.IntN(out)
			p.Mul(got, src, l.Pack().Using(used))
			for at, value := range got {
				j := at % out
				if j >= used {
					continue
				}
				sum, unrounded := l.Bias[j], bias[j]
				for i, x := range src[at/out*in:][:in] {
					sum += int32(x) * int32(l.Weights[j*in+i])
					unrounded += float64(int(x)-Unit.Zero) * Unit.Step * weights[j*in+i]
				}
				if want := saturate(sum * l.Scale[j] >> scaleShift); value != want {
					t.Fatalf("%d rows: output %d = %d, want %d", rows, at, value, want)
				}
				if math.Abs(float64(value)/One-unrounded) > 0.15 {
					t.Fatalf("%d rows: output %d = %v, want about %v", rows, at, float64(value)/One, unrounded)
				}
			}
		}
	})
}

func TestValidateRefusesOverflow(t *testing.T) {
	l := Quantise(Block, Block, Unit, func(int, int) float64 { return 1 }, func(int) float64 { return 0 })
	l.Weights[5] = 100
	if l.Validate() == nil {
		t.Error("weights that overflow AVX2 passed")
	}
}

func BenchmarkStep(b *testing.B) {
	const n = 128
	random := rand.New(rand.NewPCG(1, 2))
	l := Quantise(n, Gates*n, Unit, func(int, int) float64 { return random.NormFloat64() / 10 }, func(int) float64 { return 0 })
	m, unit, gates := l.Pack(), make([]uint8, Rows*n), make([]int16, Rows*Gates*n)
	sweep, tokens := randomSweep(random, n, Rows)
	for _, p := range Paths() {
		b.Run(p.Name+"/Mul", func(b *testing.B) {
			for b.Loop() {
				p.Mul(gates, unit, m)
			}
			b.ReportMetric(2*float64(b.N*Rows*n*Gates*n)/float64(b.Elapsed()), "GOP/s")
		})
		b.Run(p.Name+"/Cell", func(b *testing.B) {
			for b.Loop() {
				p.Step(sweep, Rows, tokens, gates, Gates*n)
			}
		})
	}
}
