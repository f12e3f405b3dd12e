package web

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bioevents/bioevents/schemas"
)

func TestPage(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(*tab){
		"article": readArticle, "search": searchAndGoBack, "mistake": mendMistake, "paste": pasteAbstract,
		"markup": keepMarkupAsText, "phone": fitPhone, "dark": followDarkMode,
	} {
		t.Run(name, func(t *testing.T) { test(openTab(browser, t, fullConfig(t))) })
	}
	t.Run("live", func(t *testing.T) { watchFeed(openTab(browser, t, emptyConfig(t))) })
	t.Run("empty", func(t *testing.T) { seeEmptyStates(openTab(browser, t, emptyConfig(t))) })
}

func readArticle(b *tab) {
	b.visit("/article/101")
	b.want(".abstract", evidence)
	b.want(".abstract .trigger", "block", "phosphorylation", "affect")
	b.want(".abstract .entity", "U0126", "ERK2", "VEGF")
	b.want(".statement > .event > .head .words", "block", "affect")
	b.want(".event.hedged .caption", "Cause", "Negative regulation", "Theme", "Phosphorylation 90%", "Theme")
	b.want(".event.hedged .event .node", "phosphorylation", "ERK2MAPK1")
	b.want(".event.negated .flag", "negated")
	b.wantCount(".bad", 0)
	b.wantValues(each("a.outside", "href"), "https://pubmed.ncbi.nlm.nih.gov/101/", "https://doi.org/10.1/a%23b",
		"https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:6871", "https://www.uniprot.org/uniprotkb/P28482")

	b.do(chromedp.Focus(chromedp.CSS("[type=range]")), chromedp.KeyEvent(strings.Repeat(kb.ArrowRight, 10)))
	b.want(".statement .confidence", "80%")
	b.click(".abstract .negated")
	b.want(".statement:has(:target) .confidence", "30%")
	b.click(".genes a")
	b.wantValues(each("#q", "value"), "gene:MAPK1")

	b.visit("/article/102#event-" + richResult("102", schemas.StatusRetracted).Events[0].ID)
	b.want(".notice strong", "This article has been retracted.")
	b.want(".statement:has(:target) .badge", "Retracted")
	b.visit("/article/103")
	b.want(".empty h2", "This article was deleted")
}

func searchAndGoBack(b *tab) {
	b.visit("/")
	b.wantCount(".hit", defaultLimit)
	// chromedp types a key's character even where the page has taken the key.
	b.do(chromedp.KeyEvent("/" + kb.Backspace + "zebra OR ERK2" + kb.Enter))
	b.want("h1", fmt.Sprint(fillers+2, " articles"))
	b.want(".hit:first-child .excerpt .found", "zebra")
	b.click("#more")
	b.wantCount(".hit", fillers+2)
	b.wantCount("#more[hidden]", 1)

	b.click(`.count[href$="Phosphorylation"]`)
	b.want("h1", "2 articles")
	b.wantValues(each("#q", "value"), "(zebra OR ERK2) type:Phosphorylation")
	// The match is drawn inside the event that blocks it.
	b.want(`[data-pmid="101"] .words`, "block", "phosphorylation")
	b.want(`[data-pmid="101"] .found`, "ERK2", "phosphorylation")
	b.wantValues(`new URL(document.querySelector(".menu a").href).searchParams.get("q")`, "(zebra OR ERK2) type:Phosphorylation")

	b.do(chromedp.KeyEvent("jjk" + kb.Enter))
	b.wantValues("location.pathname", "/article/101")
	b.want(".abstract", evidence)
	b.run("history.go(-2)")
	b.wantValues(each("#q", "value"), "zebra OR ERK2")
	b.wantCount(".hit", fillers+2)
	b.do(chromedp.KeyEvent("?"))
	b.want("dialog[open] h2", "Writing a query")
}

func mendMistake(b *tab) {
	b.search("𝛽 ERK2 ) type:Phosphorylation")
	b.want(".mistake mark", ")")
	b.wantValues("document.activeElement.id, q.value.slice(q.selectionStart, q.selectionEnd)", "q", ")")
	b.do(chromedp.KeyEvent(kb.Backspace + kb.Home + kb.Delete + kb.Enter))
	b.want("h1", "2 articles")
}

