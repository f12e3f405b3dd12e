package web

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var chromium = flag.String("chromium", "", "the browser that tests the page; without it those tests are skipped")

const patience = 30 * time.Second

// tab is a browser's tab on a site. Its test fails if the page throws, or breaks the Content-Security-Policy.
type tab struct {
	t   *testing.T
	ctx context.Context
	*site
}

func startBrowser(t *testing.T) context.Context {
	if *chromium == "" {
		t.Skip("run make test-page")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(*chromium), chromedp.NoSandbox,
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	must(t, chromedp.Do(ctx))
	return ctx
}

func openTab(browser context.Context, t *testing.T, config Config) *tab {
	b := &tab{t: t, site: startSite(t, config)}
	var closeTab func()
	b.ctx, closeTab = chromedp.NewContext(browser)
	must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1280, 800)))
	var listening sync.WaitGroup
	messages := chromedp.Console(b.ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Type == "error" && message.Source != "network" {
				t.Errorf("the console has %v", message)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		listening.Wait()
	})
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, actions...))
}

func (b *tab) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.URL + path))
}

func (b *tab) search(q string) {
	b.t.Helper()
	b.visit("/search?q=" + url.QueryEscape(q))
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.wantTrue(fmt.Sprintf("!!document.querySelector(%q)", selector))
	b.run(fmt.Sprintf("document.querySelector(%q).click()", selector))
}

func (b *tab) run(script string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](script))
}

// wantValues waits until a script gives these strings. Unlike chromedp.Poll, it goes on across a navigation.
func (b *tab) wantValues(script string, want ...string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	var last any
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		got, err := chromedp.Run(ctx, chromedp.Evaluate[[]string]("["+script+"].flat().map(String)"))
		if err == nil && slices.Equal(got, want) {
			return
		}
		if ctx.Err() == nil {
			last = []any{got, err}
		}
	}
	b.t.Fatalf("%s\ngives %q\nwant %q", script, last, want)
}

func (b *tab) wantTrue(script string) {
	b.t.Helper()
	b.wantValues(script, "true")
}

func each(selector, property string) string {
	return fmt.Sprintf("Array.from(document.querySelectorAll(%q), (e) => e.%s)", selector, property)
}

// want waits until the elements that a selector finds have these texts.
func (b *tab) want(selector string, texts ...string) {
	b.t.Helper()
	b.wantValues(each(selector, "textContent"), texts...)
}

func (b *tab) wantCount(selector string, count int) {
	b.t.Helper()
	b.wantValues(fmt.Sprintf("document.querySelectorAll(%q).length", selector), fmt.Sprint(count))
}

func (b *tab) paste(text string) {
	b.t.Helper()
	b.wantCount("#pasted", 1)
	b.run(`document.getElementById("pasted").value = decodeURIComponent("` + strings.ReplaceAll(url.QueryEscape(text), "+", "%20") + `")`)
	b.click(".paste .main")
}
