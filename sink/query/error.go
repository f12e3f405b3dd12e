package query

import (
	"fmt"
	"strings"
	"unicode"
)

// Error is a mistake in a query.
type Error struct {
	Query   string
	Message string
	// Start and End enclose the mistake, in code points with End excluded.
	Start, End int
}

func (e *Error) Error() string {
	return fmt.Sprintf("at character %d of the query: %s", e.Start+1, e.Message)
}

// Pointer returns two lines that are safe on a terminal: the query around the mistake, and carets under it.
func (e *Error) Pointer() string {
	const margin = 40
	letters := []rune(e.Query)
	end := min(e.End, e.Start+margin)
	from, to := max(e.Start-margin, 0), min(end+margin, len(letters))
	for i := from; i < to; i++ {
		if !unicode.IsPrint(letters[i]) {
			letters[i] = ' '
		}
	}
	if from > 0 {
		letters[from] = '…'
	}
	if to < len(letters) {
		letters[to-1] = '…'
	}
	return string(letters[from:to]) + "\n" + strings.Repeat(" ", e.Start-from) + strings.Repeat("^", max(end-e.Start, 1))
}
