//go:build unix

package encoder

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// newKeptRows returns n zeros that last as long as the Encoder. Pages take memory once they are written.
//
// The rows are most of a worker's memory. On Go's heap they would let as much garbage pile up again.
func newKeptRows(e *Encoder, n int) []int16 {
	memory, err := unix.Mmap(-1, 0, 2*n, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		panic(err) // Out of memory, as make would be.
	}
	runtime.AddCleanup(e, func(memory []byte) { _ = unix.Munmap(memory) }, memory)
	return unsafe.Slice((*int16)(unsafe.Pointer(&memory[0])), n)
}
