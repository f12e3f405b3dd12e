package graph

import "github.com/bioevents/bioevents/detector/kernel"

// Attend returns γ of equations 10–12 for each sentence. Sentence i has rows starts[i] to starts[i+1] of states.
func (g *Graph) Attend(states, w Matrix, starts []int) Matrix {
	n := states.Columns
	squashed, alpha := make([]float32, states.Rows*n), make([]float32, states.Rows)
	row := func(data []float32, i int) []float32 { return data[i*n:][:n] }
	return g.apply("attend", len(starts)-1, n, func(out []float32, in [][]float32) {
		kernel.Tanh(squashed, in[0])
		for t := range alpha {
			alpha[t] = kernel.Dot(in[1], row(squashed, t))
		}
		for s, end := range starts[1:] {
			softmax(alpha[starts[s]:end:end])
			for t := starts[s]; t < end; t++ {
				kernel.Axpy(alpha[t], row(in[0], t), row(out, s))
			}
		}
	}, func(dIn [][]float32, dOut, out []float32, in [][]float32) {
		for s, end := range starts[1:] {
			dGamma := row(dOut, s)
			mean := kernel.Dot(dGamma, row(out, s))
			for t := starts[s]; t < end; t++ {
				dScore, dState := alpha[t]*(kernel.Dot(dGamma, row(in[0], t))-mean), row(dIn[0], t)
				kernel.Axpy(dScore, row(squashed, t), dIn[1])
				for j, y := range row(squashed, t) {
					dState[j] = alpha[t]*dGamma[j] + dScore*in[1][j]*(1-y*y)
				}
			}
		}
	}, states, w)
}
