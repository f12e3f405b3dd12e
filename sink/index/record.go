package index

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/bioevents/bioevents/schemas"
)

// A record is a result in a fraction of its JSON's size, which is also several times quicker to read: a span's
// text is taken from the article's, a repeated string is written once, and the whole is compressed.

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
			zstd.WithWindowSize(1<<16)) // The options are valid.
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

func encodeRecord(result *schemas.Result) []byte {
	c := newWriter(2 * len(result.Summary.Abstract))
	c.result(result)
	return compressor().EncodeAll(c.data, make([]byte, 0, len(c.data)))
}

func decodeRecord(record []byte) (*schemas.Result, error) {
	data, err := decompressor().DecodeAll(record, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	c, result := newReader(data), &schemas.Result{}
	if c.result(result); c.damaged || len(c.data) > 0 {
		return nil, errDamaged
	}
	return result, nil
}

// result and the methods that it calls are the layout of a record, for writing and for reading.
func (c *coder) result(r *schemas.Result) {
	s := &r.Summary
	c.word(&s.PMID)
	c.word((*string)(&s.Status))
	c.text(&s.Title)
	c.text(&s.Abstract)
	c.title, c.abstract = newField(s.Title), newField(s.Abstract)
	c.metadata(&s.Metadata)
	c.word(&s.Scheme)
	c.word(&s.Model)
	c.word(&s.Lexicon)
	c.flag(&s.Truncated)
	c.text(&s.Error)
	list(c, &s.Entities, c.entity)
	list(c, &s.Events, c.word)
	list(c, &r.Events, c.event)
}

func (c *coder) metadata(m *schemas.Metadata) {
	optional(c, &m.Version, c.wide)
	optional(c, &m.Revision, c.wide)
	c.flag(&m.Retracted)
	c.text(&m.DOI)
	c.text(&m.Journal)
	list(c, &m.Authors, c.text)
	c.text(&m.Published)
	c.text(&m.Added)
	list(c, &m.PublicationTypes, c.text)
	list(c, &m.MeSH, c.text)
	meta := string(m.Meta)
	if c.text(&meta); c.reading && meta != "" {
		m.Meta = json.RawMessage(meta)
	}
}

func (c *coder) event(e *schemas.Event) {
	c.word(&e.PMID)
	c.word((*string)(&e.Status))
	c.word(&e.Scheme)
	c.word(&e.Model)
	c.field(&e.Sentence.Field)
	c.span(&e.Sentence.Span)
	c.word(&e.Sentence.Section)
	c.probability(&e.Confidence)
	list(c, &e.Parents, c.word)
	c.structure(&e.Structure)
}

func (c *coder) structure(s *schemas.Structure) {
	c.word(&s.ID)
	c.word(&s.Type)
	c.span(&s.Trigger)
	c.flag(&s.Negated)
	c.flag(&s.Speculated)
	list(c, &s.Arguments, func(a *schemas.Argument) {
		c.word(&a.Role)
		optional(c, &a.Entity, c.entity)
		optional(c, &a.Event, c.structure)
	})
}

func (c *coder) entity(e *schemas.Entity) {
	c.field(&e.Field)
	c.word(&e.Type)
	c.span(&e.Span)
	c.word(&e.Name)
	c.identifiers(&e.IDs)
	c.word(&e.Residue)
	c.number(&e.Position)
}
