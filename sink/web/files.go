package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"

	"github.com/bioevents/bioevents/schemas"
)

//go:embed assets index.html openapi.json
var files embed.FS

// The machine's own table of types, which the mime package prefers, can give scripts one that browsers refuse.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
	".json": "application/json",
}

// routeFiles serves the embedded files. Every page is index.html, whose script reads the address.
func routeFiles(routes *http.ServeMux) error {
	assets, err := fs.Glob(files, "assets/*")
	if err != nil {
		return err
	}
	names := map[string]string{"/api/v1/openapi.json": "openapi.json"}
	for _, name := range assets {
		names["/"+name] = name
	}
	for _, page := range []string{"/{$}", "/search", "/article/{pmid}", "/paste", "/alerts"} {
		names[page] = "index.html"
	}
	for pattern, name := range names {
		content, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		routes.Handle("GET "+pattern, file(name, content))
	}
	// The OpenAPI file refers to these.
	for name, schema := range map[string]string{"event.schema.json": schemas.EventSchema, "article.schema.json": schemas.ArticleSchema} {
		routes.Handle("GET /api/v1/"+name, file(name, []byte(schema)))
	}
	return nil
}

func file(name string, content []byte) http.HandlerFunc {
	tag := fmt.Sprintf(`"%.8x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", mediaTypes[path.Ext(name)])
		w.Header().Set("ETag", tag)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	}
}
