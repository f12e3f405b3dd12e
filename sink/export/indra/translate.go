package indra

import (
	"slices"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// translate returns what an event states if it is a fact, or else why it states nothing.
func (s *sentence) translate(e *schemas.Structure) ([]finding, Reason) {
	switch {
	case len(e.Arguments) == 0:
		return nil, noArguments
	case e.Type == "Binding":
		return s.complex(e)
	case e.Type == "Localization":
		return s.translocation(e)
	}
	effects, reason := s.effects(e)
	if len(effects) == 0 {
		return nil, reason
	}
	causes := arguments(e, "Cause")
	if len(causes) == 0 {
		return uncaused(e, effects)
	}
	var found []finding
	reason = noAgent
	for _, cause := range causes {
		for _, actor := range s.actors(cause) {
			actor.sign *= signOf(s.isShortage(e, cause))
			for _, effect := range effects {
				if f, why := combine(e, actor, effect); why == "" {
					found = append(found, f)
				} else {
					reason = why
				}
			}
		}
	}
	return found, reason
}

// uncaused keeps the modifications that tell a curator something with no enzyme: of a known site, or by the protein itself.
func uncaused(e *schemas.Structure, effects []effect) (found []finding, _ Reason) {
	for _, effect := range effects {
		switch {
		case isRegulation(e) || effect.aspect != modified:
		case effect.modification == "phosphorylation" && effect.sign > 0 && strings.HasPrefix(trigger(e), "auto"):
			found = append(found, finding{Statement{Type: "Autophosphorylation", Enzyme: effect.target, Site: effect.site}, effect.reading, new(true)})
		case effect.site.Position != "":
			found = append(found, finding{Statement: modificationOf(nil, effect, effect.sign), reading: effect.reading})
		}
	}
	return found, noCause
}

// combine makes the statement that an actor has an effect. e is the event that joins them.
func combine(e *schemas.Structure, actor, effect effect) (finding, Reason) {
	f := finding{reading: effect.reading}
	f.events, f.hedged = slices.Concat(effect.events, actor.events), effect.hedged || actor.hedged
	sign, agent := actor.sign*effect.sign, actor.target
	if agent.Name == effect.target.Name {
		if len(agent.Modifications) == 0 || effect.aspect != activity {
			return f, circular
		}
		f.Statement = Statement{Type: "ActiveForm", Agent: agent, Activity: "activity", IsActive: new(sign > 0)}
		return f, ""
	}
	switch effect.aspect {
	case modified:
		f.Statement = modificationOf(agent, effect, sign)
		f.direct = new(!isRegulation(e) && len(actor.events) == 0)
	case amount:
		f.Statement = Statement{Type: bySign(sign, "IncreaseAmount", "DecreaseAmount"), Subject: agent, Object: effect.target}
	case activity, process:
		f.Statement = Statement{Type: bySign(sign, "Activation", "Inhibition"), Subject: agent, Object: effect.target, ObjectActivity: "activity"}
	default:
		return f, noAspect
	}
	return f, ""
}

// modificationOf writes less of a modification as its reversal, as INDRA does for its own readers.
func modificationOf(enzyme *Agent, effect effect, sign int) Statement {
	name := bySign(sign, effect.modification, "de"+effect.modification)
	return Statement{Type: strings.ToUpper(name[:1]) + name[1:], Enzyme: enzyme, Substrate: effect.target, Site: effect.site}
}

func bySign(sign int, more, less string) string {
	if sign > 0 {
		return more
	}
	return less
}

func (s *sentence) complex(e *schemas.Structure) ([]finding, Reason) {
	before, _ := s.around(e.Trigger)
	// "Physical and functional interaction" is one of each.
	remote := strings.HasPrefix(trigger(e), "interact") && remoteWords.has(s.word(before)) && s.word(before-1) != "and"
	if remote || !hasStem(trigger(e), bindingStems) {
		return nil, noType
	}
	for _, site := range entities(e, "Site") {
		if site.Type == "DNA_domain_or_region" || nucleicAcids.has(lastWord(site.Text)) {
			return nil, noMolecule
		}
	}
	var members []*Agent
	for _, theme := range entities(e, "Theme") {
		m := s.mention(theme)
		if m.agent == nil || m.opposed || nucleicAcids.has(m.head) || nucleicAcids.has(lastWord(theme.Text)) {
			return nil, noMolecule
		}
		// Levels that are associated do not bind.
		if m.head == "levels" || m.head == "expression" {
			return nil, noType
		}
		if !slices.ContainsFunc(members, func(a *Agent) bool { return a.Name == m.agent.Name }) {
			members = append(members, m.agent)
		}
	}
	if len(members) == 1 && strings.HasPrefix(trigger(e), "homodimer") {
		members = append(members, members[0])
	}
	// A third member is nearly always another name for one of the two, or a partner in another binding.
	if len(members) < 2 || len(members) > 2 && !hasStem(trigger(e), "complex trimer") || s.inApposition(members[0], members[1]) {
		return nil, noPartner
	}
	return []finding{{Statement: Statement{Type: "Complex", Members: members}, reading: readingOf(e)}}, ""
}

func (s *sentence) translocation(e *schemas.Structure) (found []finding, _ Reason) {
	place := func(role string) string {
		for _, entity := range entities(e, role) {
			if name := compartment(entity.Text); name != "" {
				return name
			}
		}
		return ""
	}
	from, to := place("FromLoc"), place("ToLoc")
	if from == to || !hasStem(trigger(e), movementStems) {
		return nil, noType
	}
	// "Nuclear export" and "mitochondrial release" name the place that is left, whichever role it was given.
	if strings.Contains(trigger(e), "export") && to == "nucleus" || strings.Contains(trigger(e), "releas") && to == "mitochondrion" {
		from, to = to, from
	}
	for _, theme := range entities(e, "Theme") {
		if m := s.mention(theme); m.agent != nil && !m.opposed {
			found = append(found, finding{Statement: Statement{Type: "Translocation", Agent: m.agent, From: from, To: to}, reading: readingOf(e)})
		}
	}
	return found, noMolecule
}
