package indra

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

const (
	positiveRegulation = "Positive_regulation"
	negativeRegulation = "Negative_regulation"
)

// aspect is what changes in a target.
type aspect int

const (
	// unstated leaves it to the triggers around the target, and unclear is past their help.
	unstated aspect = iota
	unclear
	amount
	activity
	modified
	process
)

// reading is what carries over from the events that were read into a statement.
type reading struct {
	// events has their ids, the outermost first.
	events          []string
	negated, hedged bool
}

func readingOf(e *schemas.Structure) reading { return reading{[]string{e.ID}, e.Negated, e.Speculated} }

// effect is what an event does to the thing at the bottom of its Themes.
type effect struct {
	target *Agent
	aspect aspect
	// sign is 1 for more and -1 for less.
	sign         int
	modification string
	site         Site
	reading
}

// effects leaves out e's Cause. The Reason means something only if there are none.
func (s *sentence) effects(e *schemas.Structure) ([]effect, Reason) {
	if isRegulation(e) {
		return s.regulated(e)
	}
	word := trigger(e)
	base, role := effect{sign: 1, reading: readingOf(e)}, "Theme"
	if agent := processOf(e); agent != nil {
		base.target, base.aspect = agent, process
		// The schemes write survival as death, negated.
		base.negated = base.negated && !hasStem(word, survivalStems)
		if before, _ := s.around(e.Trigger); strings.HasPrefix(word, "anti") || s.reads(before-1, "anti", "-") {
			base.sign = -1
		}
		return []effect{base}, ""
	}
	switch e.Type {
	case "Gene_expression", "Transcription", "Translation", "Synthesis":
		base.aspect = amount
		if hasStem(word, mutationStems) {
			return nil, noMolecule
		}
		// A deficiency is written as a negated expression, and denies nothing.
		if hasStem(word, lossStems) || word == "ko" {
			base.sign, base.negated = -1, false
		}
	case "Catabolism", "Protein_catabolism":
		if !hasStem(word, degradationStems) {
			return nil, noType
		}
		base.aspect, base.sign = amount, -1
	case "Pathway":
		if !hasStem(word, pathwayStems) {
			return nil, noType
		}
		base.aspect, role = activity, "Participant"
	default:
		if !strings.HasSuffix(e.Type, "ylation") && !strings.HasSuffix(e.Type, "ination") || strings.HasPrefix(e.Type, "DNA") {
			return nil, noType
		}
		if base.modification, base.sign = modificationIn(word); base.modification == "" {
			return nil, noType
		}
		base.aspect = modified
	}
	return s.onEach(e, role, base)
}

// onEach gives an effect to each molecule in a role, at each site.
func (s *sentence) onEach(e *schemas.Structure, role string, base effect) (effects []effect, _ Reason) {
	for _, entity := range entities(e, role) {
		m := s.mention(entity)
		// A pathway's small molecules are what it carries, and have no activity to change.
		if m.agent == nil || role == "Participant" && !isGene(entity) {
			continue
		}
		one := base
		one.target = m.agent
		switch {
		case m.opposed && base.aspect != amount:
			continue
		case m.opposed:
			one.sign = -one.sign
		case base.aspect == amount && base.sign > 0 && m.aspect == modified:
			one.aspect, one.modification = modified, "phosphorylation"
		case base.aspect == amount && m.aspect == activity && e.Type != "Synthesis":
			one.aspect = activity
		}
		for _, one.site = range s.sites(e, one.modification) {
			effects = append(effects, one)
		}
	}
	return effects, noMolecule
}

// sites returns at least one, which may be unknown. It drops those that cannot be the event's.
func (s *sentence) sites(e *schemas.Structure, modification string) (found []Site) {
	for _, entity := range entities(e, "Site") {
		site := Site{Residue: entity.Residue}
		if entity.Position > 0 {
			site.Position = strconv.Itoa(entity.Position)
		}
		if site != (Site{}) && !slices.Contains(found, site) && accepts(site.Residue, modification) && !s.belongsElsewhere(entity, e) {
			found = append(found, site)
		}
	}
	if len(found) == 0 {
		return []Site{{}}
	}
	return found
}

