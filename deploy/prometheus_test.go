package deploy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/bioevents/bioevents/internal/streamtest"
)

const (
	rulesFile     = "chart/files/rules.yml"
	dashboardFile = "chart/files/dashboard.json"
)

type ruleGroups struct {
	Groups []struct {
		Name  string
		Rules []struct{ Alert, Expr string }
	}
}

func TestRules(t *testing.T) {
	needTools(t)
	output(t, "promtool", "test", "rules", "prometheus/rules_test.yml")
	for _, group := range decode[ruleGroups](t, read(t, rulesFile)).Groups {
		for _, rule := range group.Rules {
			for _, file := range []string{"prometheus/rules_test.yml", "../docs/deploy.md", "../docs/operations.md"} {
				if !strings.Contains(read(t, file), rule.Alert) {
					t.Errorf("%s is not in %s", rule.Alert, file)
				}
			}
		}
	}
}

type prometheus struct {
	*streamtest.Process
	t              *testing.T
	url, healthURL string
}

// startPrometheus scrapes every second, and takes from dns what Docker's DNS would give.
func startPrometheus(t *testing.T, n *network, s service, dns map[string][]string) prometheus {
	c := s.container(n, "prometheus")
	path := c.local("/etc/prometheus/prometheus.yml")
	output(t, "promtool", "check", "config", path)
	type targets struct{ Targets []string }
	config := decode[struct {
		Global    map[string]string
		RuleFiles []string `yaml:"rule_files"`
		Jobs      []struct {
			Name   string    `yaml:"job_name"`
			Static []targets `yaml:"static_configs"`
			DNS    []struct {
				Names []string
				Port  int
			} `yaml:"dns_sd_configs,omitempty"`
		} `yaml:"scrape_configs"`
	}](t, read(t, path))
	config.Global["scrape_interval"] = "1s"
	for i, job := range config.Jobs {
		for _, lookup := range job.DNS {
			for _, host := range dns[lookup.Names[0]] {
				job.Static = append(job.Static, targets{[]string{fmt.Sprint(host, ":", lookup.Port)}})
			}
		}
		job.DNS = nil
		config.Jobs[i] = job
	}
	text, err := yaml.Marshal(config)
	check(t, err)
	write(t, path, c.local(string(text)))
	process := streamtest.Start(t, c.command([]string{"prometheus"}, append(s.Command, "--web.listen-address=:9090")...)...)
	return prometheus{process, t, "http://" + n.address(s.published("prometheus")), c.local(s.Healthcheck.Test[len(s.Healthcheck.Test)-1])}
}

// checkQueries requires data for each of the dashboard's queries, and for each series that a rule selects.
func (p prometheus) checkQueries(await func(string, func() bool)) {
	await("Prometheus to be healthy", func() bool {
		status, _ := get(p.t, p.healthURL, "")
		return status == http.StatusOK
	})
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	check(p.t, json.Unmarshal([]byte(read(p.t, dashboardFile)), &dashboard))
	queries := regexp.MustCompile(`\w+\{job=.*?\}`).FindAllString(read(p.t, rulesFile), -1)
	if len(queries) == 0 || len(dashboard.Panels) == 0 {
		p.t.Fatal("there are no rules or no panels")
	}
	variables := strings.NewReplacer("$job", "bioevents-.*", "$__rate_interval", "5m", "$__range", "1h")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, variables.Replace(target.Expr))
		}
	}
	for _, query := range append(queries, "min(up) == 1", "sum(bioevents_dead_letters_total) == 1") {
		await("data for "+query, func() bool { return p.hasData(query) })
	}
}

func (p prometheus) hasData(query string) bool {
	status, body := get(p.t, p.url+"/api/v1/query?query="+url.QueryEscape(query), "")
	if status != http.StatusOK {
		p.t.Fatalf("%s: %s", query, body)
	}
	type series struct{ Metric map[string]string }
	result := decode[struct{ Data struct{ Result []series } }](p.t, body).Data.Result
	if len(result) == 0 {
		time.Sleep(200 * time.Millisecond)
		return false
	}
	// A sum by a label that does not exist has data too, and lacks the label.
	if by := regexp.MustCompile(`by \((\w+)`).FindStringSubmatch(query); by != nil && result[0].Metric[by[1]] == "" {
		p.t.Errorf("%s gives no label %s", query, by[1])
	}
	return true
}
