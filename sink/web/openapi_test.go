package web

import (
	"maps"
	"mime"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/bioevents/bioevents/sink/export"
)

// siteLoader follows the OpenAPI file's references as a client would.
type siteLoader struct{ *site }

func (l siteLoader) Load(address string) (any, error) {
	return jsonschema.UnmarshalJSON(strings.NewReader(l.get(strings.TrimPrefix(address, l.URL)).body))
}

type openAPI struct {
	Paths map[string]map[string]struct {
		Responses map[string]documentedResponse
	}
	Components struct {
		Responses map[string]documentedResponse
	}
}

type documentedResponse struct {
	Ref     string `json:"$ref"`
	Content map[string]struct {
		Schema struct {
			Ref string `json:"$ref"`
		}
	}
}

func TestResponsesFollowTheOpenAPIFile(t *testing.T) {
	full, empty := startSite(t, fullConfig(t)), startSite(t, emptyConfig(t))
	spec := decode[openAPI](t, full.get("/api/v1/openapi.json"))
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(siteLoader{full})
	compiler.AssertFormat()

	type call struct {
		site                   *site
		pattern, address, body string
		status                 int
	}
	const article, detect, feed = "GET /api/v1/articles/{pmid}", "POST /api/v1/detect", "GET /feeds/{file}"
	calls := []call{
		{full, "GET /api/v1/search", "?q=ERK2+type:Phosphorylation", "", 200},
		{full, "GET /api/v1/search", "?q=(", "", 400},
		{full, "GET /api/v1/search", "?q=50%;", "", 400},
		{full, "GET /api/v1/search", "?cursor=-", "", 400},
		{full, "GET /api/v1/latest", "?limit=101", "", 400},
		{full, "GET /api/v1/counts", "?q=NOT", "", 400},
		{full, "GET /api/v1/export", "?format=pdf", "", 400},
		{full, article, "101", "", 200},
		{full, article, "103", "", 200},
		{full, article, url.PathEscape(markup), "", 200},
		{full, article, "404", "", 404},
		{full, detect, "", `{"abstract":"` + evidence + `"}`, 200},
		{full, detect, "", `{"abstract":7}`, 400},
		{full, detect, "", `{"abstract":"` + strings.Repeat("a", maxPasted+1) + `"}`, 413},
		{empty, detect, "", `{"abstract":"a"}`, 404},
		{full, feed, "erk.atom", "", 200},
		{empty, feed, "erk.atom", "", 404},
	}
	for _, s := range []*site{full, empty} {
		for _, name := range []string{"status", "latest", "search", "counts", "alerts"} {
			calls = append(calls, call{s, "GET /api/v1/" + name, "", "", 200})
		}
		for _, format := range export.Formats() {
			calls = append(calls, call{s, "GET /api/v1/export", "?format=" + format.Name, "", 200})
		}
	}

	called := map[string]bool{}
	for _, c := range calls {
		called[c.pattern] = true
		method, path, _ := strings.Cut(c.pattern, " ")
		prefix, _, _ := strings.Cut(path, "{")
		got := c.site.send(method, prefix+c.address, c.body)
		responses := spec.Paths[path][strings.ToLower(method)].Responses
		response, listed := responses[strconv.Itoa(got.status)]
		if !listed {
			response = responses["default"]
		}
		if name, isShared := strings.CutPrefix(response.Ref, "#/components/responses/"); isShared {
			response = spec.Components.Responses[name]
		}
		mediaType, _, _ := mime.ParseMediaType(got.header.Get("Content-Type"))
		content, documented := response.Content[mediaType]
		if got.status != c.status || !documented {
			t.Errorf("%s %s: status %d with %s (documented: %t), want %d", c.pattern, c.address, got.status, mediaType, documented, c.status)
		} else if content.Schema.Ref != "" {
			schema, err := compiler.Compile(full.URL + "/api/v1/openapi.json" + content.Schema.Ref)
			must(t, err)
			if err := schema.Validate(decode[any](t, got)); err != nil {
				t.Errorf("%s %s: %v", c.pattern, c.address, err)
			}
		}
	}

	var documented []string
	for path, operations := range spec.Paths {
		for method := range operations {
			documented = append(documented, strings.ToUpper(method)+" "+path)
		}
	}
	slices.Sort(documented)
	if served := slices.Sorted(maps.Keys(full.server.api())); !slices.Equal(served, documented) || len(called) != len(served) {
		t.Errorf("served: %q\ndocumented: %q\ncalled: %v", served, documented, called)
	}
}
