package query

import (
	"slices"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// eventTypes are the types of both schemes.
var eventTypes = strings.Fields(`Regulation Positive_regulation Negative_regulation Gene_expression Transcription
	Translation Binding Dissociation Localization Catabolism Protein_catabolism Synthesis Metabolism Protein_processing Pathway
	Phosphorylation Dephosphorylation Ubiquitination Deubiquitination Acetylation Deacetylation Methylation
	Demethylation Glycosylation Deglycosylation Hydroxylation Dehydroxylation DNA_methylation DNA_demethylation
	Cell_proliferation Cell_division Development Blood_vessel_development Growth Death Breakdown Remodeling Reproduction
	Planned_process`)

var typeKeys = func() map[string]string {
	keys := map[string]string{}
	for _, name := range eventTypes {
		keys[name] = keyType + NameKey(name)
	}
	return keys
}()

func typeKey(name string) string {
	if key, ok := typeKeys[name]; ok {
		return key
	}
	return keyType + NameKey(name)
}

func knownType(name string) bool {
	key := typeKey(name)
	return slices.ContainsFunc(eventTypes, func(known string) bool { return typeKeys[known] == key })
}

// otherSchemeType returns what the other scheme calls an event, if that differs. GENIA's Protein_catabolism is
// MLEE's Catabolism of a gene product; its eight other types have the same names in both.
func otherSchemeType(e *schemas.Structure) string {
	switch {
	case e.Type == "Protein_catabolism":
		return "Catabolism"
	case e.Type == "Catabolism" && slices.ContainsFunc(e.Arguments, func(a schemas.Argument) bool {
		return roleKey(a.Role) == keyTheme && a.Entity != nil && IsGene(a.Entity)
	}):
		return "Protein_catabolism"
	}
	return ""
}

// Types returns, once each, the types for which "type:" finds the result.
func Types(result *schemas.Result) (types []string) {
	for i := range result.Events {
		e := &result.Events[i]
		if !e.Negated && !slices.Contains(types, e.Type) {
			types = append(types, e.Type)
		}
	}
	return types
}

// nearest returns the name that a mistyped word most likely stands for, or "".
func nearest(word string, names []string) (found string) {
	word = NameKey(word)
	best := 1 + min(len(word)/3, 3)
	for _, name := range names {
		key := NameKey(name)
		distance := editDistance(word, key)
		if len(word) > 3 && (strings.HasPrefix(key, word) || strings.HasSuffix(key, word)) {
			distance = min(distance, 1)
		}
		if distance < best {
			found, best = name, distance
		}
	}
	return found
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			switch {
			case i == 0 || j == 0:
				rows[i][j] = i + j
			case a[i-1] == b[j-1]:
				rows[i][j] = rows[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				rows[i][j] = 1 + rows[i-2][j-2]
			default:
				rows[i][j] = 1 + min(rows[i-1][j-1], rows[i-1][j], rows[i][j-1])
			}
		}
	}
	return rows[len(a)][len(b)]
}
