package main

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/bioevents/bioevents/internal/streamtest"
	"github.com/bioevents/bioevents/schemas"
)

// awaitLogged returns what a pattern's group matches in a process's output, once it does.
func awaitLogged(c *streamtest.Cluster, process *streamtest.Process, pattern string) string {
	var found []string
	c.Await(pattern, func() bool {
		found = regexp.MustCompile(pattern).FindStringSubmatch(process.Log.String())
		return found != nil || !process.Running()
	})
	if found == nil {
		c.Check(errors.New(process.Tail()))
	}
	return found[1]
}

func awaitPage(c *streamtest.Cluster, address, path, text string) (page string) {
	c.Await(text+" at "+path, func() bool {
		status, body := getPage(c, address, path)
		page = body
		return status == http.StatusOK && strings.Contains(page, text)
	})
	return page
}

func TestServeAlertsAndKeepsOtherWritersOut(t *testing.T) {
	t.Parallel()
	c, folder := streamtest.Open(t), t.TempDir()
	events, alerts, file := streamtest.Name(), streamtest.Name(), filepath.Join(folder, "alerts.yaml")
	c.Check(os.WriteFile(file, sampleAlerts, 0o600))
	args := func(more ...string) []string {
		return append([]string{"bioevents", "serve", "--brokers", strings.Join(c.Brokers, ","), "--topic", events, "--alerts-topic", alerts,
			"--index", filepath.Join(folder, "index.db"), "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"}, more...)
	}
	refused := func(want string, more ...string) {
		t.Helper()
		output, err := streamtest.Command(t, args(more...)...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), want) || strings.Count(string(output), "\n") != 1 {
			t.Errorf("%q gave %v and %s", more, err, output)
		}
	}
	refused("pass --create-topics")
	refused("change --alerts-topic", "--alerts", file, "--alerts-topic", events)
	refused("no such file", "--alerts", file+".missing")
	if left, _ := os.ReadDir(folder); len(left) != 1 {
		t.Errorf("a start that failed left %v", left)
	}

	serve := streamtest.Start(t, args("--alerts", file, "--create-topics", "--partitions", "2")...)
	page, metrics := awaitLogged(c, serve, `address=http://(\S+)`), awaitLogged(c, serve, metricsAddress.String())
	refused("stop the other serve", "--alerts", file)
	var records []*kgo.Record
	for line := range strings.Lines(detectSamples(t)) {
		records = append(records, kgo.KeyStringRecord("one partition", line))
	}
	c.Peer().Write(events, records...)
	awaitPage(c, page, "/feeds/erk2.atom", "/article/sample-1")
	awaitPage(c, metrics, "/metrics", `bioevents_alert_deliveries_total{destination="topic"} 2`)
	figures := awaitPage(c, metrics, "/metrics", "bioevents_index_articles 3")
	if problems, err := promlint.New(strings.NewReader(figures)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("the linter gave %v and %v", problems, err)
	}
	awaitPage(c, metrics, "/readyz", "ok")
	awaitPage(c, metrics, "/healthz", "ok")
	serve.Stop()

	c.Client = c.NewClient("none") // Its metadata has the new topics.
	if alert, err := schemas.DecodeAlert(c.ReadAll(alerts)[0].Value); err != nil || alert.PMID != "sample-1" || len(alert.Events) == 0 {
		t.Errorf("the first alert is %+v (%v)", alert, err)
	}
	refused("the index has standing queries (2)")
}

func TestFirstArticleAlertsUnderAnyNameOfItsGene(t *testing.T) {
	t.Parallel()
	c, folder := streamtest.Open(t), t.TempDir()
	events, file, flags := c.Topic(1).Name, filepath.Join(folder, "alerts.yaml"), indexFlags{Index: filepath.Join(folder, "index.db")}
	c.Check(os.WriteFile(file, []byte("queries: {symbol: 'gene:MAPK1', alias: 'gene:PRKM1'}"), 0o600))
	const genes = "../../detector/ground/testdata/genes.tsv"
	serve := streamtest.Start(t, "bioevents", "serve", "--brokers", strings.Join(c.Brokers, ","), "--topic", events, "--alerts", file,
		"--alerts-topic", "off", "--index", flags.Index, "--listen", "127.0.0.1:0", "--genes", genes)
	page := awaitLogged(c, serve, `address=http://(\S+)`)
	article := blockedPhosphorylation().Summary // It says ERK2.
	article.Status, article.Events, article.Scheme, article.Model = schemas.StatusCurrent, nil, "mlee", "m"
	c.Peer().Write(events, kgo.KeySliceRecord([]byte(article.PMID), article.AppendJSON(nil)))
	awaitPage(c, page, "/feeds/symbol.atom", "/article/7")
	awaitPage(c, page, "/feeds/alias.atom", "/article/7")
	if out, _, err := runSearch(t, flags, "--genes", genes, "gene:PRKM1"); err != nil || !strings.Contains(out, "[ERK2]") {
		t.Errorf("search gave %q and %v", out, err)
	}
	if _, _, err := runSearch(t, flags, "--genes", genes+".missing", "gene:ERK2"); err != nil {
		t.Errorf("the lexicon was read for a name that the index has: %v", err)
	}
	serve.Stop()
}

func TestDemoGoesOnServing(t *testing.T) {
	t.Parallel()
	c := streamtest.Embedded(t)
	demo := streamtest.Start(t, "bioevents", "demo", "--serve", "--listen", "127.0.0.1:0")
	page, file := awaitLogged(c, demo, `The page: +http://(\S+)`), awaitLogged(c, demo, `Queries to edit: (.+)\n`)
	awaitPage(c, page, "/feeds/erk2.atom", "/article/sample-1")

	c.Check(os.WriteFile(file, []byte("queries: {mine: 'theme:Akt'}"), 0o600))
	awaitPage(c, page, "/feeds/mine.atom", "theme:Akt")
	feed := program(c.Context, "feed", "--brokers", awaitLogged(c, demo, `--brokers (\S+) FILE`), "-")
	feed.Stdin = strings.NewReader(`{"pmid":"later","abstract":"Insulin induced Akt phosphorylation."}`)
	c.Check(feed.Run())
	awaitPage(c, page, "/feeds/mine.atom", "/article/later")

	demo.Stop()
	if _, err := os.Stat(filepath.Dir(file)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the demo's folder is still there (%v)", err)
	}
}
