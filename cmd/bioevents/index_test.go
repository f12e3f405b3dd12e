package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/internal/streamtest"
)

func TestIndexKeepsEveryBatchAndServesIt(t *testing.T) {
	t.Parallel()
	c, folder := streamtest.Embedded(t), t.TempDir()
	const articles = 2*indexBatch + 1
	var lines strings.Builder
	for pmid := range articles {
		fmt.Fprintf(&lines, `{"pmid":"%d","title":"Paper %[1]d"}`+"\n", pmid+1)
	}
	file := filepath.Join(folder, "articles.jsonl")
	c.Check(os.WriteFile(file, []byte(lines.String()), 0o600))
	process := streamtest.Start(t, "bioevents", "index", "--index", filepath.Join(folder, "index.db"), "--serve", "--listen", "127.0.0.1:0", file)
	if got := awaitLogged(c, process, `articles_in_index=(\d+)\n`); got != fmt.Sprint(articles) {
		t.Errorf("the index has %s articles of %d", got, articles)
	}
	awaitPage(c, awaitLogged(c, process, `address=http://(\S+)\n`), "/api/v1/articles/1001", "Paper 1001")
	process.Stop()
}

func TestIndexRefusesTheCopyOfATopic(t *testing.T) {
	t.Parallel()
	c, path := streamtest.Embedded(t), filepath.Join(t.TempDir(), "index.db")
	serve := streamtest.Start(t, "bioevents", "serve", "--brokers", c.Brokers[0], "--create-topics", "--index", path,
		"--listen", "off", "--metrics-listen", "off")
	c.Await("serve to take up the topic", func() bool {
		ix, err := indexFlags{path}.openIndex(c.Context)
		if err != nil {
			return false
		}
		status, err := ix.Status(c.Context)
		c.Check(ix.Close())
		return err == nil && status.Topic != ""
	})
	serve.Stop()
	if output, err := program(c.Context, "index", "--index", path, "-").CombinedOutput(); err == nil || !strings.Contains(string(output), "bioevents feed") {
		t.Errorf("got %v and %s", err, output)
	}
}
