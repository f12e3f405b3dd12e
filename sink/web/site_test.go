package web

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
)

// markup would run, end an attribute or be a formula, if anything took it for more than text.
const markup = `=1+1 "'><img src=x onerror=document.title='ran'><script>document.title='ran'</script>&amp;`

// The letters before the first trigger take two UTF-16 units each.
const evidence = "𝛽𝛾 U0126 may block ERK2 phosphorylation, but does not affect VEGF."

// fillers is enough to need a second page.
const fillers = defaultLimit + 5

func spanIn(text, part string) schemas.Span {
	before, _, _ := strings.Cut(text, part)
	start := utf8.RuneCountInString(before)
	return schemas.Span{Text: part, Start: start, End: start + utf8.RuneCountInString(part)}
}

func plainResult(pmid, title, abstract string) schemas.Result {
	return schemas.Result{Summary: schemas.Summary{
		PMID: pmid, Status: schemas.StatusCurrent, Title: title, Abstract: abstract, Scheme: "mlee", Model: "test",
	}}
}

// addEvent adds an event whose sentence is the whole abstract, and becomes the parent of those in its arguments.
func addEvent(r *schemas.Result, confidence float64, s schemas.Structure) *schemas.Structure {
	sentence := schemas.Sentence{Field: schemas.FieldAbstract, Span: spanIn(r.Summary.Abstract, r.Summary.Abstract)}
	s.ID = schemas.EventID(r.Summary.PMID, &sentence, 0, &s)
	for _, a := range s.Arguments {
		if a.Event != nil {
			nested := &r.Events[slices.Index(r.Summary.Events, a.Event.ID)]
			nested.Parents = append(nested.Parents, s.ID)
			continue
		}
		entity := *a.Entity
		entity.Field = sentence.Field
		r.Summary.Entities = append(r.Summary.Entities, entity)
	}
	r.Summary.Events = append(r.Summary.Events, s.ID)
	r.Events = append(r.Events, schemas.Event{
		PMID: r.Summary.PMID, Status: r.Summary.Status, Structure: s, Confidence: confidence, Sentence: sentence, Scheme: "mlee", Model: "test",
	})
	return &s
}

// richResult has a nested, a hedged and a negated event.
func richResult(pmid string, status schemas.Status) schemas.Result {
	r := plainResult(pmid, "A MEK inhibitor", evidence)
	r.Summary.Status, r.Summary.Published, r.Summary.DOI = status, "2020-05", "10.1/a#b"
	erk := &schemas.Entity{Type: "Gene_or_gene_product", Span: spanIn(evidence, "ERK2"), Name: "MAPK1", IDs: map[string]string{"HGNC": "6871", "UP": "P28482"}}
	nested := addEvent(&r, 0.9, schemas.Structure{
		Type: "Phosphorylation", Trigger: spanIn(evidence, "phosphorylation"), Arguments: []schemas.Argument{{Role: "Theme", Entity: erk}},
	})
	addEvent(&r, 0.8, schemas.Structure{Type: "Negative_regulation", Trigger: spanIn(evidence, "block"), Speculated: true, Arguments: []schemas.Argument{
		{Role: "Cause", Entity: &schemas.Entity{Type: "Drug_or_compound", Span: spanIn(evidence, "U0126")}}, {Role: "Theme", Event: nested},
	}})
	addEvent(&r, 0.3, schemas.Structure{Type: "Regulation", Trigger: spanIn(evidence, "affect"), Negated: true, Arguments: []schemas.Argument{
		{Role: "Theme", Entity: &schemas.Entity{Type: "Gene_or_gene_product", Span: spanIn(evidence, "VEGF")}},
	}})
	return r
}

