package deploy

import (
	"maps"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/internal/pubmed/nlmtest"
	"github.com/bioevents/bioevents/internal/streamtest"
)

// network stands for a network of containers, in which each HOST:PORT becomes a port on loopback.
type network struct {
	t         *testing.T
	addresses map[string]string
	// nlm is where every follower is sent.
	nlm        *nlmtest.Server
	updatesURL string
}

func newNetwork(t *testing.T) *network {
	nlm := nlmtest.Start(t)
	plain := httptest.NewServer(nlm)
	t.Cleanup(plain.Close)
	return &network{t: t, addresses: map[string]string{}, nlm: nlm, updatesURL: strings.Replace(nlm.Directory(), nlm.URL, plain.URL, 1)}
}

func (n *network) address(hostAndPort string) string {
	if n.addresses[hostAndPort] == "" {
		n.addresses[hostAndPort] = streamtest.FreeAddress()
	}
	return n.addresses[hostAndPort]
}

// container is a process's view of the network and the files.
type container struct {
	*network
	host string
	env  map[string]string
	// mounts gives a local path for each of the container's.
	mounts map[string]string
}

var (
	addressPattern = regexp.MustCompile(`([a-z][a-z-]*|127\.0\.0\.1)?:(\d{4,5})\b`)
	pathPattern    = regexp.MustCompile(`(^|=|: )(/\S*)`)
)

// local rewrites the addresses and the mounted paths in an argument, a variable or a file.
func (c container) local(text string) string {
	text = addressPattern.ReplaceAllStringFunc(text, func(address string) string {
		if port, own := strings.CutPrefix(strings.TrimPrefix(address, "127.0.0.1"), ":"); own {
			address = c.host + ":" + port
		}
		return c.address(address)
	})
	return pathPattern.ReplaceAllStringFunc(text, func(found string) string {
		parts := pathPattern.FindStringSubmatch(found)
		for target, source := range c.mounts {
			if rest, under := strings.CutPrefix(parts[2]+"/", target+"/"); under {
				return parts[1] + strings.TrimSuffix(source+"/"+rest, "/")
			}
		}
		c.t.Fatalf("%s: %s is in no volume", c.host, parts[2])
		return ""
	})
}

// command returns the command line of a program, as the container would run it.
func (c container) command(program []string, args ...string) []string {
	line := []string{"env"}
	for name, value := range c.env {
		line = append(line, name+"="+c.local(value))
	}
	line = append(line, program...)
	for _, arg := range args {
		line = append(line, c.local(arg))
	}
	return line
}

// bioevents is command for the image's entry point.
func (c container) bioevents(img image, args ...string) []string {
	workdir, mounted := c.mounts[img.workdir]
	if !mounted {
		workdir = c.t.TempDir()
	}
	env := maps.Clone(img.env)
	env["BIOEVENTS_UPDATES_URL"], env["BIOEVENTS_POLL"] = c.updatesURL, "200ms"
	program := []string{"env", "-C", workdir}
	for name, value := range env {
		program = append(program, name+"="+value)
	}
	return c.command(append(program, img.program), args...)
}

// watch returns a wait that fails as soon as one of the processes has exited, and shows their logs if the test fails.
func watch(t *testing.T, cluster *streamtest.Cluster, processes map[string]*streamtest.Process) func(string, func() bool) {
	t.Cleanup(func() {
		for name, p := range processes {
			if t.Failed() {
				t.Log(name, p.Tail())
			}
		}
	})
	return func(what string, condition func() bool) {
		t.Helper()
		cluster.Await(what, func() bool {
			for name, p := range processes {
				if !p.Running() {
					t.Fatalf("%s exited during the wait for %s", name, what)
				}
			}
			return condition()
		})
	}
}
