// Package indra reads an article's events as INDRA Statements.
//
// A regulation, however deep, comes down to an agent, a target, what changes in the target, and a sign that is the
// product of the signs on the way. Where one of these is in doubt there is no statement, and a Reason says why.
package indra

import (
	"slices"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// Reason says why an event is in no statement.
type Reason string

const (
	noArguments Reason = "a trigger with no Theme, as all of the CRF engine's are"
	noCause     Reason = "no cause is named"
	noType      Reason = "no statement of this kind (treatments, anatomy, cleavage, secretion and others)"
	noSign      Reason = "no clear direction"
	noAspect    Reason = "unclear what changes, the amount or the activity"
	noMolecule  Reason = "about a cell, tissue, organism, mutant or stretch of DNA"
	noAgent     Reason = "the cause is no molecule, nor the gain or loss of one"
	noPartner   Reason = "binding with no one clear partner"
	noFact      Reason = "nested in an event that blocks or denies it, or that is below the confidence floor"
	doubtful    Reason = "in a statement that is below the query's confidence floor"
	circular    Reason = "the cause and the target are the same"
)

// finding is a statement, as yet with no evidence, and what it was read from.
type finding struct {
	Statement
	reading
	direct *bool
}

// Reading is what an article's events come to.
type Reading struct {
	result   *schemas.Result
	index    map[string]int
	findings []finding
	// stated has, for each event, the indexes of the findings that it is part of.
	stated  [][]int
	reasons []Reason
}

// Read translates every event, whatever the article's status, into the statements whose confidence reaches floor.
func Read(result *schemas.Result, floor float64) *Reading {
	n := len(result.Events)
	r := &Reading{result: result, index: make(map[string]int, n), stated: make([][]int, n), reasons: make([]Reason, n)}
	for i := range result.Events {
		r.index[result.Events[i].ID] = i
	}
	var s *sentence
	var doubted []string
	for i := range result.Events {
		e := &result.Events[i]
		if s == nil || s.Sentence != e.Sentence {
			s = &sentence{Sentence: e.Sentence, entities: result.Summary.Entities}
		}
		var found []finding
		found, r.reasons[i] = s.translate(&e.Structure)
		if len(found) == 0 {
			continue
		}
		holds, hedged := r.standing(s, e)
		if !holds {
			r.reasons[i] = noFact
			continue
		}
		for _, f := range found {
			f.hedged = f.hedged || hedged || s.asks(&e.Structure)
			if e.Confidence >= floor {
				r.add(f)
			} else {
				doubted = append(doubted, f.events...)
			}
		}
	}
	for _, id := range doubted {
		if i, found := r.index[id]; found {
			r.reasons[i] = doubtful
		}
	}
	return r
}

func (r *Reading) add(f finding) {
	for _, id := range f.events {
		if i, found := r.index[id]; found && !slices.Contains(r.stated[i], len(r.findings)) {
			r.stated[i] = append(r.stated[i], len(r.findings))
		}
	}
	r.findings = append(r.findings, f)
}

// LeftOut returns why the event at an index is in no statement, or "" if it is in one.
func (r *Reading) LeftOut(event int) Reason {
	if len(r.stated[event]) > 0 {
		return ""
	}
	return r.reasons[event]
}

// Describe writes out, for a person, the statements that the event at an index is part of.
func (r *Reading) Describe(event int) (texts []string) {
	for _, i := range r.stated[event] {
		f := &r.findings[i]
		text := f.String()
		if f.negated {
			text = "not " + text
		}
		if f.hedged {
			text = "maybe " + text
		}
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// Statements returns those that a chosen event is part of; chosen has an item for each event. Sentences that say the
// same are one statement's evidence. One that denies it is kept apart, since INDRA's filter for negation passes a
// statement whole if any evidence affirms it.
func (r *Reading) Statements(chosen []bool) []*Statement {
	wanted := make([]bool, len(r.findings))
	for event, findings := range r.stated {
		for _, i := range findings {
			wanted[i] = wanted[i] || chosen[event]
		}
	}
	var statements []*Statement
	known := map[string]*Statement{}
	for i := range r.findings {
		if !wanted[i] {
			continue
		}
		f := &r.findings[i]
		key := f.key()
		if known[key] == nil {
			known[key] = new(f.Statement)
			known[key].ID = uuid(r.result.Summary.PMID, key)
			statements = append(statements, known[key])
		}
		known[key].support(r.evidence(f))
	}
	return statements
}

func (f *finding) key() string {
	same := f.Statement
	same.Members = slices.SortedFunc(slices.Values(f.Members), func(a, b *Agent) int { return strings.Compare(a.Name, b.Name) })
	if f.negated {
		return "not " + same.String()
	}
	return same.String()
}

// support adds evidence. A sentence counts once, by its likeliest reading, or INDRA would believe it twice over.
func (s *Statement) support(evidence Evidence) {
	at := slices.IndexFunc(s.Evidence, func(e Evidence) bool { return e.Text == evidence.Text })
	if at < 0 {
		s.Evidence = append(s.Evidence, evidence)
	} else if evidence.Annotations.Confidence > s.Evidence[at].Annotations.Confidence {
		s.Evidence[at] = evidence
	}
	if !evidence.Epistemics.Negated {
		s.Belief = max(s.Belief, evidence.Annotations.Confidence)
	}
}

func (r *Reading) evidence(f *finding) Evidence {
	e, article := &r.result.Events[r.index[f.events[0]]], &r.result.Summary
	evidence := Evidence{
		SourceAPI: "bioevents", SourceID: e.ID, PMID: article.PMID, Text: e.Sentence.Text, TextRefs: map[string]string{"PMID": article.PMID},
		Epistemics:  Epistemics{Negated: f.negated, Hypothesis: f.hedged, Direct: f.direct, SectionType: string(e.Sentence.Field)},
		Annotations: Annotations{Events: f.events, Confidence: e.Confidence, Scheme: e.Scheme, Model: e.Model},
	}
	if strings.HasPrefix(article.DOI, "10.") {
		evidence.TextRefs["DOI"] = article.DOI
	}
	mentions := &evidence.Annotations.Agents
	for _, agent := range f.agents() {
		var text *string
		var place *[2]int
		if agent != nil {
			text, place = new(agent.References["TEXT"]), &[2]int{agent.start - e.Sentence.Start, agent.end - e.Sentence.Start}
		}
		mentions.RawText, mentions.Coords = append(mentions.RawText, text), append(mentions.Coords, place)
	}
	return evidence
}
