package kafka

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"time"

	"github.com/pierrec/lz4/v4"
	"github.com/segmentio/kafka-go/compress"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Places in a record batch of format 2.
const (
	batchLengthEnd  = 12 // the length counts the bytes after itself
	checksumStart   = 17
	checksumEnd     = 21 // the checksum covers the bytes after itself
	batchHeaderSize = 61
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Size is the size of an uncompressed batch of this message alone, which a topic's max.message.bytes must allow.
func (m *Message) Size() int {
	return batchHeaderSize + prefixed(m.bodySize(0))
}

// bodySize is the size of the message as the record at an index of a batch, without the length before it.
func (m *Message) bodySize(index int) int {
	const attributesAndTimeDelta = 2
	size := attributesAndTimeDelta + varintSize(index) + prefixed(len(m.Key)) + prefixed(len(m.Value)) + varintSize(len(m.Headers))
	for _, header := range m.Headers {
		size += prefixed(len(header.Key)) + prefixed(len(header.Value))
	}
	return size
}

func prefixed(length int) int {
	return varintSize(length) + length
}

// varintSize is the size of n in zigzag encoding, for n of zero or more. Null's -1 takes as much as zero.
func varintSize(n int) int {
	return bits.Len(uint(n))/7 + 1
}

// batchEncoder writes record batches. Unlike kafka-go's encoder it cuts them at an exact size, and a batch
// is encoded once however often it is sent.
type batchEncoder struct {
	records    []byte
	compressed bytes.Buffer
	batch      []byte
	lz4        *lz4.Writer
}

// encode writes as many of the messages as fit in limit bytes, and at least one. It returns the batch, which is
// valid until the next call, and the messages that are left.
func (e *batchEncoder) encode(messages []*Message, limit int, compression compress.Compression) ([]byte, []*Message, error) {
	e.records = e.records[:0]
	count := 0
	for _, m := range messages {
		size := m.bodySize(count)
		if count > 0 && batchHeaderSize+len(e.records)+prefixed(size) > limit {
			break
		}
		record := kmsg.Record{Length: int32(size), OffsetDelta: int32(count), Key: m.Key, Value: m.Value, Headers: m.Headers}
		e.records = record.AppendTo(e.records)
		count++
	}
	now := time.Now().UnixMilli()
	batch := kmsg.RecordBatch{
		Magic: 2, PartitionLeaderEpoch: -1, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
		FirstTimestamp: now, MaxTimestamp: now,
		NumRecords: int32(count), LastOffsetDelta: int32(count - 1), Records: e.records,
	}
	if compression != compress.None {
		if err := e.compress(compression); err != nil {
			return nil, nil, err
		}
		// Data that grows goes as it is, or it might pass the limit.
		if e.compressed.Len() < len(e.records) {
			batch.Attributes, batch.Records = int16(compression), e.compressed.Bytes()
		}
	}
	size := batchHeaderSize + len(batch.Records)
	batch.Length = int32(size - batchLengthEnd)
	// In a request, a batch follows its size.
	e.batch = batch.AppendTo(binary.BigEndian.AppendUint32(e.batch[:0], uint32(size)))
	encoded := e.batch[4:]
	binary.BigEndian.PutUint32(encoded[checksumStart:], crc32.Checksum(encoded[checksumEnd:], castagnoli))
	return e.batch, messages[count:], nil
}

func (e *batchEncoder) compress(compression compress.Compression) (err error) {
	e.compressed.Reset()
	var writer io.WriteCloser
	if compression == compress.Lz4 {
		// kafka-go's writer has blocks of 4 MB, so each partition under way takes 8 MB, and each reader as much.
		// These are the settings of Java's clients: the batch has a checksum of its own. See BenchmarkLz4.
		if e.lz4 == nil {
			e.lz4 = lz4.NewWriter(nil)
			err = e.lz4.Apply(lz4.BlockSizeOption(lz4.Block64Kb), lz4.ChecksumOption(false))
		}
		e.lz4.Reset(&e.compressed)
		writer = e.lz4
	} else {
		writer = compression.Codec().NewWriter(&e.compressed)
	}
	_, writeErr := writer.Write(e.records)
	return errors.Join(err, writeErr, writer.Close())
}
