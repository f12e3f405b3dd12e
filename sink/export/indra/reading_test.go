package indra

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/schemas"
)

func TestMain(m *testing.M) { fixture.RunSeeded(m) }

// notation reads events that are written as +[raises](Cause:A Theme:!Gene_expression[expression](Theme:B)).
// The types +, - and ~ are the regulations; ! negates and ? hedges. An entity is a gene unless it is written as
// text/Type, and is a site as text/Residue/Position. _ is a space.
type notation struct {
	rest     string
	sentence schemas.Sentence
	result   *schemas.Result
}

func (n *notation) until(stops string) (text string) {
	end := strings.IndexAny(n.rest, stops)
	text, n.rest = strings.ReplaceAll(n.rest[:end], "_", " "), n.rest[end:]
	return text
}

func (n *notation) skip(prefix string) (found bool) {
	n.rest, found = strings.CutPrefix(n.rest, prefix)
	return found
}

func (n *notation) span(text string) schemas.Span {
	before, _, _ := strings.Cut(n.sentence.Text, text)
	start := n.sentence.Start + utf8.RuneCountInString(before)
	return schemas.Span{Text: text, Start: start, End: start + utf8.RuneCountInString(text)}
}

func (n *notation) event(parents ...string) *schemas.Structure {
	at := len(n.result.Events)
	n.result.Events = append(n.result.Events, schemas.Event{})
	e := &schemas.Structure{ID: fmt.Sprint("e", at), Speculated: n.skip("?"), Negated: n.skip("!")}
	e.Type = strings.NewReplacer("+", positiveRegulation, "-", negativeRegulation, "~", "Regulation", " ", "_").Replace(n.until("["))
	n.skip("[")
	e.Trigger = n.span(n.until("]"))
	for n.skip("]("); !n.skip(")"); n.skip(" ") {
		a := schemas.Argument{Role: n.until(":")}
		if n.skip(":"); n.rest[strings.IndexAny(n.rest, "[ )")] == '[' {
			a.Event = n.event(e.ID)
		} else {
			a.Entity = n.entity()
		}
		e.Arguments = append(e.Arguments, a)
	}
	n.result.Events[at] = schemas.Event{Structure: *e, Parents: parents, Sentence: n.sentence, Confidence: 0.5}
	return e
}

func (n *notation) entity() *schemas.Entity {
	parts := strings.Split(n.until(" )"), "/")
	entity := schemas.Entity{Field: schemas.FieldAbstract, Type: "Gene_or_gene_product", Span: n.span(parts[0])}
	switch len(parts) {
	case 2:
		entity.Type = strings.ReplaceAll(parts[1], " ", "_")
	case 3:
		entity.Type, entity.Residue = "Entity", parts[1]
		_, _ = fmt.Sscan(parts[2], &entity.Position)
	}
	n.result.Summary.Entities = append(n.result.Summary.Entities, entity)
	return &entity
}

// article takes sentences, each followed by its outermost event.
func article(pairs ...string) *schemas.Result {
	r := &schemas.Result{Summary: schemas.Summary{PMID: "1", Abstract: "𝛽. "}}
	for pair := range slices.Chunk(pairs, 2) {
		start := utf8.RuneCountInString(r.Summary.Abstract)
		span := schemas.Span{Text: pair[0], Start: start, End: start + utf8.RuneCountInString(pair[0])}
		r.Summary.Abstract += pair[0] + " "
		(&notation{pair[1], schemas.Sentence{Field: schemas.FieldAbstract, Span: span}, r}).event()
	}
	return r
}

func described(r *schemas.Result) string {
	reading := Read(r, 0)
	var all []string
	for i := range r.Events {
		all = append(all, reading.Describe(i)...)
	}
	if len(all) == 0 {
		return string(reading.LeftOut(0))
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), "; ")
}

