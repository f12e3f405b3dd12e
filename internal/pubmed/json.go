package pubmed

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bioevents/bioevents/schemas"
)

// lenientJSON leaves the faults that spoil one record alone to the decoder of that record.
var lenientJSON = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// messageFields are the names of an input message.
var messageFields = strings.Fields(
	"pmid title abstract deleted version revision retracted doi journal authors published added publication_types mesh meta")

// eventStart begins each event that bioevents writes. With its pmid and no text, one would pass for an empty revision.
const eventStart = `{"kind":"event","id":"`

var errOwnOutput = errors.New("this is an event that bioevents wrote, not an article: give the files that it was found in")

// jsonLines reads an input message from each line that is not blank.
func jsonLines(in *lines) iter.Seq[record] {
	return func(yield func(record) bool) {
		var messages messageDecoder
		for in.scanFilled() {
			if bytes.HasPrefix(in.text, []byte(eventStart)) {
				yield(ended(in.number, errOwnOutput))
				return
			}
			r := record{line: in.number, err: errLongLine}
			if !in.long {
				r.article, r.err = messages.decode(in.text)
			}
			if !yield(r) {
				return
			}
		}
	}
}

// jsonValues reads input messages that are spread over lines in any way, in arrays or one after another.
func jsonValues(text io.Reader) iter.Seq[record] {
	return func(yield func(record) bool) {
		var messages messageDecoder
		in := newWindow(text)
		values := jsontext.NewDecoder(in, lenientJSON...)
		for {
			var value jsontext.Value
			var err error
			if kind := values.PeekKind(); kind == ']' || kind == '[' && values.StackDepth() == 0 {
				_, err = values.ReadToken()
			} else {
				value, err = values.ReadValue()
			}
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(brokenJSON(in, err))
				return
			}
			in.advance(values.InputOffset() - int64(len(value)))
			if value == nil {
				continue
			}
			r := record{line: in.line}
			if r.article, r.err = messages.decode(value); !yield(r) {
				return
			}
			in.advance(values.InputOffset())
		}
	}
}

func brokenJSON(in *window, err error) record {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		in.advance(syntax.ByteOffset)
		err = syntax.Err
	}
	switch {
	case in.failure != nil:
		return ended(in.line, in.failure)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return ended(in.line, fmt.Errorf("%w: the file is cut short", schemas.ErrBadJSON))
	default:
		return ended(in.line, fmt.Errorf("%w at byte %d: %w", schemas.ErrBadJSON, in.offset+1, err))
	}
}

// messageDecoder reads input messages whose names may be in any case, as those that people's exports give.
type messageDecoder struct {
	names  jsontext.Decoder
	source bytes.Buffer
	folded []byte
}

func (d *messageDecoder) decode(value []byte) (schemas.Article, error) {
	d.folded = append(d.folded[:0], value...)
	d.source.Reset()
	d.source.Write(value)
	d.names.Reset(&d.source, lenientJSON...)
	object := d.names.PeekKind() == '{'
	// A fault ends the loop, and DecodeArticle then names it.
	for _, err := d.names.ReadToken(); object && err == nil && d.names.PeekKind() == '"'; err = d.names.SkipValue() {
		quoted, _ := d.names.ReadValue()
		end := int(d.names.InputOffset()) - 1
		for _, field := range messageFields {
			if len(quoted) == len(field)+2 && strings.EqualFold(string(quoted[1:len(quoted)-1]), field) {
				copy(d.folded[end-len(field):], field)
			}
		}
	}
	return schemas.DecodeArticle(nil, d.folded)
}
