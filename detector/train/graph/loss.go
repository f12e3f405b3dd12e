package graph

import (
	"math"
	"math/bits"

	"gorgonia.org/gorgonia"

	"github.com/bioevents/bioevents/detector/kernel"
)

// softmax turns logits into probabilities in place. It may overwrite the capacity beyond them, to fill a vector.
func softmax(logits []float32) {
	best, total := float32(-math.MaxFloat32), float32(0)
	for _, logit := range logits {
		if logit > best {
			best = logit
		}
	}
	for i := range logits {
		logits[i] = (logits[i] - best) / 2
	}
	// exp(x) is (1 + tanh(x/2))/(1 − tanh(x/2)), and tanh has a vector kernel.
	padded := logits[:min(kernel.Pad(len(logits)), cap(logits))]
	kernel.Tanh(padded, padded)
	for i, t := range logits {
		// The floor keeps logarithms finite.
		logits[i] = (1+t)/(1-t) + 1e-7
		total += logits[i]
	}
	for i, scale := 0, 1/total; i < len(logits); i++ {
		logits[i] *= scale
	}
}

// Certain is the value in Choice.Soft of a probability of 1.
const Certain = math.MaxUint8

// Choice is one classification among Count logits that start at a row and column.
type Choice struct {
	Row, Column, Count, Right int
	// Barred has a bit for each of the first 64 options that takes no part.
	Barred uint64
	// Soft, if set, has a probability for each option, and replaces Right. Their sum is the choice's weight.
	Soft []uint8
}

// Probabilities returns the softmax of the choice's logits, reusing dst. The graph must have run.
func (c *Choice) Probabilities(dst []float32, logits Matrix) []float32 {
	dst = kernel.Resize(dst, kernel.Pad(c.Count))[:c.Count]
	copy(dst, logits.Value()[c.Row*logits.Columns+c.Column:][:c.Count])
	for i := range min(len(dst), bits.Len64(c.Barred)) {
		if c.Barred>>i&1 == 1 {
			dst[i] = -1e4
		}
	}
	softmax(dst)
	return dst
}

// descend returns the choice's cross-entropy, and turns its probabilities into the gradient of its logits.
func (c *Choice) descend(p []float32) (loss float64) {
	if c.Soft == nil {
		loss = -math.Log(float64(p[c.Right]))
		p[c.Right]--
		return loss
	}
	var weight float32
	for i, share := range c.Soft {
		if share > 0 {
			weight, loss = weight+float32(share)/Certain, loss-float64(share)/Certain*math.Log(float64(p[i]))
		}
	}
	for i, share := range c.Soft {
		p[i] = weight*p[i] - float32(share)/Certain
	}
	return loss
}

// Loss adds weight × the choices' cross-entropy (equation 16) to the graph's loss.
func (g *Graph) Loss(logits Matrix, choices []Choice, weight float32) {
	gradient := make([]float32, logits.Rows*logits.Columns)
	loss := g.apply("loss", 0, 0, func(out []float32, _ [][]float32) {
		var p []float32
		var total float64
		for i := range choices {
			c := &choices[i]
			p = c.Probabilities(p, logits)
			total += c.descend(p)
			kernel.Axpy(weight, p, gradient[c.Row*logits.Columns+c.Column:])
		}
		out[0] = weight * float32(total)
	}, func(dIn [][]float32, dOut, _ []float32, _ [][]float32) {
		kernel.Axpy(dOut[0], gradient, dIn[0])
	}, logits).node
	if g.loss != nil && g.err == nil {
		loss = g.keep(gorgonia.Add(g.loss, loss))
	}
	g.loss = loss
}