func TestMeaning(t *testing.T) {
	const (
		expression      = "Theme:Gene_expression[expression](Theme:B)"
		phosphorylation = "Phosphorylation[phosphorylation](Theme:B"
	)
	for _, c := range [][3]string{
		// Modifications.
		{"A phosphorylates B at Ser7.", "Phosphorylation[phosphorylates](Cause:A Theme:B Site:Ser7/S/7)", "Phosphorylation(A, B, S7)"},
		{"A inhibits the phosphorylation of B.", "-[inhibits](Cause:A Theme:" + phosphorylation + "))", "Dephosphorylation(A, B)"},
		{"A inhibits the dephosphorylation of B.", "-[inhibits](Cause:A Theme:Phosphorylation[dephosphorylation](Theme:B))", "Phosphorylation(A, B)"},
		{"A sumoylates B.", "Ubiquitination[sumoylates](Cause:A Theme:B)", "Sumoylation(A, B)"},
		{"A hydrolyzes B.", "Hydroxylation[hydrolyzes](Cause:A Theme:B)", string(noType)},
		{"A induces methylation of B.", "+[induces](Cause:A Theme:DNA_methylation[methylation](Theme:B))", string(noType)},
		{"A phosphorylates B, at Lys2.", "Phosphorylation[phosphorylates](Cause:A Theme:B Site:Lys2/K/2)", "Phosphorylation(A, B)"},
		{"There is autophosphorylation of B.", "Phosphorylation[autophosphorylation](Theme:B)", "Autophosphorylation(B)"},
		{"There is phosphorylation of B at Ser7.", phosphorylation + " Site:Ser7/S/7)", "Phosphorylation(None, B, S7)"},
		{"The phosphorylation of B at Ser7 was blocked.", "-[blocked](Theme:" + phosphorylation + " Site:Ser7/S/7))", string(noCause)},
		{"A raised p‑ERK levels.", "+[raised](Cause:A Theme:p‑ERK)", "Phosphorylation(A, ERK)"},
		{"The phosphorylation of B inhibits B.", "-[inhibits](Cause:" + phosphorylation + ") Theme:B)", "ActiveForm(B[phosphorylation], false)"},

		// Amount and activity.
		{"A inhibits B.", "-[inhibits](Cause:A Theme:B)", "Inhibition(A, B)"},
		{"A inhibits B expression.", "-[inhibits](Cause:A " + expression + ")", "DecreaseAmount(A, B)"},
		{"A inhibits B protein levels.", "-[inhibits](Cause:A Theme:B)", "DecreaseAmount(A, B)"},
		{"A increases B.", "+[increases](Cause:A Theme:B)", "IncreaseAmount(A, B)"},
		{"A increases B and C (D) kinase activity.", "+[increases](Cause:A Theme:B Theme:C)", "Activation(A, B); Activation(A, C)"},
		{"A increases the activity of C and B.", "+[increases](Cause:A Theme:B Theme:C)", "Activation(A, B); Activation(A, C)"},
		{"A increases activation of B.", "+[increases](Cause:A Theme:+[activation](Theme:B))", "Activation(A, B)"},
		{"A increases B foci.", "+[increases](Cause:A Theme:B)", string(noAspect)},
		{"A induces B target genes.", "+[induces](Cause:A Theme:B)", string(noMolecule)},
		{"A promotes degradation of B.", "+[promotes](Cause:A Theme:Protein_catabolism[degradation](Theme:B/Protein))", "DecreaseAmount(A, B)"},
		{"A promotes cleavage of B.", "+[promotes](Cause:A Theme:Catabolism[cleavage](Theme:B))", string(noType)},
		{"A inhibits B signaling.", "-[inhibits](Cause:A Theme:Pathway[signaling](Participant:B))", "Inhibition(A, B)"},
		{"A regulates B expression.", "~[regulates](Cause:A " + expression + ")", string(noSign)},
		{"A rescues B expression.", "-[rescues](Cause:A " + expression + ")", string(noSign)},
		{"A restores B expression.", "+[restores](Cause:A " + expression + ")", "IncreaseAmount(A, B)"},
		{"A restores the loss of B.", "+[restores](Cause:A Theme:-[loss](Theme:B))", "IncreaseAmount(A, B)"},
		{"A restores the increase of B.", "+[restores](Cause:A Theme:+[increase](Theme:B))", string(noSign)},
		{"A inhibits B induced death.", "-[inhibits](Cause:A Theme:B)", string(noAspect)},
		{"A enhances the anti-apoptotic effect.", "+[enhances](Cause:A Theme:Death[apoptotic]())", "Inhibition(A, apoptotic process)"},
		{"A promotes survival.", "+[promotes](Cause:A Theme:!Death[survival]())", "Activation(A, Cell Survival)"},

		// Causes that take their gene away.
		{"The knockdown of A reduces B.", "-[reduces](Cause:Planned_process[knockdown](Instrument:A) Theme:B)", "IncreaseAmount(A, B)"},
		{"The loss of A activates B.", "+[activates](Cause:-[loss](Theme:A) Theme:B)", "Inhibition(A, B)"},
		{"A deficiency reduces B.", "-[reduces](Cause:!Gene_expression[deficiency](Theme:A) Theme:B)", "IncreaseAmount(A, B)"},
		{"A knockout reduces B.", "-[reduces](Cause:Gene_expression[knockout](Theme:A) Theme:B)", "IncreaseAmount(A, B)"},
		{"A-/- reduces B.", "-[reduces](Cause:A Theme:B)", "IncreaseAmount(A, B)"},
		{"A siRNA reduces B.", "-[reduces](Cause:A_siRNA Theme:B)", "IncreaseAmount(A, B)"},
		{"The knockdown by shAKT reduces B.", "-[reduces](Cause:Planned_process[knockdown](Instrument:shAKT) Theme:B)", "IncreaseAmount(AKT, B)"},
		{"The inhibition of A up-regulated B.", "+[up-regulated](Cause:A Theme:B)", "DecreaseAmount(A, B)"},
		{"The loss of C in mice induced B.", "+[induced](Cause:C Theme:B)", "DecreaseAmount(C, B)"},
		{"B was reduced by knockdown of A.", "-[reduced](Cause:A Theme:B)", "IncreaseAmount(A, B)"},
		{"Low A expression reduced B.", "-[reduced](Cause:Gene_expression[expression](Theme:A) Theme:B)", "IncreaseAmount(A, B)"},
		{"The lack of expression of A reduced B.", "-[reduced](Cause:Gene_expression[expression](Theme:A) Theme:B)", "IncreaseAmount(A, B)"},
		{"The inhibition of A-induced B.", "+[induced](Cause:A Theme:B)", "IncreaseAmount(A, B)"},
		{"The inhibition of A induced B.", "+[induced](Cause:A Theme:B)", "IncreaseAmount(A, B)"},
		{"The inhibition of A stimulation of B.", "+[stimulation](Cause:A Theme:B)", "Activation(A, B)"},
		{"The loss of A, which activates B.", "+[activates](Cause:A Theme:B)", "Activation(A, B)"},
		{"In the absence of C, A inhibited B.", "-[inhibited](Cause:A Theme:B Other:C)", "Inhibition(A, B)"},
		{"A silences B.", "-[silences](Cause:A Theme:B)", "DecreaseAmount(A, B)"},
		{"A silencing of B.", "-[silencing](Cause:A Theme:B)", "DecreaseAmount(A, B)"},
		{"With A blocking B.", "-[blocking](Cause:A Theme:B)", "Inhibition(A, B)"},
		{"DNMT1 reduces B.", "-[reduces](Cause:DNMT1 Theme:B)", "DecreaseAmount(DNMT1, B)"},
		{"S100B activates C.", "+[activates](Cause:S100B Theme:C)", "Activation(S100B, C)"},
		{"A V600E activates B.", "+[activates](Cause:A Theme:B)", string(noAgent)},
		{"The treatment with A reduces B.", "-[reduces](Cause:Planned_process[treatment](Instrument:A) Theme:B)", "DecreaseAmount(A, B)"},
		{"The treatment with an A inhibitor reduces B.", "-[reduces](Cause:Planned_process[treatment](Instrument:A) Theme:B)", "IncreaseAmount(A, B)"},
		{"The treatment with anti-A reduces B.", "-[reduces](Cause:Planned_process[treatment](Instrument:A) Theme:B)", string(noAgent)},
		{"The mutation of A reduces B.", "-[reduces](Cause:Planned_process[mutation](Instrument:A) Theme:B)", string(noAgent)},

		// Denials and hedges.
		{"A did not induce B expression.", "!+[induce](Cause:A " + expression + ")", "not IncreaseAmount(A, B)"},
		{"A led to no B expression.", "+[led](Cause:A Theme:!Gene_expression[expression](Theme:B))", "not IncreaseAmount(A, B)"},
		{"A leads to possible B expression.", "+[leads](Cause:A Theme:?Gene_expression[expression](Theme:B))", "maybe IncreaseAmount(A, B)"},
		{"The possible loss of A activates B.", "+[activates](Cause:?-[loss](Theme:A) Theme:B)", "maybe Inhibition(A, B)"},
		{"We asked whether A inhibits B.", "-[inhibits](Cause:A Theme:B)", "maybe Inhibition(A, B)"},

		// Nested events.
		{"C may not block A-induced B expression.", "?!-[block](Cause:C Theme:+[induced](Cause:A " + expression + "))", "IncreaseAmount(A, B); maybe not DecreaseAmount(C, B)"},
		{"C did not cause phosphorylation of B by A.", "!+[cause](Cause:C Theme:" + phosphorylation + " Cause:A))", "not Phosphorylation(C, B)"},
		{"C promotes binding of A to B.", "+[promotes](Cause:C Theme:Binding[binding](Theme:A Theme:B))", "Complex(A, B)"},
		{"C may promote binding of A to B.", "?+[promote](Cause:C Theme:Binding[binding](Theme:A Theme:B))", "maybe Complex(A, B)"},
		{"C blocks binding of A to B.", "-[blocks](Cause:C Theme:Binding[binding](Theme:A Theme:B))", string(noType)},

		// Binding and moving.
		{"A binds the B promoter.", "Binding[binds](Theme:A Theme:B)", string(noMolecule)},
		{"One mutant of A cannot bind B.", "!Binding[bind](Theme:A Theme:B)", string(noMolecule)},
		{"It binds A, a Kinase2.", "Binding[binds](Theme:A Theme:Kinase2)", string(noPartner)},
		{"The genetic interaction of A with B.", "Binding[interaction](Theme:A Theme:B)", string(noType)},
		{"A binds B and C.", "Binding[binds](Theme:A Theme:B Theme:C)", string(noPartner)},
		{"The nuclear import of A.", "Localization[import](Theme:A ToLoc:nuclear/Entity)", "Translocation(A, None, nucleus)"},
		{"The nuclear export of A.", "Localization[export](Theme:A ToLoc:nuclear/Entity)", "Translocation(A, nucleus, None)"},
		{"A binds B.", "Binding[binds]()", string(noArguments)},
	} {
		if got := described(article(c[0], c[1])); got != c[2] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[2])
		}
	}
}

