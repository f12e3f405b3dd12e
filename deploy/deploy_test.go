// Package deploy has only tests. They check the files here with the real tools, and run what those files describe
// as local processes, so that no container engine is needed.
package deploy

import (
	"bytes"
	"flag"
	"io"
	"net/http"
	"os"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/bioevents/bioevents/internal/streamtest"
)

var (
	haveTools = flag.Bool("tools", false, "the tools of .ci/deploy-check are on the PATH; without it, every test is skipped")
	cuda      = flag.String("cuda", "", "absolute path of a CUDA 12 toolkit, to follow Dockerfile.gpu too")
)

func needTools(t *testing.T) {
	t.Helper()
	if !*haveTools {
		t.Skip("run make deploy-check")
	}
}

func TestDeployments(t *testing.T) {
	needTools(t)
	img := buildImage(t, "Dockerfile")
	t.Run("names", func(t *testing.T) {
		for name, s := range readCompose(t) {
			if s.Build.Dockerfile != "" {
				img.checkNames(t, name, s.Command, s.Environment)
			}
		}
		for _, values := range chartValues {
			for name, w := range render(t, values).workloads() {
				img.checkNames(t, name, w.container().Args, w.env(nil))
			}
		}
	})
	t.Run("compose", func(t *testing.T) { testStack(t, img) })
	t.Run("chart", func(t *testing.T) { testPods(t, img) })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// output runs a program that must succeed.
func output(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := streamtest.Command(t, args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s%s", args, err, stdout, &stderr)
	}
	return string(stdout)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

// decode reads YAML, and so JSON too.
func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	check(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

// get returns the status 0 if nothing answers. The host, if there is one, is the name that the request asks for.
func get(t *testing.T, url, host string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	check(t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, string(text)
}