// markupResult has markup in every text of a message.
func markupResult() schemas.Result {
	abstract := markup + " binds"
	r := plainResult(markup, markup, abstract)
	r.Summary.Metadata = schemas.Metadata{Journal: markup, DOI: markup, Authors: []string{markup}, PublicationTypes: []string{markup}, Published: "2021"}
	r.Summary.Model, r.Summary.Error = markup, markup
	entity := &schemas.Entity{Type: "Protein", Span: spanIn(abstract, markup), Name: markup, IDs: map[string]string{"UP": "javascript:" + markup}}
	addEvent(&r, 0.5, schemas.Structure{Type: markup, Trigger: spanIn(abstract, "binds"), Arguments: []schemas.Argument{{Role: markup, Entity: entity}}})
	r.Events[0].Sentence.Section = markup
	return r
}

// detectByLength finds richResult's events in its text, and weighs each word by its length.
func detectByLength(_ context.Context, article schemas.Article) (schemas.Result, []Attention, error) {
	result, a := plainResult(article.PMID, article.Title, article.Abstract), Attention{Field: schemas.FieldAbstract}
	if article.Abstract == evidence {
		result = richResult(article.PMID, schemas.StatusCurrent)
	}
	for _, at := range regexp.MustCompile(`\S+`).FindAllStringIndex(article.Abstract, -1) {
		start, end := utf8.RuneCountInString(article.Abstract[:at[0]]), utf8.RuneCountInString(article.Abstract[:at[1]])
		a.Tokens = append(a.Tokens, schemas.Span{Text: article.Abstract[at[0]:at[1]], Start: start, End: end})
		a.Weights = append(a.Weights, float32(end-start)/float32(len(article.Abstract)))
	}
	return result, []Attention{a}, nil
}

func emptyConfig(t testing.TB) Config {
	t.Helper()
	ix, err := index.Open(t.Context(), filepath.Join(t.TempDir(), "index.db"))
	must(t, err)
	t.Cleanup(func() { _ = ix.Close() })
	return Config{Index: ix, Log: slog.New(slog.DiscardHandler)}
}

func fullConfig(t testing.TB) Config {
	t.Helper()
	config, deleted := emptyConfig(t), plainResult("103", "", "")
	deleted.Summary.Status = schemas.StatusDeleted
	var results []schemas.Result
	for i := range fillers {
		results = append(results, plainResult(fmt.Sprint("filler-", i), "A cohort study", strings.Repeat("Nothing happened. ", 40)+"Then a zebra came."))
	}
	results = append(results, deleted, markupResult(), richResult("102", schemas.StatusRetracted), richResult("101", schemas.StatusCurrent))
	must(t, config.Index.Put(t.Context(), results...))
	config.Detect = detectByLength
	config.Standing = func() []Standing {
		return []Standing{{Name: "erk", Query: markup, Feed: "/feeds/erk.atom", Since: time.Date(2024, 3, 15, 12, 0, 0, 0, time.UTC)}}
	}
	config.Feeds = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/atom+xml")
		_, _ = io.WriteString(w, "<feed><id>"+r.URL.Path+"</id></feed>")
	})
	return config
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a server on loopback.
type site struct {
	t testing.TB
	*httptest.Server
	server *server
}

func startSite(t testing.TB, config Config, changes ...func(*server)) *site {
	t.Helper()
	s := &site{t: t, Server: httptest.NewUnstartedServer(nil)}
	s.server = newServer(config)
	for _, change := range changes {
		change(s.server)
	}
	handler, err := s.server.handler()
	must(t, err)
	s.Config.Handler = handler
	s.Start()
	t.Cleanup(s.Close)
	return s
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes headers as pairs of name and value.
func (s *site) send(method, path, body string, headers ...string) reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	must(s.t, err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.Client().Do(request)
	must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	read, err := io.ReadAll(response.Body)
	must(s.t, err)
	return reply{response.StatusCode, response.Header, string(read)}
}

func (s *site) get(path string) reply { return s.send(http.MethodGet, path, "") }

func decode[T any](t testing.TB, r reply) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		t.Fatalf("status %d, %q: %v", r.status, r.body, err)
	}
	return value
}
