package detector

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/detector/encoder"
	"github.com/bioevents/bioevents/detector/model"
)

// Cache keeps stage 1's output between runs. It may lose or garble anything, and reports no errors.
type Cache interface {
	// Get returns a value for each key, nil for a miss.
	Get(ctx context.Context, keys []string) [][]byte
	// Put stores values, which the cache then owns. It need not wait for the outcome.
	Put(ctx context.Context, keys []string, values [][]byte)
}

// keyPrefix has the version of the values' format and of the kernels' arithmetic. The device follows it.
const keyPrefix = "bioevents:2:"

// A value is, for each sentence, a count and that many spans; and then a checksum of all that and the key.
// A span is its first and last token, kind, margin and embedding. Numbers are little-endian.
const (
	countSize    = 2
	spanHeadSize = 2 + 2 + 1 + 4
	checksumSize = 8
)

// spanCache keeps articles' spans in a Cache.
type spanCache struct {
	Cache
	prefix string
	stage1 [16]byte
	width  int
}

func newSpanCache(cache Cache, m *model.Model, scheme *model.Scheme, device string) (*spanCache, error) {
	stage1, err := m.Stage1(scheme)
	return &spanCache{cache, keyPrefix + device + ":", stage1.Bytes(), m.Encoder.Span.Out}, err
}

// fetch fills in the jobs' keys and cached values.
func (c *spanCache) fetch(ctx context.Context, jobs []job) {
	var keys []string
	var asking []*job
	// The hash is a strong one, so that no text can be made to take another's place.
	hash := sha256.New()
	for i := range jobs {
		j := &jobs[i]
		if j.article.Deleted || j.article.Title == "" && j.article.Abstract == "" {
			continue
		}
		hash.Reset()
		hash.Write(binary.LittleEndian.AppendUint32(c.stage1[:], uint32(len(j.article.Title))))
		_, _ = io.WriteString(hash, j.article.Title)
		_, _ = io.WriteString(hash, j.article.Abstract)
		j.key = c.prefix + base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:24])
		keys, asking = append(keys, j.key), append(asking, j)
	}
	if len(keys) > 0 {
		for i, value := range c.Get(ctx, keys) {
			asking[i].cached = value
		}
	}
}

// store puts the jobs' fresh values in the cache.
func (c *spanCache) store(ctx context.Context, jobs []job) {
	var keys []string
	var values [][]byte
	for i := range jobs {
		if j := &jobs[i]; j.fresh != nil {
			keys, values = append(keys, j.key), append(values, j.fresh)
		}
	}
	if len(keys) > 0 {
		c.Put(ctx, keys, values)
	}
}

func checksum(key string, body []byte) uint64 { return xxh3.HashSeed(body, xxh3.HashString(key)) }

func (c *spanCache) encode(key string, sentences []sentence) []byte {
	size := checksumSize
	for i := range sentences {
		size += countSize + len(sentences[i].Spans)*(spanHeadSize+c.width)
	}
	order, value := binary.LittleEndian, make([]byte, 0, size)
	for i := range sentences {
		value = order.AppendUint16(value, uint16(len(sentences[i].Spans)))
		for _, s := range sentences[i].Spans {
			value = order.AppendUint16(order.AppendUint16(value, uint16(s.First)), uint16(s.Last))
			value = append(order.AppendUint32(append(value, byte(s.Kind)), uint32(s.Margin)), s.Embedding...)
		}
	}
	return order.AppendUint64(value, checksum(key, value))
}

// decode gives the sentences their spans, or reports that the value is not what encode made for them.
func (c *spanCache) decode(key string, value []byte, sentences []sentence) bool {
	order, end := binary.LittleEndian, len(value)-checksumSize
	if end < 0 || order.Uint64(value[end:]) != checksum(key, value[:end]) {
		return false
	}
	value = value[:end]
	size := spanHeadSize + c.width
	all, found := make([]encoder.Span, 0, len(value)/size), make([][]encoder.Span, len(sentences))
	for i := range sentences {
		if len(value) < countSize || len(value) < countSize+int(order.Uint16(value))*size {
			return false
		}
		count, first := int(order.Uint16(value)), len(all)
		for value = value[countSize:]; len(all) < first+count; value = value[size:] {
			s := encoder.Span{
				First: int(order.Uint16(value)), Last: int(order.Uint16(value[2:])), Kind: model.Kind(value[4]),
				Margin: int32(order.Uint32(value[5:])), Embedding: value[spanHeadSize:size],
			}
			if s.First > s.Last || s.Last >= len(sentences[i].Tokens) || s.Kind >= model.Kinds {
				return false
			}
			all = append(all, s)
		}
		found[i] = all[first:]
	}
	if len(value) > 0 {
		return false
	}
	for i := range sentences {
		sentences[i].Spans = found[i]
	}
	return true
}
