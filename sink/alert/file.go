package alert

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bioevents/bioevents/sink/query"
)

const (
	fileFormat = "1"
	// defaultMaxAgeDays leaves NLM time to add an abstract that a citation first came without.
	defaultMaxAgeDays = 30

	maxFileBytes = 4 << 20
	maxQueries   = 10_000
	maxWebhooks  = 1_000
)

// File is the standing queries and their webhooks, as an alerts file gave them.
type File struct {
	queries  []standingQuery
	webhooks map[string]endpoint
	path     string
	sources  sources
}

type standingQuery struct {
	name, text string
	parsed     *query.Query
	maxAgeDays int
	webhooks   []string
}

// sources holds, by path, what came of reading the alerts file and the files that it names.
type sources map[string]source

type source struct{ text, failure string }

// reading is one attempt to read an alerts file.
type reading struct {
	path    string
	sources sources
}

// ReadFile reads and checks an alerts file, and the secrets that it names. No error holds a secret or a URL.
func ReadFile(path string) (*File, error) {
	return (&reading{path, sources{}}).file()
}

func (r *reading) file() (file *File, err error) {
	text, err := r.read(r.path)
	if err == nil {
		file, err = r.parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("alerts file %q: %w", r.path, err)
	}
	return file, nil
}

func (r *reading) beside(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(r.path), path)
	}
	return r.read(path)
}

func (r *reading) read(path string) (string, error) {
	found := readSource(path)
	r.sources[path] = found
	if found.failure != "" {
		return "", errors.New(found.failure)
	}
	return found.text, nil
}

// readSource leaves the path out of a failure, in case a secret was given in its place.
func readSource(path string) source {
	// A pipe could not be read again, and opening one may wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return source{failure: "it is not a regular file"}
	}
	file, err := os.Open(path)
	if err != nil {
		return source{failure: errors.Unwrap(err).Error()}
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return source{failure: errors.Unwrap(err).Error()}
	}
	if len(text) > maxFileBytes {
		return source{failure: fmt.Sprintf("it is over the limit of %d MB", maxFileBytes>>20)}
	}
	return source{text: string(text)}
}

func (r *reading) parse(text string) (*File, error) {
	root, err := parseYAML([]byte(text))
	if err != nil {
		return nil, err
	}
	top, err := settings(root, "the file", "queries", "webhooks", "max_age_days", "format")
	if err != nil {
		return nil, err
	}
	if format := top["format"]; format != nil && format.Value != fileFormat {
		return nil, faultAt(format, "its format is %.20q, and this program reads format %s", format.Value, fileFormat)
	}
	if top["queries"] == nil {
		return nil, errNoQueries
	}
	maxAgeDays, err := maxAge(top, defaultMaxAgeDays)
	if err != nil {
		return nil, err
	}
	file := &File{path: r.path, sources: r.sources, webhooks: map[string]endpoint{}}
	webhooks, err := named(top["webhooks"], "webhooks", maxWebhooks)
	if err != nil {
		return nil, err
	}
	for _, name := range webhooks.inOrder() {
		if file.webhooks[name], err = r.endpoint(name, webhooks[name]); err != nil {
			return nil, err
		}
	}
	queries, err := named(top["queries"], "queries", maxQueries)
	if err != nil {
		return nil, err
	}
	for _, name := range queries.inOrder() {
		q := standingQuery{name: name, maxAgeDays: maxAgeDays}
		if err := q.read(queries[name], file.webhooks); err != nil {
			return nil, err
		}
		file.queries = append(file.queries, q)
	}
	return file, nil
}

// read takes either the query's text alone, or a mapping of its settings.
func (q *standingQuery) read(node *yaml.Node, webhooks map[string]endpoint) (err error) {
	what, given := fmt.Sprintf("query %q", q.name), mapping{"query": node}
	if node.Kind == yaml.MappingNode {
		if given, err = settings(node, what, "query", "webhooks", "max_age_days"); err != nil {
			return err
		}
	}
	if text := given["query"]; text != nil && !isNull(text) {
		if q.text, err = scalar(text, what); err != nil {
			return err
		}
		if text.Style&yaml.DoubleQuotedStyle != 0 && query.CouldBePhrase(q.text) {
			spelled := strings.ReplaceAll(strings.Join(strings.Fields(q.text), " "), "'", "''")
			return faultAt(text, `%s: YAML takes the double quotes off; write '"%s"' for the phrase, or '%[2]s' for the words anywhere`, what, spelled)
		}
	}
	if q.text == "" {
		return faultAt(node, "%s has no text, and would match every article", what)
	}
	if q.parsed, err = query.Parse(q.text); err != nil {
		return faultAt(given["query"], "%s: %w", what, err)
	}
	if q.maxAgeDays, err = maxAge(given, q.maxAgeDays); err != nil {
		return err
	}
	for _, item := range oneOrMany(given["webhooks"]) {
		name := unaliased(item).Value
		if _, defined := webhooks[name]; !defined {
			return faultAt(item, `%s names the webhook %s, which the file's own "webhooks:" does not define`, what, quoteName(name))
		}
		if !slices.Contains(q.webhooks, name) {
			q.webhooks = append(q.webhooks, name)
		}
	}
	return nil
}

func maxAge(given mapping, fallback int) (int, error) {
	node := given["max_age_days"]
	if node == nil {
		return fallback, nil
	}
	days, err := strconv.Atoi(node.Value)
	if err != nil || days < 1 {
		return 0, faultAt(node, "max_age_days must be a whole number of days, at least 1, not %.20q", node.Value)
	}
	return days, nil
}
