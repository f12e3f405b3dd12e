package export

import (
	"io"

	"github.com/go-json-experiment/json"
)

// array writes a JSON document whose bulk is one array, an item a line. Until finish, the document is not valid.
type array struct {
	out io.Writer
	// unwritten holds what comes before the array at first, and later the last item, which may yet need a comma.
	unwritten []byte
	ending    string
	started   bool
}

func newArray(out io.Writer, opening, ending string) array {
	return array{out: out, unwritten: []byte(opening), ending: ending}
}

func (a *array) add(item any) error {
	encoded, err := json.Marshal(item, json.Deterministic(true))
	if err != nil {
		return err
	}
	if a.started {
		a.unwritten = append(a.unwritten, ',')
	}
	_, err = a.out.Write(append(a.unwritten, '\n'))
	a.unwritten, a.started = encoded, true
	return err
}

func (a *array) finish() error {
	_, err := a.out.Write(append(a.unwritten, "\n"+a.ending+"\n"...))
	return err
}

func (*array) abort() {}
