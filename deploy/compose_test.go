package deploy

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// service is a service as "compose config" gives it.
type service struct {
	Image       string
	Build       struct{ Dockerfile string }
	Command     []string
	Environment map[string]string
	Ports       []struct {
		HostIP    string `yaml:"host_ip"`
		Target    int
		Published string
	}
	Volumes     []struct{ Type, Source, Target string }
	Healthcheck struct{ Test []string }
	Deploy      struct{ Replicas int }
	Grace       time.Duration `yaml:"stop_grace_period"`
}

func readCompose(t *testing.T) map[string]service {
	t.Helper()
	// A user's own overrides and secrets are left out.
	config := output(t, "docker-compose", "--file", "compose.yaml", "--profile", "gpu", "config", "--no-env-resolution")
	return decode[struct{ Services map[string]service }](t, config).Services
}

// published returns the address inside the network that a service's port on the host leads to.
func (s service) published(name string) string { return name + ":" + strconv.Itoa(s.Ports[0].Target) }

// mounted returns the text of the file that is mounted at the path that has this start.
func (s service) mounted(t *testing.T, start string) string {
	t.Helper()
	for _, volume := range s.Volumes {
		if strings.HasPrefix(volume.Target, start) {
			return read(t, volume.Source)
		}
	}
	t.Fatalf("nothing is mounted at %s", start)
	return ""
}

// container gives a service empty volumes, and copies of the files that it mounts.
func (s service) container(n *network, host string) container {
	c := container{network: n, host: host, env: maps.Clone(s.Environment), mounts: map[string]string{}}
	files := n.t.TempDir()
	for _, volume := range s.Volumes {
		local := files + volume.Target
		c.mounts[volume.Target] = local
		if volume.Type == "bind" {
			output(n.t, "install", "-d", local[:strings.LastIndex(local, "/")])
			output(n.t, "cp", "-R", volume.Source, local)
		} else {
			check(n.t, os.MkdirAll(local, 0o755))
		}
	}
	return c
}

func TestComposeSettings(t *testing.T) {
	needTools(t)
	services := readCompose(t)
	for name, s := range services {
		if s.Image != "" && !regexp.MustCompile(`:v?\d+\.\d+\.\d+$`).MatchString(s.Image) {
			t.Errorf("%s: %s is not pinned", name, s.Image)
		}
		for _, port := range s.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes port %s beyond loopback", name, port.Published)
			}
		}
		if len(s.Healthcheck.Test) == 0 && name != "follower" {
			t.Errorf("%s has no health check", name)
		}
		if s.Build.Dockerfile == "" {
			continue
		}
		read(t, "../"+s.Build.Dockerfile)
		// docs/operations.md gives this time, for the default session timeout.
		if s.Grace < 25*time.Second {
			t.Errorf("%s is killed after %v, in the middle of its drain", name, s.Grace)
		}
		if slices.ContainsFunc(s.Command, regexp.MustCompile(`listen=[^:]`).MatchString) {
			t.Errorf("%s listens where no other container can reach it: %q", name, s.Command)
		}
	}
	kafka := regexp.MustCompile(`<kafka.version>(.*)<`).FindStringSubmatch(read(t, "../.ci/kafka-pom.xml"))[1]
	if image := services["kafka"].Image; image != "apache/kafka:"+kafka {
		t.Errorf("the tests run Kafka %s, and Compose %s", kafka, image)
	}
}

func TestGrafanaFindsItsFiles(t *testing.T) {
	needTools(t)
	services := readCompose(t)
	grafana := services["grafana"]
	sources := decode[struct{ Datasources []struct{ URL string } }](t, grafana.mounted(t, "/etc/grafana/provisioning/datasources/"))
	if url := sources.Datasources[0].URL; url != "http://"+services["prometheus"].published("prometheus") {
		t.Errorf("Prometheus is not at %s", url)
	}
	type provider struct{ Options struct{ Path string } }
	providers := decode[struct{ Providers []provider }](t, grafana.mounted(t, "/etc/grafana/provisioning/dashboards/"))
	for _, path := range []string{providers.Providers[0].Options.Path + "/", grafana.Environment["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]} {
		if grafana.mounted(t, path) != read(t, dashboardFile) {
			t.Errorf("%s does not have the dashboard", path)
		}
	}
}
