package indra

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
)

// Statement is one of INDRA's, with the fields of its type set.
type Statement struct {
	Type string `json:"type"`

	Enzyme    *Agent   `json:"enz,omitempty"`
	Substrate *Agent   `json:"sub,omitempty"`
	Subject   *Agent   `json:"subj,omitempty"`
	Object    *Agent   `json:"obj,omitempty"`
	Agent     *Agent   `json:"agent,omitempty"`
	Members   []*Agent `json:"members,omitempty"`
	Site
	ObjectActivity string `json:"obj_activity,omitempty"`
	Activity       string `json:"activity,omitempty"`
	IsActive       *bool  `json:"is_active,omitempty"`
	From           string `json:"from_location,omitempty"`
	To             string `json:"to_location,omitempty"`

	// Belief is the highest confidence of the evidence, or 0 if that is negated. INDRA takes a missing one for 1.
	Belief   float64    `json:"belief"`
	Evidence []Evidence `json:"evidence"`
	ID       string     `json:"id"`
}

// Site is a place in a protein. Either part may be unknown.
type Site struct {
	Residue  string `json:"residue,omitempty"`
	Position string `json:"position,omitempty"`
}

// Agent is a molecule or a biological process.
type Agent struct {
	Name string `json:"name"`
	// Modifications are the state that the agent acts in.
	Modifications []Modification `json:"mods,omitempty"`
	// References has the words of the mention under TEXT, beside the identifiers.
	References map[string]string `json:"db_refs"`

	// start and end are the mention's place in its field.
	start, end int
}

// Modification is INDRA's ModCondition.
type Modification struct {
	Type string `json:"mod_type"`
	Site
	IsModified bool `json:"is_modified"`
}

// Evidence is a sentence that states, denies or suggests a statement.
type Evidence struct {
	SourceAPI   string            `json:"source_api"`
	SourceID    string            `json:"source_id"`
	PMID        string            `json:"pmid"`
	Text        string            `json:"text"`
	TextRefs    map[string]string `json:"text_refs"`
	Epistemics  Epistemics        `json:"epistemics"`
	Annotations Annotations       `json:"annotations"`
}

// Epistemics has the keys that INDRA's filters and belief scorer read.
type Epistemics struct {
	Negated    bool `json:"negated"`
	Hypothesis bool `json:"hypothesis"`
	// Direct is missing if the sentence does not tell.
	Direct      *bool  `json:"direct,omitempty"`
	SectionType string `json:"section_type"`
}

// Annotations leads back to the events.
type Annotations struct {
	// Agents has an item for each place in INDRA's agent_list, null where that is empty.
	Agents struct {
		RawText []*string `json:"raw_text"`
		Coords  []*[2]int `json:"coords"`
	} `json:"agents"`
	// Events are the ids of the events that were read together, the outermost first.
	Events     []string `json:"events"`
	Confidence float64  `json:"confidence"`
	Scheme     string   `json:"scheme"`
	Model      string   `json:"model"`
}

// agents is INDRA's agent_list.
func (s *Statement) agents() []*Agent {
	switch {
	case s.Substrate != nil:
		return []*Agent{s.Enzyme, s.Substrate}
	case s.Object != nil:
		return []*Agent{s.Subject, s.Object}
	case s.Members != nil:
		return s.Members
	}
	return []*Agent{cmp.Or(s.Agent, s.Enzyme)}
}

// String writes what the statement says, much as INDRA prints it.
func (s *Statement) String() string {
	var parts []string
	for _, agent := range s.agents() {
		parts = append(parts, agent.String())
	}
	if s.Site != (Site{}) {
		parts = append(parts, s.Residue+s.Position)
	}
	if s.IsActive != nil {
		parts = append(parts, fmt.Sprint(*s.IsActive))
	}
	if s.From != "" || s.To != "" {
		parts = append(parts, cmp.Or(s.From, "None"), cmp.Or(s.To, "None"))
	}
	return s.Type + "(" + strings.Join(parts, ", ") + ")"
}

// String is "None" for a nil Agent.
func (a *Agent) String() string {
	if a == nil {
		return "None"
	}
	text := a.Name
	for _, m := range a.Modifications {
		text += "[" + strings.TrimSpace(m.Type+" "+m.Residue+m.Position) + "]"
	}
	return text
}

// uuid returns the same UUID, of version 8, for the same texts.
func uuid(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
