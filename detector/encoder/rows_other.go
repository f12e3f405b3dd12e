//go:build !unix

package encoder

func newKeptRows(_ *Encoder, n int) []int16 { return make([]int16, n) }
