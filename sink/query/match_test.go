package query_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query"
	"github.com/bioevents/bioevents/sink/query/querytest"
)

func parse(t testing.TB, text string) *query.Query {
	t.Helper()
	q, err := query.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return q
}

func TestSpellings(t *testing.T) {
	for _, c := range []struct{ queries, found, missed string }{
		{`IL-6|il‑6|IL–6`, `IL-6|IL6|IL 6|IL-6-induced|(il-6)|IL<sub>6</sub>`, `IL-60|IL-16|IL-6R|IL and 6`},
		{`IL6`, `IL-6|Il6|anti-IL-6`, `IL-60|IL6R`},
		{`NF-κB|NF-kappaB|NFkappaB|nf-kb|NFKB|"NF kappa B"`, `NF-κB|NFκB|NF-kappa B|NF-kB|nfkb|NF-KAPPAB|NF-ĸB`, `NF-κ|NFKB1|kappa B`},
		{`NF-κB|"NF kB"`, `NF kB|NF-κB`, `NF, 2 kb`},
		{`Ca2+|Ca(2+)|Ca²⁺`, `Ca2+|Ca(2+)|Ca(2+)-dependent|[Ca(2+)]i|Ca<sup>2+</sup>`, `Ca(25)|2 Ca`},
		{`H2O2|H(2)O(2)`, `H2O2|H(2)O(2)|H₂O₂`, `H(2)O|O(2) and H(2)`},
		{`p27(Kip1)|NOT(absent)p27(Kip1)`, `p27(Kip1)|p27 (Kip1)`, `Kip1 and p27`},
		{`TNF-α|TNFalpha|tnfα`, `TNF-α|TNFα|TNF alpha|TNF-Alpha|TNF-𝛼`, `TNF-β|TNF`},
		{`TNF`, `TNFα|TNFalpha|TNF-α`, `TNFR1`},
		{`IκBα|IkBalpha`, `IkappaBalpha|IκB-α|I-kappa B alpha`, `IκBβ`},
		{`beta|β`, `β-catenin|ß-catenin|TGFbeta1`, `Tibetan|betaine`},
		{`ERα`, `ER-alpha`, `era`},
		{`up-regulation|upregulation`, `Up-regulation|UPREGULATION`, `regulation up`},
		{`naive|naïve`, "Naïve|nai\u0308ve|na\u00adive", `native`},
		{`"cell death"|“cell death”`, "cell death|Cell-death|cell\u00a0death|<i>cell</i> death", `death of a cell|cell and death|cells death`},
		{`"IL6 levels"`, `IL-6 levels`, `IL-6 mRNA levels`},
		{`phosphorylat*`, `phosphorylated|hyper-phosphorylation`, `dephosphorylation|phosphoryl`},
		{`"cell prolif*"|"cell prolif"*`, `cell proliferation`, `cells proliferate`},
		{`12`, `12|1,12`, `1-2|120`},
		{`C18:1|HLA-B*57:01`, `C18:1 and HLA-B*57:01`, `C18 and HLA-B`},
		{`Cancer: a review|cancer and review`, `A review of cancer`, `A review`},
	} {
		for text := range strings.SplitSeq(c.queries, "|") {
			for want, abstracts := range map[bool]string{true: c.found, false: c.missed} {
				for abstract := range strings.SplitSeq(abstracts, "|") {
					d := query.NewDocument(&schemas.Result{Summary: schemas.Summary{Abstract: abstract}})
					if got := parse(t, text).Matches(d); got != want {
						t.Errorf("%s in %q: got %v", text, abstract, got)
					}
				}
			}
		}
	}
}

const abstract = "U0126 blocks ERK2 phosphorylation at Thr185. TNF-α does not bind IL-6 receptor. " +
	"Hypoxia may degrade p53 in tumor cells. Mice were 𝛽-treated. No more."

