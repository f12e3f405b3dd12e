package alert

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

// The secrets of the tests. Their base64 spells the word that no message may hold.
const (
	hushed      = "HUSHED"
	testSecret  = "whsec_HUSHEDaaaaaaaaaaaaaaaaaaaaaaaaaa"
	otherSecret = "whsec_HUSHEDbbbbbbbbbbbbbbbbbbbbbbbbbb"
)

func write(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// writeAlerts returns the path of a new alerts file, which has the file "secret" beside it.
func writeAlerts(t testing.TB, text string) string {
	folder := t.TempDir()
	write(t, filepath.Join(folder, "secret"), "\ufeff"+testSecret+"\r\n")
	return write(t, filepath.Join(folder, "alerts.yaml"), text)
}

func outline(file *File) (lines []string) {
	for _, q := range file.queries {
		lines = append(lines, fmt.Sprintf("%s: %s, %d days, %v", q.name, q.text, q.maxAgeDays, q.webhooks))
	}
	return lines
}

func TestFileIsReadHoweverItWasSaved(t *testing.T) {
	t.Setenv("CHAT_URL", "https://example.org/chat")
	t.Setenv("CHAT_SECRET", otherSecret)
	const text = `---
format: 1
max_age_days: 7
webhooks:
  lab: {url: "http://example.org/lab", secret_file: secret}
  chat:
    url_env: CHAT_URL
    secret_env: CHAT_SECRET
queries:
  short: NF-κB type:Binding  # a comment
  007: 007
  full: &full
    query: >
      "cell death"
      OR apoptosis
    webhooks: [lab, chat, lab]
    max_age_days: 90
  merged:
    <<: *full
    webhooks: chat
`
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, saved := range map[string]string{
		"plain": text, "Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": string(wide), "pasted": strings.ReplaceAll(text, " ", "\u00a0"),
	} {
		file, err := ReadFile(writeAlerts(t, saved))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		queries := []string{
			"short: NF-κB type:Binding, 7 days, []", "007: 007, 7 days, []",
			`full: "cell death" OR apoptosis, 90 days, [lab chat]`, `merged: "cell death" OR apoptosis, 90 days, [chat]`,
		}
		webhooks := map[string]endpoint{"lab": {"http://example.org/lab", testSecret}, "chat": {"https://example.org/chat", otherSecret}}
		if got := outline(file); !reflect.DeepEqual(got, queries) || !reflect.DeepEqual(file.webhooks, webhooks) {
			t.Errorf("%s: got %q and %v", name, got, file.webhooks)
		}
	}
}

func TestQuotesThatCanMeanOneThingAreTaken(t *testing.T) {
	for given, want := range map[string]string{
		`"IL-6"`: "IL-6", `"ERK2 type:Binding"`: "ERK2 type:Binding", `"hypoxia AND VEGF"`: "hypoxia AND VEGF", `'cell death'`: "cell death",
		`"\"cell death\""`: `"cell death"`, `'"cell death"'`: `"cell death"`, `“cell death”`: `“cell death”`,
	} {
		if file, err := ReadFile(writeAlerts(t, "queries:\n  a: "+given)); err != nil || file.queries[0].text != want {
			t.Errorf("%s gave %v and %v", given, file, err)
		}
	}
}

func TestMistakeIsNamedAndNoSecretIs(t *testing.T) {
	hook := func(settings string) string { return "queries: {}\nwebhooks:\n  lab: {" + settings + "}" }
	const url = "url: 'https://example.org/HUSHED', "
	var many strings.Builder
	for i := range maxQueries + 1 {
		fmt.Fprintf(&many, "  q%d: a\n", i)
	}
	for text, want := range map[string]string{
		"":                                       `it has no queries; if that is meant, write "queries: {}"`,
		"# a comment\nqueries:\n":                "it has no queries",
		"querys:\n  a: b":                        `line 2: the file has no setting "querys", only queries,`,
		"format: 2\nqueries: {}":                 `line 1: its format is "2", and this program reads format 1`,
		"queries:\n\ta: b":                       "line 2: found character that cannot start any token (indent with spaces",
		"queries:\n  a: \"cell death\" OR p53":   "put 'single quotes' around a query",
		"queries:\n  a: \"cell death\"":          `line 2: query "a": YAML takes the double quotes off; write '"cell death"' for the phrase, or 'cell death' for`,
		`queries: {a: {query: "head and neck"}}`: `'"head and neck"'`,
		`queries: {a: "Crohn's poly(A) tail"}`:   `'"Crohn''s poly(A) tail"'`,
		"queries:\n  a: [b]":                     `line 2: query "a" must be text`,
		"queries:\n  a: !b c":                    `line 2: query "a" must be text`,
		"queries:\n  - name: a":                  `line 2: queries must be lines of the form "name: value"`,
		"queries:\n  a: b\n  a: c":               `line 3: mapping key "a" already defined at line 2`,
		"queries:\n  a: b\n---\nqueries: {}":     "line 3: a second YAML document",
		"queries:\n  a/b: c":                     `line 2: the name "a/b" must be`,
		"queries:\n  a:\n  b: c":                 `line 2: query "a" has no text`,
		"queries:\n  a: b\n  c: (ERK2":           `line 3: query "c": `,
		"queries:\n  a: {query: b, webhook: c}":  `line 2: query "a" has no setting "webhook"`,
		"queries:\n  a: {query: b, webhooks: c}": `line 2: query "a" names the webhook "c"`,
		"max_age_days: 30d\nqueries: {}":         `line 1: max_age_days must be a whole number of days, at least 1, not "30d"`,
		"queries:\n" + many.String():             "there are 10001 queries, and the limit is 10000",
		strings.Repeat("#", maxFileBytes+1):      "over the limit of 4 MB",

		"queries:\n  a: {query: b, webhooks: ['https://example.org/HUSHED']}": `names the webhook "https:…"`,
		"queries: {}\nwebhooks:\n  lab: https://example.org/HUSHED":           `line 3: webhook "lab" must be lines`,

		hook(url):                                             `line 3: webhook "lab": give exactly one of secret_env, secret_file`,
		hook(url + "secret: " + testSecret):                   `has no setting "secret", only url, url_env, url_file, secret_env, secret_file`,
		hook(url + "secret_env: " + testSecret):               "secret_env must be the name of an environment variable",
		hook(url + "secret_env: NOT_SET_ANYWHERE"):            "the environment variable NOT_SET_ANYWHERE is empty or not set",
		hook(url + "secret_file: " + testSecret):              "reading the file that secret_file names: no such file",
		hook(url + "secret_file: ."):                          "it is not a regular file",
		hook(url + "secret_file: alerts.yaml"):                "its secret must be whsec_ and then 24 to 64 random bytes",
		hook("url:https://example.org/HUSHED"):                `has no setting "url:…"`,
		hook("url: example.org/HUSHED, secret_file: secret"):  "its URL must be of the form",
		hook("url: 'http://a:HUSHED/%', secret_file: secret"): "its URL must be of the form",
	} {
		_, err := ReadFile(writeAlerts(t, text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), hushed) {
			t.Errorf("%.80q gave %v, not %q", text, err, want)
		}
	}
}

func TestWatcherTakesUpEachKindOfEditOnce(t *testing.T) {
	// The layout of a Kubernetes volume: the file is a link into ..data, itself a link, which is replaced.
	folder := t.TempDir()
	in := func(names ...string) string { return filepath.Join(folder, filepath.Join(names...)) }
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	mount := func(version, text string) {
		check(os.Mkdir(in(version), 0o700))
		write(t, in(version, "alerts.yaml"), text)
		check(os.Symlink(version, in("..data_tmp")))
		check(os.Rename(in("..data_tmp"), in("..data")))
	}
	path := in("alerts.yaml")
	mount("..1", "queries: {a: one}")
	check(os.Symlink(filepath.Join("..data", "alerts.yaml"), path))
	first, err := ReadFile(path)
	check(err)
	w := watcher{path: path, judged: first.sources}
	expect := func(want string) {
		t.Helper()
		var found []string
		for range 4 {
			if file, err := w.look(); err != nil {
				found = append(found, err.Error())
			} else if file != nil {
				found = append(found, fmt.Sprint(outline(file), file.webhooks))
			}
		}
		if len(found) != min(len(want), 1) || !strings.Contains(strings.Join(found, ""), want) {
			t.Errorf("got %q, not %q", found, want)
		}
	}

	expect("")
	mount("..2", "queries: {a: two}")
	expect("a: two")
	check(os.Rename(write(t, in("alerts.tmp"), "queries: {a: six}"), path))
	expect("a: six")
	before, err := os.Stat(path)
	check(err)
	check(os.Chtimes(write(t, path, "queries: {a: ten}"), before.ModTime(), before.ModTime()))
	expect("a: ten")
	check(os.Remove(path))
	expect("no such file")

	write(t, path, "queries:\n  a: half")
	if file, err := w.look(); file != nil || err != nil {
		t.Errorf("half of a file gave %v and %v", file, err)
	}
	write(t, path, "queries:\n  a: half and half\nwebhooks:\n  lab: {url: 'http://example.org', secret_file: secret}")
	expect("reading the file that secret_file names")
	write(t, in("secret"), testSecret)
	expect("a: half and half")
	write(t, in("secret"), otherSecret)
	expect(otherSecret)
}
