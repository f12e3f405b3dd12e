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
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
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
