package detector_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/detector/ground"
	"github.com/bioevents/bioevents/schemas"
)

func describe(e *schemas.Structure) string {
	var arguments []string
	for _, a := range e.Arguments {
		switch {
		case a.Event != nil:
			arguments = append(arguments, a.Role+"="+describe(a.Event))
		case a.Entity.Residue != "":
			arguments = append(arguments, fmt.Sprint(a.Role, "=", a.Entity.Residue, a.Entity.Position))
		default:
			arguments = append(arguments, a.Role+"="+a.Entity.Text)
		}
	}
	slices.Sort(arguments)
	marks := map[[2]bool]string{{true, false}: "not ", {false, true}: "maybe ", {true, true}: "maybe not "}
	return marks[[2]bool{e.Negated, e.Speculated}] + e.Type + "(" + strings.Join(arguments, " ") + ")"
}

// statements returns the events that no other governs.
func statements(t *testing.T, config detector.Config, text string) string {
	t.Helper()
	var all []string
	for _, e := range detect(t, config, abstract(text))[0].Events {
		if len(e.Parents) == 0 {
			all = append(all, describe(&e.Structure))
		}
	}
	slices.Sort(all)
	return strings.Join(all, "; ")
}

func TestPlainSentences(t *testing.T) {
	for text, want := range map[string]string{
		"MEK1 phosphorylates ERK2.":                                       "Phosphorylation(Cause=MEK1 Theme=ERK2)",
		"ERK2 is phosphorylated by MEK1.":                                 "Phosphorylation(Cause=MEK1 Theme=ERK2)",
		"AKT1 phosphorylates FOXO3 at Thr32.":                             "Phosphorylation(Cause=AKT1 Site=T32 Theme=FOXO3)",
		"PP2A dephosphorylates AKT at Ser473.":                            "Dephosphorylation(Cause=PP2A Site=S473 Theme=AKT)",
		"USP7 deubiquitinates PTEN.":                                      "Deubiquitination(Cause=USP7 Theme=PTEN)",
		"HIF-1α is hydroxylated by PHD2.":                                 "Hydroxylation(Cause=PHD2 Theme=HIF-1α)",
		"EZH2 methylates histone H3 at lysine 27.":                        "Methylation(Cause=EZH2 Site=K27 Theme=histone H3)",
		"These results suggest that SIRT1 may deacetylate p53.":           "maybe Deacetylation(Cause=SIRT1 Theme=p53)",
		"GRB2 binds SOS1 and GAB1.":                                       "Binding(Theme=GAB1 Theme=GRB2); Binding(Theme=GRB2 Theme=SOS1)",
		"p53 does not bind MDM4.":                                         "not Binding(Theme=MDM4 Theme=p53)",
		"The expression of VEGF is suppressed by p53.":                    "Negative_regulation(Cause=p53 Theme=Gene_expression(Theme=VEGF))",
		"IL-4 did not induce STAT1 phosphorylation.":                      "not Positive_regulation(Cause=IL-4 Theme=Phosphorylation(Theme=STAT1))",
		"TGF-beta failed to inhibit the expression of MYC.":               "not Negative_regulation(Cause=TGF-beta Theme=Gene_expression(Theme=MYC))",
		"We asked whether BRCA1 regulates RAD51 expression.":              "maybe Regulation(Cause=BRCA1 Theme=Gene_expression(Theme=RAD51))",
		"Phosphorylation of STAT3 on tyrosine 705 was increased by IL-6.": "Positive_regulation(Cause=IL-6 Theme=Phosphorylation(Site=Y705 Theme=STAT3))",
		"Rapamycin inhibits the phosphorylation of S6K1 and 4E-BP1.": "Negative_regulation(Cause=Rapamycin Theme=Phosphorylation(Theme=4E-BP1)); " +
			"Negative_regulation(Cause=Rapamycin Theme=Phosphorylation(Theme=S6K1))",
		"STAT3 siRNA reduced BCL2 expression.":            "Negative_regulation(Theme=Gene_expression(Theme=BCL2))",
		"KDM1A demethylates p53.":                         "Demethylation(Cause=KDM1A Theme=p53)",
		"We found demethylation of the MLH1 promoter.":    "DNA_demethylation(Site=promoter Theme=MLH1)",
		"SET7 methylates p53 after DNA damage.":           "Breakdown(Theme=DNA); Methylation(Cause=SET7 Theme=p53)",
		"Z-VAD inhibited apoptosis.":                      "Negative_regulation(Cause=Z-VAD Theme=Death())",
		"Loss of PTEN activates AKT.":                     "Positive_regulation(Cause=Negative_regulation(Theme=PTEN) Theme=AKT)",
		"Inhibition of MEK reduces ERK2 phosphorylation.": "Negative_regulation(Cause=Negative_regulation(Theme=MEK) Theme=Phosphorylation(Theme=ERK2))",
		"Zorbamine inhibits the expression of QXR7B.":     "Negative_regulation(Cause=Zorbamine Theme=Gene_expression(Theme=QXR7B))",
		"The patients were interviewed in 1998.":          "",
	} {
		if got := statements(t, detector.Config{}, text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

// MLEE's guidelines call a knockdown a planned process, and GENIA's a negative regulation. Neither names the gene as the Cause.
func TestAKnockdownIsTheCause(t *testing.T) {
	for _, scheme := range []string{"mlee", "genia"} {
		got := statements(t, detector.Config{Scheme: scheme}, "Knockdown of STAT3 reduces BCL2 expression.")
		cause, theme, _ := strings.Cut(strings.TrimPrefix(got, "Negative_regulation(Cause="), "=STAT3) ")
		if !slices.Contains([]string{"Planned_process(Instrument", "Planned_process(Theme", "Negative_regulation(Theme"}, cause) || theme != "Theme=Gene_expression(Theme=BCL2))" {
			t.Errorf("%s: got %s", scheme, got)
		}
	}
}

func TestTypographyChangesNothingThatIsFound(t *testing.T) {
	found := func(text string) (all []string) {
		for _, e := range detect(t, detector.Config{}, abstract(text))[0].Events {
			all = append(all, fmt.Sprint(e.Type, e.Trigger.Text, len(e.Arguments), e.Confidence))
		}
		return all
	}
	want := found("TNF-alpha inhibits the expression of TP53.")
	for _, text := range []string{
		"TNF-α inhibits the expression of TP53.", "TNF\u2011α\u00a0inhibits the\u2009expression of <i>TP53</i>.",
		"RESULTS: TNF-alpha inhibits the expression of TP53.",
	} {
		if got := found(text); len(want) != 2 || !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", text, got, want)
		}
	}
}

func TestGenesAreGroundedWhereverTheyAppear(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hgnc.tsv")
	table := "hgnc_id\tsymbol\tname\tstatus\talias_symbol\tprev_symbol\tentrez_id\tuniprot_ids\tlocus_group\talias_name\tprev_name\n" +
		"HGNC:6871\tMAPK1\tmitogen-activated protein kinase 1\tApproved\tERK2\t\t5594\tP28482\tprotein-coding gene\t\t\n"
	if err := os.WriteFile(path, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	lexicon, err := ground.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	r := detect(t, detector.Config{Lexicon: lexicon}, abstract("U0126 blocks Erk-2 phosphorylation."))[0]
	const grounded = `"text":"Erk-2","start":13,"end":18,"name":"MAPK1","ids":{"EGID":"5594","HGNC":"6871","UP":"P28482"}`
	if lines := string(encode([]schemas.Result{r})); strings.Count(lines, grounded) != 3 || strings.Count(lines, `"name"`) != 3 || r.Summary.Lexicon != lexicon.Version() {
		t.Errorf("want ERK2 grounded in both events and the article, with the lexicon's version:\n%s", lines)
	}
}
