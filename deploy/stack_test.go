package deploy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/bioevents/bioevents/internal/pubmed/nlmtest"
	"github.com/bioevents/bioevents/internal/streamtest"
)

const (
	sentence      = "U0126 blocks ERK2 phosphorylation."
	webhookSecret = "whsec_YmlvZXZlbnRzIHRlc3RzIHNpZ24gd2l0aCB0aGlz"
	stackPatience = 8 * time.Minute
)

// testStack runs the Compose file's services, all but Grafana and the GPU's worker.
func testStack(t *testing.T, img image) {
	services, n := readCompose(t), newNetwork(t)
	redis := startRedis(t, n, services["redis"])
	kafka := startKafka(t, n, services["kafka"])
	// The test is a program on the host.
	cluster := streamtest.Connect(t, []string{n.address(services["kafka"].published("kafka"))}, "", stackPatience)
	processes := map[string]*streamtest.Process{"kafka": kafka}
	await := watch(t, cluster, processes)

	refusing := httptest.NewServer(nlmtest.Status(http.StatusServiceUnavailable))
	defer refusing.Close()
	var workers []string
	for i := range services["worker"].Deploy.Replicas {
		workers = append(workers, fmt.Sprintf("worker-%c", 'a'+i))
	}
	containers, healthChecks := map[string]container{}, map[string][]string{}
	for _, host := range append([]string{"follower", "serve"}, workers...) {
		name, _, _ := strings.Cut(host, "-")
		s := services[name]
		c := s.container(n, host)
		// These stand for webhooks.env.
		webhooks := []string{"env", "LAB_URL=" + refusing.URL, "LAB_SECRET=" + webhookSecret}
		containers[host], processes[host] = c, streamtest.Start(t, append(webhooks, c.bioevents(img, s.Command...)...)...)
		if test := s.Healthcheck.Test; test != nil {
			if test[0] != "CMD" || img.path("/usr/local/bin/"+test[1]) != img.program {
				t.Fatalf("%s: the image has no shell and no other program, so it cannot run %q", name, test)
			}
			healthChecks[host] = c.bioevents(img, test[2:]...)
		}
	}
	prometheus := startPrometheus(t, n, services["prometheus"], map[string][]string{"worker": workers})
	processes["prometheus"] = prometheus.Process
	for host, healthCheck := range healthChecks {
		await(host+" to be healthy", func() bool {
			time.Sleep(200 * time.Millisecond)
			return streamtest.Command(t, healthCheck...).Run() == nil
		})
	}

	page := "http://" + n.address(services["serve"].published("serve"))
	shows := func(path, text string) func() bool {
		return func() bool {
			_, body := get(t, page+path, "localhost:"+services["serve"].Ports[0].Published)
			return strings.Contains(body, text)
		}
	}
	if status, _ := get(t, page, "rebound.example.org"); status == http.StatusOK {
		t.Error("the page answers to another site's name")
	}
	queries := containers["serve"].local("/queries/alerts.yaml")
	before, example, _ := strings.Cut(read(t, queries), "\n#\n")
	write(t, queries, before+strings.ReplaceAll("\n"+example, "\n# ", "\n"))
	await("the file's example of a webhook to be taken up", shows("/api/v1/alerts", "tp53"))

	n.nlm.Release("pubmed26n1335", nlmtest.XML(sentence, 1, 2, 3))
	await("an alert, which needs the lexicon", shows("/feeds/erk2.atom", "U0126"))
	feed := streamtest.Command(t, containers["follower"].bioevents(img, "feed", "-")...)
	feed.Stdin = strings.NewReader(`{"pmid":"4","abstract":"MDM2 ubiquitinates TP53."}`)
	check(t, feed.Run())
	await("an article that was fed by hand", shows("/api/v1/articles/4", "MDM2"))
	if found := output(t, containers["serve"].bioevents(img, "search", "gene:TP53")...); !strings.Contains(found, "MDM2") {
		t.Errorf("search in serve's container gave %q", found)
	}
	cluster.Peer().Write("abstracts", &kgo.Record{Key: []byte("5"), Value: []byte("not JSON")})
	await("the cache to be written", func() bool { return redis("dbsize") != "0" })

	prometheus.checkQueries(await)
	t.Run("python", func(t *testing.T) { testPythonConsumer(t, cluster.Brokers[0]) })
	for host := range containers {
		processes[host].Stop()
	}
}

// startRedis returns a function that runs redis-cli.
func startRedis(t *testing.T, n *network, s service) func(...string) string {
	address := n.address("redis:6379")
	port := streamtest.Port(address)
	streamtest.Start(t, append(s.Command, "--bind", "127.0.0.1", "--port", port, "--dir", t.TempDir())...).AwaitListening(address)
	healthCheck := s.Healthcheck.Test[1:]
	cli := func(args ...string) string {
		return strings.TrimSpace(output(t, append([]string{healthCheck[0], "-p", port}, args...)...))
	}
	if answer := cli(healthCheck[1:]...); answer != "PONG" {
		t.Errorf("Redis's health check gave %q", answer)
	}
	if memory := cli("info", "memory"); strings.Contains(memory, "\nmaxmemory:0") || !strings.Contains(memory, "maxmemory_policy:allkeys") {
		t.Errorf("Redis has no limit or no eviction:\n%s", memory)
	}
	return cli
}

// startKafka does what the image's launch script does, with the class that turns its variables into settings.
func startKafka(t *testing.T, n *network, s service) *streamtest.Process {
	c, defaults, final := s.container(n, "kafka"), t.TempDir(), t.TempDir()
	output(t, c.command(streamtest.Java(t, "kafka.docker.KafkaDockerWrapper", "setup",
		"--default-configs-dir", defaults, "--mounted-configs-dir", defaults, "--final-configs-dir", final))...)
	process := streamtest.Start(t, streamtest.Java(t, "kafka.Kafka", final+"/server.properties")...)
	process.AwaitListening(n.address(s.published("kafka")))
	healthCheck := s.Healthcheck.Test
	if healthCheck[1] != "/opt/kafka/bin/kafka-topics.sh" {
		t.Fatalf("this test knows no class for %s", healthCheck[1])
	}
	output(t, c.command(streamtest.Java(t, "org.apache.kafka.tools.TopicCommand"), healthCheck[2:]...)...)
	return process
}
