package ground

import (
	"strconv"
	"strings"

	"github.com/bioevents/bioevents/internal/aminoacid"
)

// maxPosition is beyond the end of titin, the longest protein.
const maxPosition = 40_000

var (
	// A number is a position after a residue or one of beforePosition, with only connectives in between.
	beforePosition = wordSet(`residue residues position positions`)
	connectives    = wordSet(`acid at and or to`)
	// regions are stretches that get their names from a residue, or look as if they did: "proline-rich", "C2 domain".
	regions = wordSet(`rich domain domains motif motifs region regions repeat repeats zipper box loop helix promoter
		enhancer element subunit kinase`)
)

// Site reads a site mention such as Ser473, pY705, H3K9 or "tyrosine residue 705". It returns the residue's
// one-letter code and its position. Each is zero if the text gives none or several: "Ser473 and Ser477" has a
// residue but no position, and "Thr202/Tyr204" has neither.
func Site(text string) (residue string, position int) {
	if len(text) > maxName {
		return "", 0
	}
	var (
		f         folder
		numbered  bool // the next number is a position
		positions int
	)
	for piece, rest := nextPiece(f.fold(text)); piece != ""; piece, rest = nextPiece(rest) {
		word := strings.ToLower(piece)
		if after, ok := afterHistone(piece, rest); ok {
			rest, numbered = after, false
			continue
		}
		switch code := residueCode(piece, rest); {
		case regions[word]:
			return "", 0
		case code != "" && residue != "" && code != residue:
			return "", 0
		case code != "":
			residue, numbered = code, true
		case isDigit(piece[0]):
			number, _ := strconv.Atoi(piece) // too many digits give the largest int
			if numbered && number != position {
				position, positions = number, positions+1
			}
		case !connectives[word]:
			numbered = beforePosition[word]
		}
	}
	if positions != 1 || position > maxPosition {
		position = 0
	}
	return residue, position
}

// afterHistone returns what follows the name of a histone that begins with piece: H3 is not histidine 3.
func afterHistone(piece, rest string) (string, bool) {
	if piece != "H" || rest == "" || rest[0] < '1' || rest[0] > '4' || len(rest) > 1 && isDigit(rest[1]) {
		return "", false
	}
	for _, variant := range [...]string{"2A.X", "2A.Z", "2AX", "2AZ", "2A", "2B", "3.1", "3.3", "1.4"} {
		if after, ok := strings.CutPrefix(rest, variant); ok {
			return after, true
		}
	}
	return rest[1:], true
}

// residueCode returns the code of the residue that a run of letters names, or "". One letter needs a number after it.
func residueCode(piece, rest string) string {
	if code := aminoacid.Code(piece); code != "" {
		return code
	}
	letter := strings.TrimPrefix(piece, "p")
	if number := strings.TrimLeft(rest, "-( "); len(letter) == 1 && number != "" && isDigit(number[0]) &&
		strings.ContainsAny(letter, "ACDEFGHIKLMNPQRSTVWY") {
		return letter
	}
	return ""
}
