// Package approximation holds the constants that the generated kernels share with their Go references.
package approximation

// Fixed-point tanh is 16 lines, each within 0.003 of it. Line i is for the Q11 magnitudes that round to i/4: it has
// TanhValues[i] there, in Q15, and rises by TanhRises[i] in 1/8. Larger magnitudes count as TanhMagnitude.
var (
	TanhValues = [16]int16{0, 7965, 15051, 20716, 24874, 27734, 29615, 30816, 31570, 32035, 32322, 32496, 32601, 32667, 32707, 32731}
	TanhRises  = [16]int16{4080, 3840, 3216, 2448, 1728, 1152, 752, 464, 288, 176, 112, 64, 48, 32, 16, 16}
)

// TanhMagnitude is the end of the last line.
const TanhMagnitude = 15*512 + 255

// TanhLimit is where tanh reaches 1 in float32.
const TanhLimit = 7.9

// Up to TanhLimit, tanh x is x·TanhNumerator(x²)/TanhDenominator(x²) to float32 precision. Highest powers come first.
var (
	TanhNumerator   = []float32{1.56895645e-08, 2.21922211e-05, 0.00358866009, 0.134586127, 1}
	TanhDenominator = []float32{8.69945397e-07, 0.00034398438, 0.0262285374, 0.467919418, 1}
)

// Negligible is the floor of a decaying average. It keeps the average clear of subnormal numbers, which are slow.
const Negligible = 1e-30

// Ahead is how many tokens before its turn a word's row is prefetched. The rows are far too many for the CPU's caches.
const Ahead = 4