func sample() *schemas.Result {
	r := &schemas.Result{Summary: schemas.Summary{
		PMID: "demo-1", Status: schemas.StatusCurrent, Title: "MEK inhibition", Abstract: abstract,
		Metadata: schemas.Metadata{Journal: "J. Biol. Chem.", Published: "2020-03", Added: "2020-02-29T10:00:00Z",
			PublicationTypes: []string{"Journal Article", "Review"}, MeSH: []string{"Neoplasms/genetics"}},
	}}
	span := func(text string) schemas.Span {
		before, _, _ := strings.Cut(abstract, text)
		start := utf8.RuneCountInString(before)
		return schemas.Span{Text: text, Start: start, End: start + utf8.RuneCountInString(text)}
	}
	entity := func(role, kind, text, name string) schemas.Argument {
		e := schemas.Entity{Field: schemas.FieldAbstract, Type: kind, Span: span(text), Name: name}
		if role == "Site" {
			e.Residue, e.Position = "T", 185
		}
		r.Summary.Entities = append(r.Summary.Entities, e)
		return schemas.Argument{Role: role, Entity: &e}
	}
	event := func(id, kind, trigger string, sentence int, confidence float64, arguments ...schemas.Argument) *schemas.Event {
		r.Events = append(r.Events, schemas.Event{
			Structure: schemas.Structure{ID: id, Type: kind, Trigger: span(trigger), Arguments: arguments}, Confidence: confidence,
			Sentence: schemas.Sentence{Field: schemas.FieldAbstract, Span: span(strings.Split(abstract, ". ")[sentence] + ".")},
		})
		return &r.Events[len(r.Events)-1]
	}
	const gene = "Gene_or_gene_product"
	inner := event("P", "Phosphorylation", "phosphorylation", 0, 0.9, entity("Theme", gene, "ERK2", "MAPK1"), entity("Site", "Entity", "Thr185", ""))
	inner.Parents = []string{"N"}
	event("N", "Negative_regulation", "blocks", 0, 0.8, entity("Cause", "Drug_or_compound", "U0126", ""),
		schemas.Argument{Role: "Theme", Event: new(inner.Structure)})
	event("B", "Binding", "bind", 1, 0.95, entity("Theme", gene, "TNF-α", ""), entity("Theme2", gene, "IL-6 receptor", "IL6R")).Negated = true
	event("C", "Catabolism", "degrade", 2, 0.4, entity("Theme", gene, "p53", "TP53"), entity("Cause", "Cell", "tumor cells", "")).Speculated = true
	return r
}

