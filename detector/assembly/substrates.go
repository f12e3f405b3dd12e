package assembly

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/detector/text"
)

// In the training splits, every methylation in a sentence with a word of the first kind and none of the second is DNA's.
var (
	dnaWord     = regexp.MustCompile(`^(?i:cpgs?|promoters?|cytosines?)$`)
	proteinWord = regexp.MustCompile(`^(?:(?i:histones?|lysines?|arginines?)$|H[1-4])`)
)

// findOnDNA pairs Methylation with DNA_methylation, and Demethylation with DNA_demethylation.
func (l *label) findOnDNA(grammar model.Grammar, roles []string) {
	name := "DNA_" + strings.ToLower(l.name)
	if rule, has := grammar[name]; has {
		l.onDNA = newLabel(name, rule, roles)
		l.onDNA.findReversal(grammar, roles)
	}
}

// orOnDNA returns the type for DNA if the sentence says that DNA is what is modified. The corpora have far more
// methylated histones than demethylated promoters. "DNA" counts only at the trigger, because of "DNA damage" and the like.
func (l *label) orOnDNA(tokens []text.Token, first, last int) *label {
	if l.onDNA == nil {
		return l
	}
	has := func(word *regexp.Regexp) bool {
		return slices.ContainsFunc(tokens, func(t text.Token) bool { return word.MatchString(t.Form) })
	}
	if slices.ContainsFunc(tokens[max(first-1, 0):last+1], func(t text.Token) bool { return t.Form == "DNA" }) || has(dnaWord) && !has(proteinWord) {
		return l.onDNA
	}
	return l
}
