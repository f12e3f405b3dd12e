package export

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bioevents/bioevents/schemas"
)

// oneLine puts a space for each character that could end a line or a cell, drive a terminal or be taken for a byte
// order mark. It keeps the number of code points, so offsets still hold.
func oneLine(text string) string {
	if isPrintableASCII(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}

// isPrintableASCII holds for most cells, and is far quicker than a call for each rune (BenchmarkFormats).
func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// identifiers returns an entity's ids as NAMESPACE:ID, in order.
func identifiers(entity *schemas.Entity) (ids []string) {
	for namespace, id := range entity.IDs {
		ids = append(ids, namespace+":"+id)
	}
	slices.Sort(ids)
	return ids
}

func confidence(e *schemas.Event) string { return strconv.FormatFloat(e.Confidence, 'f', -1, 64) }