func TestConditions(t *testing.T) {
	const no = "no match"
	for text, want := range map[string]string{ // the events that match
		``: "", `ERK2 GENIA:Negative_regulation`: "N", `ERK2 genia:Positive_regulation`: no, `type:"negative regulation"`: "N",
		`mek OR absent`: "", `mek NOT hypoxia`: no, `NOT absent`: "", `absent mek OR hypoxia`: "", `absent (mek OR hypoxia)`: no,
		`"inhibition U0126"`: no, `GENIA:Protein_catabolism`: "C", `type:Regulation`: no, `type: Catabolism`: "C",

		`gene:MAPK1`: "", `gene:erk-2`: "", `gene:TNFalpha`: "", `gene:IL-6`: no, `gene:U0126`: no, `event(gene:MAPK1)`: "PN",
		`theme:MAPK1`: "PN", `theme:Thr185`: no, `site:T185`: "P", `cause:cells`: "C", `cause:tumor`: no, `theme:(p53 OR absent)`: "C",
		`site:Thr-185`: "P", `site:"threonine 185"`: "P", `site:pThr185`: "P", `site:pT185`: "P", `site:Thr`: "P", `site:Tyr185`: no, `site:Thr18`: no,
		`theme:phosphorylation`: "N", `event(cause:U0126 theme:"ERK2 phosphorylation")`: "N", `cause:phosphorylation`: no, `gene:phosphorylation`: no,
		`theme:ERK2 nested:false`: "N", `type:Phosphorylation nested:false`: no,

		`type:Catabolism cause:U0126`: "NC", `event(type:Catabolism cause:U0126)`: no, `event(cause:U0126 theme:ERK2)`: "N",
		`event(cause:U0126 theme:event(type:Phosphorylation theme:ERK2))`: "N", `theme:event(type:Binding)`: no,
		`event(theme:ERK2 NOT type:Phosphorylation)`: "N", `event(theme:p53 hypoxia)`: "C", `event(theme:ERK2 hypoxia)`: no,

		`type:Binding`: no, `theme:IL6R`: no, `event(type:Binding)`: no, `NOT type:Binding`: "", `type:Binding negated:true`: "B",
		`theme:IL6R negated:any`: "B", `event(type:Binding negated:true)`: "B", `type:Catabolism negated:true`: no,
		`negated:true`: "B", `mek NOT negated:true`: no, `(type:Binding OR type:Catabolism) negated:any`: "BC",
		`type:Binding OR (type:Catabolism negated:any)`: "C",

		`speculated:true`: "C", `speculated:false`: "PN", `NOT speculated:true`: no, `negated:any`: "PNBC",
		`type:Catabolism speculated:false`: no, `type:Phosphorylation NOT speculated:true`: "P",
		`confidence:0.8`: "PN", `confidence:>=0.91`: no, `theme:p53 confidence:0.5`: no, `event(theme:ERK2) confidence:0.85`: "P",
		`speculated:true confidence:0.5`: no, `NOT type:Catabolism confidence:0.5`: "",

		`published:2020`: "", `published:2020-03-01`: "", `published:2020-03-02..`: no, `published:..2020-02`: no,
		`published:1990..2020/03`: "", `added:2020-02-29`: "", `added:>2020-02`: no, `added:<2020-03`: "", `added:>=2020`: "",
		`journal:"j biol chem"`: "", `journal:Chem`: no, `pubtype:review`: "", `mesh:neoplasms`: "", `pmid:demo-1`: "",
		`pmid:DEMO1`: no, `retracted:false`: "", `retracted:true`: no,
	} {
		q, d, got := parse(t, text), query.NewDocument(sample()), no
		if q.Matches(d) {
			got = strings.Join(q.Explain(d).Events, "")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
		if want != no && want != "" && !q.AsksEvents() {
			t.Errorf("%s asks for no event", text)
		}
	}
}

func TestOnlyArticlesThatStandMatch(t *testing.T) {
	for status, want := range map[schemas.Status]bool{schemas.StatusRetracted: true, schemas.StatusDeleted: false} {
		r := sample()
		r.Summary.Status = status
		if got := parse(t, "NOT absent").Matches(query.NewDocument(r)); got != want {
			t.Errorf("%s: got %v", status, got)
		}
	}
	if parse(t, "").Matches(nil) {
		t.Error("no article matches")
	}
}

func TestPassagesMarkOnlyWhatMadeTheMatch(t *testing.T) {
	for text, want := range map[string]string{
		`event(cause:U0126 theme:MAPK1)`:           "[U0126] [blocks] [ERK2] phosphorylation at Thr185. N",
		`mek beta-treated NOT (mice absent)`:       "[MEK] inhibition |Mice were [𝛽-treated]. ",
		`(hypoxia absent) OR TNF gene:"TNF alpha"`: "[TNF-α] does not bind IL-6 receptor. ",
		`theme:phosphorylation`:                    "U0126 [blocks] [ERK2 phosphorylation] at Thr185. N",
		`"treated no"`:                             "Mice were 𝛽-[treated. No] more. ",
	} {
		r := sample()
		evidence := parse(t, text).Explain(query.NewDocument(r))
		var got []string
		for _, p := range evidence.Passages(r) {
			letters := []rune(p.Text)
			for _, mark := range slices.Backward(p.Marks) {
				letters = slices.Insert(slices.Insert(letters, mark.End-p.Start, ']'), mark.Start-p.Start, '[')
			}
			got = append(got, string(letters)+" "+strings.Join(p.Events, ""))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func passes(f *query.Filter, keys []string) bool {
	part := func(part *query.Filter) bool { return passes(part, keys) }
	switch f.Op {
	case query.FilterKey:
		return slices.Contains(keys, f.Key)
	case query.FilterPrefix:
		return slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, f.Key) })
	case query.FilterAny:
		return slices.ContainsFunc(f.Parts, part)
	case query.FilterAll:
		return !slices.ContainsFunc(f.Parts, func(f *query.Filter) bool { return !part(f) })
	default:
		return part(f.Parts[0]) && !part(f.Parts[1])
	}
}

// A Document that has served many queries takes short cuts that a new one does not.
func TestShortCutsAgreeWithMatches(t *testing.T) {
	source, matches := querytest.New(1), 0
	for i := range 80 {
		r := source.Result(fmt.Sprint(i))
		used := query.NewDocument(&r)
		keys, pairs := used.Keys(), used.Pairs()
		for range 200 {
			q := parse(t, source.Query())
			want := q.Matches(query.NewDocument(&r))
			filter, exact := q.Filter()
			if passed := passes(filter, keys); q.Matches(used) != want || want && !q.MayMatch(pairs) || passed != want && (want || exact) {
				t.Fatalf("%s on %+v: matches %v, again %v, filter %v (exact %v), pairs %v", q, r, want, q.Matches(used), passed, exact, q.MayMatch(pairs))
			}
			if want {
				matches++
				checkEvidence(t, q, used)
			}
		}
	}
	if matches < 2_500 {
		t.Errorf("only %d matches were tried", matches)
	}
}

func checkEvidence(t *testing.T, q *query.Query, d *query.Document) {
	t.Helper()
	evidence := q.Explain(d)
	marks, events := []query.Highlight{}, 0
	for _, p := range evidence.Passages(d.Result) {
		at := p.Start
		for _, mark := range p.Marks {
			if mark.Start < at || mark.End > p.End || utf8.RuneCountInString(p.Text) != p.End-p.Start {
				t.Fatalf("%s: %+v", q, p)
			}
			at = mark.End
		}
		marks, events = append(marks, p.Marks...), events+len(p.Events)
	}
	if !slices.Equal(marks, evidence.Spans) || events != len(evidence.Events) {
		t.Fatalf("%s: the passages have %v and %d events of %+v", q, marks, events, evidence)
	}
}

func Example() {
	q, err := query.Parse(`event(cause:U0126 theme:MAPK1) published:2020..`)
	if err != nil {
		panic(err)
	}
	article := query.NewDocument(sample())
	fmt.Println(q.Matches(article), q.Explain(article).Events)
	// Output: true [N]
}
