package ground

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bioevents/bioevents/internal/fixture"
	"github.com/bioevents/bioevents/schemas"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type annotation struct {
	schemas.Entity
	gold []string // Entrez ids
}

type annotated struct {
	schemas.Article
	mentions []annotation
}

// readPubTator keeps the mentions of genes and families.
func readPubTator(t testing.TB, name string) []*annotated {
	t.Helper()
	var articles []*annotated
	var last *annotated
	for line := range strings.Lines(string(must(os.ReadFile(fixture.Path(t, "formats/pubtator/"+name))))) {
		line = strings.TrimRight(line, "\r\n")
		if pmid, title, ok := strings.Cut(line, "|t|"); ok {
			last = &annotated{Article: schemas.Article{PMID: pmid, Title: title}}
			articles = append(articles, last)
		} else if _, abstract, ok := strings.Cut(line, "|a|"); ok {
			last.Abstract = abstract
		} else if cells := strings.Split(line, "\t"); len(cells) == 6 && (cells[4] == "Gene" || cells[4] == "FamilyName") {
			e := schemas.Entity{Field: schemas.FieldTitle, Type: cells[4]}
			e.Text, e.Start = cells[3], must(strconv.Atoi(cells[1]))
			if title := utf8.RuneCountInString(last.Title); e.Start > title {
				e.Field, e.Start = schemas.FieldAbstract, e.Start-title-1
			}
			e.End = e.Start + utf8.RuneCountInString(e.Text)
			if gold := strings.FieldsFunc(cells[5], func(r rune) bool { return r < '0' || r > '9' }); len(gold) > 0 {
				last.mentions = append(last.mentions, annotation{e, gold})
			}
		}
	}
	return articles
}

// A tally counts the answers for one kind of mention.
type tally struct{ mentions, genes, right, families int }

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }

// score tallies gene mentions with a human id, gene mentions with none, and family mentions.
func score(l *Lexicon, articles []*annotated) (human, other, families tally) {
	isHuman := map[string]bool{}
	for _, gene := range l.symbols {
		isHuman[gene.entrez] = true
	}
	for _, article := range articles {
		context := l.Article(&article.Article)
		for _, mention := range article.mentions {
			gold := slices.DeleteFunc(slices.Clone(mention.gold), func(id string) bool { return !isHuman[id] })
			counts := &human
			if mention.Type == "FamilyName" {
				counts = &families
			} else if len(gold) == 0 {
				counts = &other
			}
			context.Ground(&mention.Entity)
			counts.mentions++
			if mention.IDs["FPLX"] != "" {
				counts.families++
			} else if mention.IDs != nil {
				counts.genes++
			}
			if slices.Equal(slices.Compact(gold), []string{mention.IDs["EGID"]}) {
				counts.right++
			}
		}
	}
	return human, other, families
}

// development is BioRED's test split without the articles that NLM-Gene's also has.
func development(t testing.TB) []*annotated {
	held := map[string]bool{}
	for _, article := range readPubTator(t, "NLMgene_Test.PubTator") {
		held[article.PMID] = true
	}
	return slices.DeleteFunc(readPubTator(t, "BioRED_Test.PubTator"), func(a *annotated) bool { return held[a.PMID] })
}

func TestCorpora(t *testing.T) {
	l := must(Open(fixture.Path(t, "lexicon/hgnc.tsv.gz")))
	check := func(t *testing.T, articles []*annotated) {
		human, other, families := score(l, articles)
		precision, recall := percent(human.right, human.genes), percent(human.right, human.mentions)
		t.Logf("%d articles, lexicon %s", len(articles), l.Version())
		t.Logf("human %+v: precision %.1f, recall %.1f; precision with family answers as errors %.1f",
			human, precision, recall, percent(human.right, human.genes+human.families))
		t.Logf("other species %+v", other)
		t.Logf("families %+v", families)
		if precision < 90 || recall < 65 {
			t.Error("want a precision of at least 90 and a recall of at least 65")
		}
	}
	t.Run("BioRED", func(t *testing.T) { check(t, development(t)) })
	t.Run("NLM-Gene", func(t *testing.T) { check(t, readPubTator(t, "NLMgene_Test.PubTator")) })
}

func BenchmarkLexicon(b *testing.B) {
	path := fixture.Path(b, "lexicon/hgnc.tsv.gz")
	b.Run("Open", func(b *testing.B) {
		for b.Loop() {
			must(Open(path))
		}
	})
	l, articles := must(Open(path)), development(b)
	b.Run("Article", func(b *testing.B) {
		mentions := 0
		for i := 0; b.Loop(); i++ {
			article := articles[i%len(articles)]
			context := l.Article(&article.Article)
			for _, mention := range article.mentions {
				context.Ground(&mention.Entity)
			}
			mentions += len(article.mentions)
		}
		b.ReportMetric(float64(mentions)/float64(b.N), "mentions/op")
	})
}