func TestSiteOfAnotherProteinIsDropped(t *testing.T) {
	r := article("A phosphorylates B and also C at Ser7.", "Phosphorylation[phosphorylates](Cause:A Theme:B Site:Ser7/S/7 Other:C)")
	r.Events[0].Arguments = r.Events[0].Arguments[:3]
	if got := described(r); got != "Phosphorylation(A, B)" {
		t.Error(got)
	}
}

func TestSignsMultiplyAtAnyDepth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raises, hedged := true, false
		nest := func(inner string, least int) string {
			for range rapid.IntRange(least, 6).Draw(t, "depth") {
				layer := rapid.SampledFrom([]string{"+[raises]", "-[lowers]", "?-[lowers]"}).Draw(t, "layer")
				raises, hedged = raises == (layer[0] == '+'), hedged || layer[0] == '?'
				inner = layer + "(Theme:" + inner + ")"
			}
			return inner
		}
		events := strings.TrimSuffix(nest("Gene_expression[expression](Theme:B)", 1), ")") + " Cause:" + nest("A", 0) + ")"
		want := bySign(signOf(!raises), "IncreaseAmount(A, B)", "DecreaseAmount(A, B)")
		if hedged {
			want = "maybe " + want
		}
		if got := described(article("A raises or lowers B expression.", events)); got != want {
			t.Fatalf("%s: got %s, want %s", events, got, want)
		}
	})
}

