package kafka

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"testing"

	"github.com/segmentio/kafka-go/compress"
)

func eventLikeRecords() (records []byte) {
	for i := range 2000 {
		records = fmt.Appendf(records, `{"kind":"event","id":"%016x","pmid":"%d","type":"Gene_expression","start":%d}`, i*i*2654435761, i/20, i%997)
	}
	return records
}

func TestLz4KeepsItsSmallBlocksFromBatchToBatch(t *testing.T) {
	e := &batchEncoder{records: eventLikeRecords()}
	for range 2 {
		if err := e.compress(compress.Lz4); err != nil {
			t.Fatal(err)
		}
		// After the magic come the flags (version 1, independent blocks) and the block size (64 KB), as Java writes them.
		if descriptor := e.compressed.Bytes()[4:6]; !bytes.Equal(descriptor, []byte{0x60, 0x40}) {
			t.Errorf("the frame's descriptor is %x", descriptor)
		}
		if got, err := io.ReadAll(compress.Lz4.Codec().NewReader(&e.compressed)); err != nil || !bytes.Equal(got, e.records) {
			t.Errorf("read %d of %d bytes back: %v", len(got), len(e.records), err)
		}
	}
}

// BenchmarkLz4 shows, in B/op, what one more partition under way costs.
func BenchmarkLz4(b *testing.B) {
	records := eventLikeRecords()
	for name, write := range map[string]func(*batchEncoder){
		"ours": func(e *batchEncoder) { _ = e.compress(compress.Lz4) },
		"kafka-go": func(e *batchEncoder) {
			writer := compress.Lz4.Codec().NewWriter(&e.compressed)
			_, _ = writer.Write(e.records)
			_ = writer.Close()
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				runtime.GC() // Two collections empty the pools.
				runtime.GC()
				b.StartTimer()
				write(&batchEncoder{records: records})
			}
		})
	}
}
