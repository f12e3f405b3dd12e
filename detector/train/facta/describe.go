package facta

import (
	"slices"

	"github.com/bioevents/bioevents/detector/crf"
	"github.com/bioevents/bioevents/internal/standoff"
)

// Token is what training sees of a token.
type Token struct {
	Tag      int
	Features []crf.Feature
}

// Describe returns a document's sentences as training sees them, so that another toolkit can be given the same task.
func Describe(tags *crf.Tags, document *standoff.Document) (sentences [][]Token) {
	for _, s := range tagDocument(tags, document) {
		tokens := make([]Token, len(s.tokens))
		eachToken(s.tokens, func(t int, spelling, context []crf.Feature) {
			tokens[t] = Token{s.tags[t], slices.Concat(spelling, context)}
		})
		sentences = append(sentences, tokens)
	}
	return sentences
}
