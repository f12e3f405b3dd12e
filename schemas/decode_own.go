package schemas

import (
	"bytes"
	"hash/maphash"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Nearly every message that is read was written by AppendJSON, so its fields come in a known order with no space
// between them. Reading just that layout is nearly three times as quick as general JSON (BenchmarkDecodeMessage).
// The methods here mirror those of encode.go. They give up on anything else, which the general decoder then reads.

const (
	// maxOwnDepth is far above our own nesting, and far below the general decoder's limit.
	maxOwnDepth = 100
	// maxRecent is the most bytes in a string that is remembered, which bounds an idle reader's memory.
	maxRecent = 1024
)

type ownReader struct {
	rest   []byte
	failed bool
	depth  int
	// recent has strings by their hash. Types, roles, ids and sentences recur from one message to the next, and one
	// that is found here needs no checking and no memory.
	recent [1024]string
	seed   maphash.Seed
}

var ownReaders = sync.Pool{New: func() any { return &ownReader{seed: maphash.MakeSeed()} }}

// decodeOwn returns neither unless value is a valid message in AppendJSON's layout, without "meta".
func decodeOwn(value []byte) (event *Event, summary *Summary) {
	r := ownReaders.Get().(*ownReader)
	defer ownReaders.Put(r)
	r.rest, r.failed = value, false
	pmid := ""
	if r.take(`{"kind":"event"`) {
		event = r.event()
		pmid = event.PMID
	} else if r.take(`{"kind":"article"`) {
		summary = r.summary()
		pmid = summary.PMID
	}
	whole := r.integer(`,"format":`) == Format && r.take("}") && len(r.rest) == 0
	if r.rest = nil; r.failed || !whole || pmid == "" {
		return nil, nil
	}
	return event, summary
}

func (r *ownReader) event() *Event {
	e := &Event{}
	e.ID = r.text(`,"id":`)
	e.PMID = r.text(`,"pmid":`)
	e.Status = Status(r.text(`,"status":`))
	e.Type = r.text(`,"type":`)
	e.Confidence = r.fraction(`,"confidence":`)
	r.claim(&e.Structure)
	e.Parents = r.list(`,"parents":`)
	e.Sentence.Field = Field(r.text(`,"sentence":{"field":`))
	e.Sentence.Span = r.span(`,"text":`)
	e.Sentence.Section = r.optionalText(`,"section":`)
	e.Scheme = r.text(`},"scheme":`)
	e.Model = r.text(`,"model":`)
	return e
}

func (r *ownReader) summary() *Summary {
	s := &Summary{}
	s.PMID = r.text(`,"pmid":`)
	s.Status = Status(r.text(`,"status":`))
	s.Title = r.text(`,"title":`)
	s.Abstract = r.text(`,"abstract":`)
	r.metadata(&s.Metadata)
	s.Events = r.list(`,"events":`)
	r.need(`,"entities":[`)
	s.Entities = make([]Entity, 0, bytes.Count(r.rest, []byte(`{"field":`)))
	for i := 0; r.more(i, "]"); i++ {
		s.Entities = append(s.Entities, r.entity())
	}
	s.Scheme = r.text(`,"scheme":`)
	s.Model = r.text(`,"model":`)
	s.Lexicon = r.optionalText(`,"lexicon":`)
	s.Truncated = r.take(`,"truncated":true`)
	s.Error = r.optionalText(`,"error":`)
	return s
}

func (r *ownReader) claim(s *Structure) {
	if r.depth++; r.depth > maxOwnDepth {
		r.fail()
	}
	s.Trigger = r.span(`,"trigger":{"text":`)
	r.need(`},"arguments":[`)
	s.Arguments = []Argument{}
	for i := 0; r.more(i, "]"); i++ {
		argument := Argument{Role: r.text(`{"role":`)}
		if r.take(`,"entity":`) {
			argument.Entity = new(r.entity())
		}
		if r.take(`,"event":`) {
			argument.Event = &Structure{ID: r.text(`{"id":`), Type: r.text(`,"type":`)}
			r.claim(argument.Event)
			r.need("}")
		}
		r.need("}")
		s.Arguments = append(s.Arguments, argument)
	}
	s.Negated = r.flag(`,"negated":`)
	s.Speculated = r.flag(`,"speculated":`)
	r.depth--
}

func (r *ownReader) entity() (e Entity) {
	r.need("{")
	if r.take(`"field":`) {
		e.Field = Field(r.text(""))
		r.need(",")
	}
	e.Type = r.text(`"type":`)
	e.Span = r.span(`,"text":`)
	e.Name = r.optionalText(`,"name":`)
	if r.take(`,"ids":{`) {
		e.IDs = map[string]string{}
		for i := 0; r.more(i, "}"); i++ {
			namespace := r.text("")
			if e.IDs[namespace] = r.text(":"); len(e.IDs) == i { // A name came twice.
				r.fail()
			}
		}
	}
	e.Residue = r.optionalText(`,"residue":`)
	if r.take(`,"position":`) {
		e.Position = r.integer("")
	}
	r.need("}")
	return e
}

func (r *ownReader) span(prefix string) Span {
	return Span{Text: r.text(prefix), Start: r.integer(`,"start":`), End: r.integer(`,"end":`)}
}

func (r *ownReader) metadata(m *Metadata) {
	if r.take(`,"version":`) {
		m.Version = new(int64(r.integer("")))
	}
	if r.take(`,"revision":`) {
		m.Revision = new(int64(r.integer("")))
	}
	m.Retracted = r.take(`,"retracted":true`)
	m.DOI = r.optionalText(`,"doi":`)
	m.Journal = r.optionalText(`,"journal":`)
	m.Authors = r.optionalList(`,"authors":`)
	m.Published = r.optionalText(`,"published":`)
	m.Added = r.optionalText(`,"added":`)
	m.PublicationTypes = r.optionalList(`,"publication_types":`)
	m.MeSH = r.optionalList(`,"mesh":`)
}

// fail leaves nothing to read, so every later step fails too and every loop ends.
func (r *ownReader) fail() { r.rest, r.failed = nil, true }

// take steps over literal if it comes next.
func (r *ownReader) take(literal string) bool {
	if len(r.rest) < len(literal) || string(r.rest[:len(literal)]) != literal {
		return false
	}
	r.rest = r.rest[len(literal):]
	return true
}

func (r *ownReader) need(literal string) {
	if !r.take(literal) {
		r.fail()
	}
}

// more steps to the item of a list or an object that has the given index, or over its end.
func (r *ownReader) more(index int, end string) bool {
	if r.take(end) {
		return false
	}
	if index > 0 {
		r.need(",")
	}
	return !r.failed
}

// The methods below read a prefix, which is literal JSON, and a value. The optional ones allow both to be missing.

func (r *ownReader) text(prefix string) string {
	r.need(prefix)
	quoted := r.rest
	r.need(`"`)
	end := bytes.IndexByte(r.rest, '"')
	if end < 0 {
		r.fail()
		return ""
	}
	content := r.rest[:end]
	slot := &r.recent[maphash.Bytes(r.seed, content)%uint64(len(r.recent))]
	text := *slot
	if text != string(content) {
		if !isVerbatim(content) {
			return r.escapedText(quoted)
		}
		if text = string(content); len(text) <= maxRecent {
			*slot = text
		}
	}
	r.rest = r.rest[end+1:]
	return text
}

// isVerbatim reports whether the bytes between two quotes are a valid string that stands for itself.
func isVerbatim(content []byte) bool {
	for _, b := range content {
		if b < ' ' || b == '\\' {
			return false
		}
	}
	return utf8.Valid(content)
}

func (r *ownReader) escapedText(quoted []byte) string {
	end := 1
	for ; end < len(quoted) && quoted[end] != '"'; end++ {
		if quoted[end] == '\\' {
			end++
		}
	}
	end = min(end+1, len(quoted))
	text, err := jsontext.AppendUnquote(nil, quoted[:end])
	if r.rest = quoted[end:]; err != nil {
		r.fail()
	}
	return string(text)
}

func (r *ownReader) optionalText(prefix string) string {
	if !r.take(prefix) {
		return ""
	}
	return r.text("")
}

func (r *ownReader) list(prefix string) []string {
	r.need(prefix)
	r.need("[")
	texts := []string{}
	for i := 0; r.more(i, "]"); i++ {
		texts = append(texts, r.text(""))
	}
	return texts
}

func (r *ownReader) optionalList(prefix string) []string {
	if !r.take(prefix) {
		return nil
	}
	return r.list("")
}

func (r *ownReader) flag(prefix string) bool {
	if r.need(prefix); r.take("true") {
		return true
	}
	r.need("false")
	return false
}

// digits steps over one digit or more.
func (r *ownReader) digits() []byte {
	count := 0
	for count < len(r.rest) && r.rest[count]-'0' < 10 {
		count++
	}
	digits := r.rest[:count]
	if r.rest = r.rest[count:]; count == 0 {
		r.fail()
	}
	return digits
}

// integer takes no sign, since we write none.
func (r *ownReader) integer(prefix string) int {
	if r.need(prefix); r.take("0") { // In JSON no digit may follow, and the next step fails if one does.
		return 0
	}
	n, err := strconv.Atoi(string(r.digits()))
	if err != nil {
		r.fail()
	}
	return n
}

func (r *ownReader) fraction(prefix string) float64 {
	r.need(prefix)
	number := r.rest
	if r.integer(""); r.take(".") {
		r.digits()
	}
	value, err := strconv.ParseFloat(string(number[:len(number)-len(r.rest)]), 64)
	if err != nil {
		r.fail()
	}
	return value
}