func TestEventUnderAMissingParentIsNoFact(t *testing.T) {
	r := article("A binds B.", "Binding[binds](Theme:A Theme:B)")
	r.Events[0].Parents = []string{"gone"}
	if got := described(r); got != string(noFact) {
		t.Error(got)
	}
}

func TestSentencesThatAgreeShareAStatement(t *testing.T) {
	r := article(
		"A binds B.", "Binding[binds](Theme:A Theme:B)",
		"So B may bind A.", "?Binding[bind](Theme:B Theme:A)",
		"A cannot bind B.", "!Binding[bind](Theme:A Theme:B)",
		"A binds B.", "Binding[binds](Theme:A Theme:B)")
	r.Events[1].Confidence = 0.7
	all := Read(r, 0).Statements([]bool{true, true, true, true})
	if len(all) != 2 || len(all[0].Evidence) != 2 || all[0].Belief != 0.7 || all[1].Belief != 0 || all[0].ID == all[1].ID {
		t.Fatalf("got %+v", all)
	}
	if e := all[0].Evidence[1]; !e.Epistemics.Hypothesis || *e.Annotations.Agents.Coords[0] != [2]int{3, 4} || !all[1].Evidence[0].Epistemics.Negated {
		t.Errorf("got %+v", all)
	}
	if one := Read(r, 0).Statements([]bool{false, true, false, false}); len(one) != 1 || len(one[0].Evidence) != 1 || one[0].ID != all[0].ID {
		t.Errorf("got %+v", one)
	}
}

func TestOnlyAnEnzymeIsDirect(t *testing.T) {
	all := Read(article("C blocks phosphorylation of B by A.", "-[blocks](Cause:C Theme:Phosphorylation[phosphorylation](Theme:B Cause:A))"), 0).Statements([]bool{true, true})
	if len(all) != 2 || *all[0].Evidence[0].Epistemics.Direct || !*all[1].Evidence[0].Epistemics.Direct || all[1].Enzyme.Name != "A" {
		t.Errorf("got %+v", all)
	}
}
