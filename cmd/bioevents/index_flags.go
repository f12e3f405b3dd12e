package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

// indexFlags are the flags of every command that uses the index.
type indexFlags struct {
	Index string `default:"bioevents.db" placeholder:"FILE" help:"SQLite file of the articles and their events, which serve or index writes. The default is ${default}."`
}

// openIndex opens the index to read it, which works while serve writes.
func (f indexFlags) openIndex(ctx context.Context) (*index.Index, error) {
	ix, err := index.OpenReadOnly(ctx, f.Index)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf(`there is no index %s: "bioevents index FILE" makes one from files, "bioevents serve" from Kafka, and --index names another file`, f.Index)
	}
	return ix, err
}

// openIndexToWrite creates the index if there is none.
func (f indexFlags) openIndexToWrite(ctx context.Context) (*index.Index, error) {
	if f.Index == "" {
		return nil, errors.New("--index needs the name of a file")
	}
	ix, err := index.Open(ctx, f.Index)
	if errors.Is(err, index.ErrInUse) {
		err = fmt.Errorf("%w: stop the other serve, or change --index", err)
	}
	return ix, err
}

// joinArguments takes a lone argument for the whole query. Among several, it gives "cell death" and
// journal:"J Biol Chem" back the quotes that a shell has taken.
func joinArguments(words []string) string {
	words, fieldName := slices.Clone(words), regexp.MustCompile(`^[A-Za-z]+:`)
	for i, word := range words {
		field := fieldName.FindString(word)
		if value := word[len(field):]; len(words) > 1 && query.CouldBePhrase(value) {
			words[i] = field + `"` + value + `"`
		}
	}
	return strings.Join(words, " ")
}

// parseQuery reads a query that may have been given as several arguments. Its error points at the mistake.
func parseQuery(words []string) (*query.Query, error) {
	q, err := query.Parse(joinArguments(words))
	if mistake, ok := errors.AsType[*query.Error](err); ok {
		return nil, fmt.Errorf("%w\n%s", err, mistake.Pointer())
	}
	return q, err
}