func (s *sentence) regulated(e *schemas.Structure) (effects []effect, reason Reason) {
	reason = noArguments
	for _, theme := range arguments(e, "Theme") {
		sign := direction(e, theme)
		if sign == 0 {
			reason = noSign
			continue
		}
		var inner []effect
		if theme.Event != nil {
			inner, reason = s.effects(theme.Event)
		} else {
			inner, reason = s.regulatedEntity(theme.Entity)
		}
		for _, one := range inner {
			// Two denials are as often one that was marked twice.
			if one.negated && e.Negated {
				reason = noSign
				continue
			}
			one.sign *= sign
			one.reading = reading{append([]string{e.ID}, one.events...), one.negated || e.Negated, one.hedged || e.Speculated}
			if one.aspect == unstated {
				one.aspect = aspectOfTrigger(trigger(e))
			}
			effects = append(effects, one)
		}
	}
	return effects, reason
}

func (s *sentence) regulatedEntity(entity *schemas.Entity) ([]effect, Reason) {
	m := s.mention(entity)
	if m.agent == nil || m.opposed {
		return nil, noMolecule
	}
	one := effect{target: m.agent, aspect: m.aspect, sign: 1}
	if m.aspect == modified {
		one.modification = "phosphorylation"
	}
	return []effect{one}, ""
}

// direction is a regulation's sign, or 0 where the trigger's words do not bear its type out.
func direction(e *schemas.Structure, theme schemas.Argument) int {
	word := trigger(e)
	switch {
	case undirectedWords.has(word) || theme.Entity != nil && hasStem(word, indirectStems):
		return 0
	case hasStem(word, undoingStems):
		return undoing(word, theme)
	case theme.Entity != nil && strings.HasPrefix(word, "stabili"):
		return 1
	case e.Type == positiveRegulation:
		return 1
	case e.Type == negativeRegulation:
		return -1
	case theme.Event != nil && hasStem(word, enablingStems):
		return 1
	}
	return 0
}

// undoing is the sign of a rescue, a reversal or a restoration. To restore an increase may be to end it or to renew it.
func undoing(word string, theme schemas.Argument) int {
	change := theme.Event != nil && (isRegulation(theme.Event) || theme.Event.Type == "Death")
	restores := strings.HasPrefix(word, "restor")
	switch {
	case change && (!restores || theme.Event.Type == negativeRegulation):
		return -1
	case restores && !change:
		return 1
	}
	return 0
}

// actors reads a Cause as molecules, each with the sign of its own change: "loss of A" is A with -1.
func (s *sentence) actors(cause schemas.Argument) (actors []effect) {
	e := cause.Event
	switch {
	case e == nil:
		if m := s.mention(cause.Entity); m.agent != nil {
			actors = append(actors, effect{target: m.agent, sign: signOf(m.opposed || m.lost)})
		}
		return actors
	case e.Type == "Planned_process":
		return s.intervention(e)
	}
	effects, _ := s.effects(e)
	for _, one := range effects {
		if one.aspect == process || one.negated && (one.aspect != amount || isRegulation(e)) {
			continue
		}
		if one.negated {
			one.sign = -one.sign
		}
		if one.aspect == modified {
			agent := *one.target
			agent.Modifications = []Modification{{one.modification, one.site, true}}
			one.target = &agent
		}
		actors = append(actors, one)
	}
	return actors
}

// intervention reads what an experimenter added or took away.
func (s *sentence) intervention(e *schemas.Structure) (actors []effect) {
	word := trigger(e)
	removes, used := hasStem(word, lossStems), entities(e, "Instrument")
	if removes {
		used = append(used, entities(e, "Theme")...)
	} else if !hasStem(word, additionStems) || len(used) > 1 {
		// What a mutation does is not said, and what a combination does need not hold of its parts.
		return nil
	}
	for _, entity := range used {
		m := s.mention(entity)
		if m.agent != nil && !e.Negated && (!removes || isGene(entity)) {
			actors = append(actors, effect{target: m.agent, sign: signOf(removes || m.opposed), reading: readingOf(e)})
		}
	}
	return actors
}

func signOf(less bool) int {
	if less {
		return -1
	}
	return 1
}

func isRegulation(e *schemas.Structure) bool {
	return e.Type == positiveRegulation || e.Type == negativeRegulation || e.Type == "Regulation"
}

func trigger(e *schemas.Structure) string { return strings.ToLower(e.Trigger.Text) }

func arguments(e *schemas.Structure, role string) (found []schemas.Argument) {
	for _, a := range e.Arguments {
		if a.Role == role {
			found = append(found, a)
		}
	}
	return found
}

func entities(e *schemas.Structure, role string) (found []*schemas.Entity) {
	for _, a := range e.Arguments {
		if a.Role == role && a.Entity != nil {
			found = append(found, a.Entity)
		}
	}
	return found
}
