package indra

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/bioevents/bioevents/schemas"
)

// mention is an entity, read with the words around it.
type mention struct {
	// agent is nil unless the words name a molecule whose own effect can be told.
	agent *Agent
	// opposed is set if they name something that acts against the agent, as "A siRNA" does, and lost if they name its
	// absence, as "A-deficient" does.
	opposed, lost bool
	// aspect is what the words say is measured.
	aspect aspect
	// head is the word after the mention, and after the list that it is in.
	head string
}

var (
	reagentName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:(?:si|sh|dn)-?|DN-)([A-Z].+)|(?i:dominant.negative |antisense |s[ih]RNA.)(.+)|(.+?)(?i:.specific)?.(?i:s[ih]RNAs?|RNAi|antisense))$`)
	})
	// Two digits at least, or it would take in names such as H2B.
	substitution = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ac-ik-np-tvwy]\d{2,4}[ac-ik-np-tvwy]$`) })
	// A bare p is a phosphate only before the usual readouts: pRb and pVHL are proteins.
	phosphoName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:p\p{Pd}|[Pp]hospho(?:\p{Pd}|rylated ))(\pL.+)|p((?i:erk|akt|stat|smad|jnk|mek|creb|egfr|ampk|fak).*))$`)
	})
)

func isGene(entity *schemas.Entity) bool { return geneTypes.has(strings.ToLower(entity.Type)) }

func (s *sentence) mention(entity *schemas.Entity) mention {
	gene := isGene(entity)
	if !gene && !chemicalTypes.has(strings.ToLower(entity.Type)) || !strings.ContainsFunc(entity.Text, unicode.IsLetter) || unnamed.has(strings.ToLower(entity.Text)) {
		return mention{}
	}
	before, after := s.around(entity.Span)
	previous, next := s.word(before), s.word(after)
	if previous == "-" {
		previous = s.word(before - 1)
	}
	if next == "-" {
		next = s.word(after + 1)
	}
	m := mention{agent: agentOf(entity.Text, entity), head: s.word(s.pastList(after, 1)), aspect: s.measured(before, after)}
	if !gene {
		return m
	}
	if s.isVariant(entity, before, previous, next) || pointingWords.has(next) && (s.word(after) == "-" || strings.HasPrefix(s.word(after+1), "gene")) {
		return mention{}
	}
	// In "A silencing of B", A is what silences.
	m.lost = lossWords.has(next) && s.word(after+1) != "of" || s.reads(after, "-", "/", "-") || s.reads(after, "(", "-", "/", "-")
	m.opposed = reagentWords.has(next) || reagentWords.has(m.head) || previous == "antisense" ||
		(next == "neutralizing" || next == "blocking") && (variantWords.has(s.word(after+1)) || variantWords.has(s.word(after+2))) ||
		previous == "negative" && (s.word(before-1) == "dominant" || s.word(before-2) == "dominant") ||
		aimingWords.has(previous) && reagentWords.has(s.word(before-1))
	if name := captured(reagentName(), entity.Text); name != "" {
		m.agent, m.opposed = agentOf(name, s.grounded(name)), true
		m.agent.start, m.agent.end = entity.Start, entity.End
	} else if name := captured(phosphoName(), entity.Text); name != "" {
		m.agent, m.aspect = agentOf(name, entity), modified
	}
	return m
}

// isVariant reports whether a mention is of a mutant or an antibody, which grounding may take for the gene itself.
func (s *sentence) isVariant(entity *schemas.Entity, before int, previous, next string) bool {
	if first := s.pastList(before, -1); s.word(first) == "of" && (variantWords.has(s.word(first-1)) || s.word(first-1) == "form" && variantWords.has(s.word(first-2))) {
		return true
	}
	return variantWords.has(previous) || variantWords.has(next) || previous == "anti" || variantWords.has(lastWord(entity.Text)) ||
		isSubstitution(next) || entity.Name == "" && isSubstitution(lastWord(entity.Text))
}

// isSubstitution reports whether a word is like V600E, and is not of the two families that are named so.
func isSubstitution(word string) bool {
	return substitution().MatchString(word) && !strings.HasPrefix(word, "s100") && !strings.HasPrefix(word, "p110")
}

// measured reads "A and B levels", "the activity of A and B" and "phosphorylated A".
func (s *sentence) measured(before, after int) aspect {
	switch previous := s.word(before); {
	case previous == "nuclear", s.reads(after, "in", "the", "nucleus"), s.reads(after, "accumulation", "in", "the", "nucleus"):
		return unclear
	case previous == "phosphorylated", previous == "-" && (s.word(before-1) == "p" || s.word(before-1) == "phospho"):
		return modified
	case activeWords.has(previous):
		return activity
	}
	head := s.pastList(after, 1)
	for qualifiers.has(s.word(head)) && aspectOfNoun(s.word(head+1)) != unstated {
		head++
	}
	if found := aspectOfNoun(s.word(head)); found != unstated {
		return found
	}
	first := s.pastList(before, -1)
	if s.word(first) == "the" {
		first--
	}
	if found := aspectOfNoun(s.word(first - 1)); s.word(first) == "of" && found != unstated {
		return found
	}
	// "B induced apoptosis" is about apoptosis, and "B induced by A" about B.
	if endsPhrase(s.word(head)) && (!strings.HasSuffix(s.word(head), "ed") || endsPhrase(s.word(head+1))) {
		return unstated
	}
	// In "A reduces B foci", neither the amount nor the activity of B need change.
	return unclear
}

// grounded returns a mention of the article with this text, and identifiers if one has them.
func (s *sentence) grounded(text string) *schemas.Entity {
	if at := slices.IndexFunc(s.entities, func(e schemas.Entity) bool { return e.Text == text && e.Name != "" }); at >= 0 {
		return &s.entities[at]
	}
	return &schemas.Entity{}
}

func agentOf(text string, entity *schemas.Entity) *Agent {
	agent := &Agent{Name: entity.Name, References: map[string]string{"TEXT": text}, start: entity.Start, end: entity.End}
	if agent.Name == "" {
		agent.Name = text
	}
	maps.Copy(agent.References, entity.IDs)
	return agent
}

// captured returns the one group of a pattern that took part in a match, or "".
func captured(pattern *regexp.Regexp, text string) string {
	if groups := pattern.FindStringSubmatch(text); groups != nil {
		return strings.Join(groups[1:], "")
	}
	return ""
}