func pasteAbstract(b *tab) {
	b.visit("/paste")
	b.paste(evidence)
	b.want(".abstract .trigger", "block", "phosphorylation", "affect")
	b.wantValues(each(".shaded .trigger", `style.getPropertyValue("--shade")`), "0.31", "1.00", "0.37")
	b.wantValues("location.href", b.URL+"/paste")
	b.click("[role=switch]")
	b.wantCount(".shaded", 0)
	b.click(".abstract .trigger")
	b.want(".statement:has(:target) .confidence", "80%")

	b.paste(strings.Repeat("a", maxPasted+1))
	b.wantTrue(`document.querySelector(".notice.bad")?.textContent.includes("over 20000 characters")`)
	b.run("history.back()")
	b.want(".abstract", evidence)
	b.click(`a[href^="#text="]`)
	b.wantTrue(`location.hash.startsWith("#text=")`)
	link, err := chromedp.Run(b.ctx, chromedp.Location())
	must(b.t, err)
	b.visit("/alerts")
	b.do(chromedp.Navigate(link))
	b.want(".abstract", evidence)
}

func keepMarkupAsText(b *tab) {
	nothingRan := func() {
		b.t.Helper()
		b.wantCount(`main img, main script, [onerror], a:not([href^="/"], [href^="#"], [href^="https://"])`, 0)
		b.wantTrue(`document.title.endsWith(" · bioevents")`)
	}
	b.visit("/article/" + url.PathEscape(markup))
	b.want("h1, .authors, .section, .genes li > a, .part:not(.head) > .caption", markup, markup, markup, markup, markup)
	b.want(".abstract", markup+" binds")
	nothingRan()
	b.search("onerror")
	b.want("h3, .count > :first-child", markup, markup, markup)
	nothingRan()
	b.click("h3 a")
	b.want("h1", markup)
	b.search(markup + ")")
	b.want(".mistake .query", markup+")")
	nothingRan()
	b.visit("/paste")
	b.paste(markup)
	b.want(".abstract", markup)
	nothingRan()
	b.visit("/alerts")
	b.want(".standing .query", markup)
	b.wantValues(each("[type='application/atom+xml']", "href"), b.URL+"/feeds/erk.atom", b.URL+"/feeds/erk.atom")
	nothingRan()
}

func fitPhone(b *tab) {
	b.do(chromedp.EmulateViewport(320, 700))
	for path, last := range map[string]string{
		"/": ".count", "/search?q=ERK2": ".count", "/search?q=(": ".mistake", "/article/102": ".event", "/alerts": ".standing",
		"/article/" + url.PathEscape(markup): ".event", "/paste#text=" + url.QueryEscape(evidence): ".event",
	} {
		b.visit(path)
		b.wantTrue(fmt.Sprintf("!!document.querySelector(%q) && document.documentElement.scrollWidth <= innerWidth", last))
	}
}

func followDarkMode(b *tab) {
	b.visit("/alerts")
	for scheme, colour := range map[string]string{"dark": "rgb(17, 21, 23)", "light": "rgb(246, 247, 246)"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		must(b.t, err)
		b.wantValues("getComputedStyle(document.body).backgroundColor", colour)
	}
}

func watchFeed(b *tab) {
	put := func(r schemas.Result) { must(b.t, b.server.Index.Put(b.t.Context(), r)) }
	b.visit("/")
	b.want(".empty h2", "No articles yet")
	put(richResult("101", schemas.StatusCurrent))
	b.want(".hit .words", "block", "phosphorylation", "affect")
	b.want(".count.gene > :first-child", "MAPK1", "VEGF")

	// Nothing moves while an article has the focus.
	b.do(chromedp.KeyEvent("j"))
	put(richResult("101", schemas.StatusRetracted))
	b.wantCount(".waiting:not([hidden])", 1)
	b.wantCount(".hit .bad", 0)
	b.click(".waiting")
	b.want(".hit .citation .bad", "retracted")

	b.Close()
	b.want(".live", "Reconnecting")
	b.wantCount(".hit", 1)
}

func seeEmptyStates(b *tab) {
	for path, heading := range map[string]string{
		"/search?q=ERK2": "No article matches", "/article/1": "No such article", "/paste": "No detector here", "/alerts": "No standing queries",
	} {
		b.visit(path)
		b.want(".empty h2", heading)
	}
	must(b.t, b.server.Index.Close())
	b.search("ERK2")
	b.want(".empty h2", "Something went wrong")
}
