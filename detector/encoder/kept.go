package encoder

import (
	"hash/maphash"
	"sync"
)

// KeptForms is the most forms that have a slot. It leaves room for the frequent words' capitalised forms.
const KeptForms = 20_000

// Kept says in which slots a device keeps frequent words' rows of the input layer, for all of an Encoder's workers.
// A kept row never changes. The zero value is ready for use.
type Kept struct {
	mu sync.RWMutex
	// table is open-addressed by a hash's lowest bits. An entry is the hash's other bits, entryReady and a slot, or 0.
	// Every token is looked up, and this costs one cache miss where a map of strings costs three.
	table [1 << 16]uint64
	slots int32
}

const (
	// entryReady is set once the slot's row has been computed.
	entryReady = 1 << 15
	entrySlot  = entryReady - 1
	entryHash  = ^uint64(entryReady | entrySlot)
)

var formSeed = maphash.MakeSeed()

// hashForm returns what stands for a form, and is never 0. The seed is secret, and a new form has one chance in 10¹⁴
// to be taken for another.
func hashForm(form string) uint64 { return maphash.String(formSeed, form) | 1<<63 }

// entry returns a form's entry, or the empty one that it would take.
func (k *Kept) entry(hash uint64) *uint64 {
	for i := uint16(hash); ; i++ {
		if e := &k.table[i]; *e == 0 || (*e^hash)&entryHash == 0 {
			return e
		}
	}
}

// claim returns a slot for a form, unless it has one or none is left.
func (k *Kept) claim(hash uint64) (slot int32, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	e := k.entry(hash)
	if *e != 0 || k.slots == KeptForms {
		return 0, false
	}
	*e = hash&entryHash | uint64(k.slots)
	k.slots++
	return k.slots - 1, true
}
