package deploy

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/bioevents/bioevents/internal/pubmed/nlmtest"
	"github.com/bioevents/bioevents/internal/streamtest"
)

type pod struct {
	Spec struct {
		Grace      int `yaml:"terminationGracePeriodSeconds"`
		Containers []podContainer
		Volumes    []struct {
			Name      string
			ConfigMap struct{ Name string } `yaml:"configMap"`
			Secret    struct {
				Name  string `yaml:"secretName"`
				Items []struct{ Key, Path string }
			}
		}
	}
}

type podContainer struct {
	Name string
	Args []string
	Env  []struct {
		Name, Value string
		From        struct {
			Secret struct{ Name, Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Resources struct{ Limits map[string]string }
	Ports     []struct {
		Name string
		Port int `yaml:"containerPort"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Startup   probe `yaml:"startupProbe"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

// secrets holds each Secret's keys.
type secrets map[string]map[string]string

func (p pod) container() podContainer { return p.Spec.Containers[0] }

func (p pod) env(s secrets) map[string]string {
	env := map[string]string{}
	for _, variable := range p.container().Env {
		env[variable.Name] = variable.Value + s[variable.From.Secret.Name][variable.From.Secret.Key]
	}
	return env
}

// place gives a pod its volumes, as a kubelet would.
func (p pod) place(n *network, r release, s secrets) container {
	c := container{network: n, host: p.container().Name, env: p.env(s), mounts: map[string]string{}}
	folders := map[string]string{}
	for _, volume := range p.Spec.Volumes {
		folders[volume.Name] = n.t.TempDir()
	}
	for _, mount := range p.container().Mounts {
		c.mounts[mount.Path] = folders[mount.Name]
	}
	for _, volume := range p.Spec.Volumes {
		files := map[string]string{}
		if name := volume.ConfigMap.Name; name != "" {
			for key, text := range r.find(n.t, "ConfigMap", name).Data {
				files[key] = c.local(text)
			}
		} else if volume.Secret.Items == nil {
			files = s[volume.Secret.Name]
		}
		for _, item := range volume.Secret.Items {
			files[item.Path] = s[volume.Secret.Name][item.Key]
		}
		for name, text := range files {
			write(n.t, filepath.Join(folders[volume.Name], name), text)
		}
	}
	return c
}

// testPods runs the chart's pods against an embedded broker and cache that demand every kind of secret.
func testPods(t *testing.T, img image) {
	const password = "a password"
	n, id := newNetwork(t), streamtest.NewIdentity(t)
	mutual := id.TLS.Clone()
	mutual.ClientAuth = tls.RequireAndVerifyClientCert
	cluster := streamtest.Embedded(t, kfake.TLS(mutual), kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "worker", password))
	redis := miniredis.NewMiniRedis()
	redis.RequireAuth(password)
	check(t, redis.StartTLS(id.TLS))
	defer redis.Close()
	n.addresses["kafka:9092"], n.addresses["redis:6379"] = cluster.Brokers[0], redis.Addr()
	s := secrets{
		"authority": {"ca.crt": read(t, id.Cert)},
		"client":    {"tls.crt": read(t, id.Cert), "tls.key": read(t, id.Key)},
		"login":     {"username": "worker", "password": password + "\n"},
		"lab":       {"url": n.updatesURL, "secret": webhookSecret},
	}

	r := render(t, "secured")
	pods, processes := r.workloads(), map[string]*streamtest.Process{}
	await := watch(t, cluster, processes)
	for _, name := range []string{"worker", "follower", "serve"} {
		processes[name] = streamtest.Start(t, pods[name].place(n, r, s).bioevents(img, pods[name].container().Args...)...)
	}
	at := func(name, port string) string {
		for _, p := range pods[name].container().Ports {
			if p.Name == port {
				return "http://" + n.address(fmt.Sprint(name, ":", p.Port))
			}
		}
		t.Fatalf("%s has no port %q", name, port)
		return ""
	}
	for _, name := range []string{"worker", "serve"} {
		c := pods[name].container()
		for _, p := range []probe{c.Startup, c.Liveness, c.Readiness} {
			await(name+"'s "+p.Get.Path, func() bool {
				status, _ := get(t, at(name, p.Get.Port)+p.Get.Path, "")
				return status == http.StatusOK
			})
		}
	}

	n.nlm.Release("pubmed26n1335", nlmtest.XML(sentence, 1))
	for _, host := range []string{r.find(t, "Service", "serve").Metadata.Name + ".default.svc:8080", "events.example.org"} {
		await("an alert at "+host, func() bool {
			_, feed := get(t, at("serve", "page")+"/feeds/erk2.atom", host)
			return strings.Contains(feed, "U0126")
		})
	}
	await("the cache to be written", func() bool { return len(redis.Keys()) > 0 })
	replay := pods["replay"].place(n, r, s)
	output(t, replay.bioevents(img, pods["replay"].container().Args...)...)
	if events := output(t, replay.bioevents(img, "tail", "--topic=findings-v2", "--json", "--exit")...); !strings.Contains(events, `"scheme":"genia"`) {
		t.Errorf("the replay wrote %q", events)
	}
	for _, process := range processes {
		process.Stop()
	}
}
