package deploy

import (
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/bioevents/bioevents/internal/streamtest"
)

// chartValues are files in testdata.
var chartValues = []string{"least", "secured", "gpu"}

// object has the fields that the tests read, of every kind.
type object struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		Replicas       *int
		Template       pod
		ScaleTargetRef struct{ Name string } `yaml:"scaleTargetRef"`
		Triggers       []struct {
			Metadata map[string]string
			Login    struct{ Name string } `yaml:"authenticationRef"`
		}
		Secrets    []struct{ Parameter, Name, Key string } `yaml:"secretTargetRef"`
		ruleGroups `yaml:",inline"`
	}
}

type release []object

func helm(action, values string, more ...string) []string {
	return append([]string{"helm", action, "chart", "--values=testdata/least.yaml", "--values=testdata/" + values + ".yaml"}, more...)
}

func render(t *testing.T, values string, more ...string) (objects release) {
	t.Helper()
	documents := yaml.NewDecoder(strings.NewReader(output(t, helm("template", values, append([]string{"--name-template=lab"}, more...)...)...)))
	for {
		var o object
		err := documents.Decode(&o)
		if errors.Is(err, io.EOF) {
			return objects
		}
		check(t, err)
		objects = append(objects, o)
	}
}

// find returns the object of a kind whose name has this end.
func (r release) find(t *testing.T, kind, end string) object {
	t.Helper()
	at := slices.IndexFunc(r, func(o object) bool { return o.Kind == kind && strings.HasSuffix(o.Metadata.Name, end) })
	if at < 0 {
		t.Fatalf("there is no %s %s", kind, end)
	}
	return r[at]
}

// workloads returns the pods by their containers' names.
func (r release) workloads() map[string]pod {
	pods := map[string]pod{}
	for _, o := range r {
		if p := o.Spec.Template; len(p.Spec.Containers) > 0 {
			pods[p.container().Name] = p
		}
	}
	return pods
}

func TestChartIsValid(t *testing.T) {
	needTools(t)
	for _, values := range chartValues {
		output(t, helm("lint", values, "--strict")...)
		manifests := filepath.Join(t.TempDir(), "manifests.yaml")
		write(t, manifests, output(t, helm("template", values)...))
		output(t, "kubernetes-validate", "--strict", manifests)
		for name, p := range render(t, values).workloads() {
			session, err := time.ParseDuration(p.env(nil)["BIOEVENTS_SESSION_TIMEOUT"])
			if grace := time.Duration(p.Spec.Grace) * time.Second; err != nil || grace < session/2+10*time.Second {
				t.Errorf("%s: a grace period of %v does not cover the drain of a session of %v (%v)", name, grace, session, err)
			}
		}
	}
	for _, o := range render(t, "secured", "--name-template="+strings.Repeat("x", 53)) {
		if len(o.Metadata.Name) > 63 {
			t.Errorf("the name of %s %s is too long", o.Kind, o.Metadata.Name)
		}
	}
}

func TestChartRefusesMistakes(t *testing.T) {
	needTools(t)
	for setting, want := range map[string]string{
		"image=":                               "set image",
		"kafka.brokers=null":                   "set kafka.brokers",
		"kafka.sasl=plain":                     "kafka.loginSecret",
		"redis.url=redis://:letmein@host:6379": "redis.passwordSecret",
		"worker.gpu=true":                      "worker.gpu needs worker.image",
		"replay.name=v2":                       "replay.outputTopic",
		"worker.replica=3":                     "replica",
	} {
		said, err := streamtest.Command(t, helm("template", "least", "--set", setting)...).CombinedOutput()
		if err == nil || !strings.Contains(string(said), want) || strings.Contains(string(said), "letmein") {
			t.Errorf("%s: want a refusal with %q and no password, got %v: %.300s", setting, want, err, said)
		}
	}
}

func TestKEDAWatchesTheWorkersGroup(t *testing.T) {
	needTools(t)
	r := render(t, "secured")
	scaler := r.find(t, "ScaledObject", "").Spec
	if workers := r.find(t, "Deployment", scaler.ScaleTargetRef.Name).Spec; workers.Replicas != nil || workers.Template.container().Name != "worker" {
		t.Errorf("KEDA does not own the number of workers: %+v", workers)
	}
	want := map[string]string{
		"bootstrapServers": "kafka:9092", "consumerGroup": "live", "topic": "papers", "lagThreshold": "2000000",
		"offsetResetPolicy": "earliest", "version": "2.1.0", "tls": "enable", "sasl": "scram_sha512",
	}
	if got := scaler.Triggers[0].Metadata; !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	var secrets []string
	for _, s := range r.find(t, "TriggerAuthentication", scaler.Triggers[0].Login.Name).Spec.Secrets {
		secrets = append(secrets, s.Parameter+"="+s.Name+"/"+s.Key)
	}
	const wantSecrets = "ca=authority/ca.crt cert=client/tls.crt key=client/tls.key username=login/username password=login/password"
	if got := strings.Join(secrets, " "); got != wantSecrets {
		t.Errorf("got  %s\nwant %s", got, wantSecrets)
	}
}

func TestChartOnCards(t *testing.T) {
	needTools(t)
	r := render(t, "gpu")
	pods := r.workloads()
	for _, name := range []string{"worker", "replay"} {
		if c := pods[name].container(); c.Resources.Limits["nvidia.com/gpu"] != "1" || !slices.Contains(c.Args, "--device=cuda") {
			t.Errorf("%s does not use a card: %+v", name, c)
		}
	}
	groups := r.find(t, "PrometheusRule", "").Spec.Groups
	if len(pods) != 2 || len(groups) != 1 || !strings.Contains(groups[0].Rules[0].Expr, `job="default/lab-bioevents-worker"`) {
		t.Errorf("with no follower and no serve, there are %d kinds of pod, and the rules %+v", len(pods), groups)
	}
}

func TestAChangedReplayIsANewJob(t *testing.T) {
	needTools(t)
	name := func(more ...string) string { return render(t, "secured", more...).find(t, "Job", "").Metadata.Name }
	if first := name(); first == name("--set=image=bioevents:next") || first != name("--set=replay.workers=5") {
		t.Error("the Job's name must change with its pods, which Kubernetes cannot update, and only with those")
	}
}
