package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/internal/streamtest"
)

// oneGene is a lexicon.
const oneGene = "hgnc_id\tsymbol\tname\tlocus_group\tstatus\talias_symbol\tprev_symbol\talias_name\tprev_name\tentrez_id\tuniprot_ids\n" +
	"HGNC:6871\tMAPK1\tkinase\tother\tApproved\tERK2\t\t\t\t5594\tP28482\n"

// replayed is an input topic of the sample articles, and a topic for their replay.
type replayed struct {
	*streamtest.Cluster
	t             *testing.T
	input, output string
}

func newReplayed(t *testing.T) *replayed {
	t.Helper()
	c := streamtest.Open(t)
	r := &replayed{Cluster: c, t: t, input: c.Topic(1).Name, output: c.Topic(1).Name}
	var records []*kgo.Record
	for line := range strings.Lines(sampleArticles) {
		records = append(records, kgo.StringRecord(line))
	}
	c.Peer().Write(r.input, records...)
	return r
}

func (r *replayed) arguments(args []string) []string {
	return append([]string{"replay", "--brokers", strings.Join(r.Brokers, ","), "--input-topic", r.input, "--output-topic", r.output,
		"--create-topics", "--session-timeout", "6s", "--metrics-listen", "off"}, args...)
}

func (r *replayed) replay(args ...string) (log string) {
	r.t.Helper()
	output, err := program(r.Context, r.arguments(args)...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("replay %q: %v\n%s", args, err, output)
	}
	return string(output)
}

func (r *replayed) wantRefused(want string, args ...string) {
	r.t.Helper()
	output, err := program(r.Context, r.arguments(args)...).CombinedOutput()
	if err == nil || !strings.Contains(string(output), want) || strings.Count(string(output), "\n") != 1 {
		r.t.Errorf("%q gave %q (%v), want one line with %q", args, output, err, want)
	}
}

func (r *replayed) messages() string {
	var lines strings.Builder
	for _, record := range r.ReadAll(r.output) {
		lines.WriteString(string(record.Value) + "\n")
	}
	return lines.String()
}

func TestReplayGivesWhatDetectGivesWithEitherEngine(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"bilstm", "crf"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			r := newReplayed(t)
			if log := r.replay("--engine", engine, "--redis", r.RedisURL); !strings.Contains(log, "--group replay-"+r.output+"-1") {
				t.Errorf("the log does not say how to cut over:\n%s", log)
			}
			if got, want := r.messages(), detectSamples(t, "--engine", engine); got != want {
				t.Errorf("replay gave\n%s\ndetect gave\n%s", got, want)
			}
		})
	}
}

func TestReplayReadsTheCacheAndDoesNotFillIt(t *testing.T) {
	t.Parallel()
	r, redis := newReplayed(t), miniredis.RunT(t)
	gets := make(chan struct{}, 100)
	redis.Server().SetPreHook(func(_ *server.Peer, command string, _ ...string) bool {
		if strings.HasSuffix(strings.ToUpper(command), "GET") {
			gets <- struct{}{}
		}
		return false
	})
	r.replay("--redis", "redis://"+redis.Addr())
	if len(gets) == 0 || len(redis.Keys()) > 0 {
		t.Errorf("the cache was read %d times, and holds %q", len(gets), redis.Keys())
	}
}

func TestReplayResumesAfterAKill(t *testing.T) {
	t.Parallel()
	r, name := newReplayed(t), streamtest.Name()
	process, peer := program(r.Context, r.arguments([]string{"--name", name, "--max-rate", "0.001"})...), r.Peer()
	r.Check(process.Start())
	r.Await("the first commit", func() bool { return peer.Committed(name, r.input)[0] == 1 })
	r.Check(process.Process.Kill())
	_ = process.Wait() // It reports the kill.
	peer.Write(r.input, kgo.StringRecord(`{"pmid":"beyond the end"}`))

	if log := r.replay("--name", name); !strings.Contains(log, "offsets=3 left=2") {
		t.Errorf("the log does not say what is left:\n%s", log)
	}
	if got, want := r.messages(), detectSamples(t); got != want {
		t.Errorf("replay gave\n%s\ndetect gave\n%s", got, want)
	}
}

func TestReplayRefusesWithTheMend(t *testing.T) {
	t.Parallel()
	r, name := newReplayed(t), streamtest.Name()
	r.replay("--name", name)
	r.replay("--name", name, "--scheme", "mlee", "--threads", "1", "--max-rate", "5") // These change no output.
	genes := filepath.Join(t.TempDir(), "hgnc.tsv")
	r.Check(os.WriteFile(genes, []byte(oneGene), 0o644))
	for want, args := range map[string][]string{
		`engine "bilstm", not "crf"`:    {"--engine", "crf"},
		`scheme "mlee", not "genia"`:    {"--scheme", "genia"},
		`min-confidence "0", not "0.5"`: {"--min-confidence", "0.5"},
		`lexicon unset, not "`:          {"--genes", genes},
		`, not "elsewhere"`:             {"--output-topic", "elsewhere"},
		`nothing to replay`:             {"--input-topic", streamtest.Name()},
		`topic of replays' plans`:       {"--output-topic", r.input + ".replays"},
		`no time or duration`:           {"--since", "yesterday"},
		`PARTITION=FROM-UNTIL`:          {"--offsets", "5"},
		`would replay nothing`:          {"--sample", "0"},
		`from 0 to 1`:                   {"--sample", "10"},
		`highest rate is NaN`:           {"--max-rate", "NaN"},
		`no name for a replay`:          {"--name", "a b"},
	} {
		r.wantRefused(want, append([]string{"--name", name}, args...)...)
	}
	r.wantRefused("before the oldest retained record", "--since", "7d")
	if got, want := r.messages(), detectSamples(t); got != want {
		t.Errorf("the output is\n%s\nand one replay gives\n%s", got, want)
	}
}

func TestRunCarriesOnFromAReplayOnlyWithItsSettings(t *testing.T) {
	t.Parallel()
	r, name := newReplayed(t), streamtest.Name()
	r.replay("--name", name, "--scheme", "genia")
	start := func(args ...string) *streamtest.Process {
		return streamtest.Start(t, append([]string{"bioevents", "run", "--brokers", strings.Join(r.Brokers, ","), "--metrics-listen", "off",
			"--input-topic", r.input, "--output-topic", r.output, "--group", name}, args...)...)
	}
	for want, args := range map[string][]string{
		`scheme "genia", not "mlee"`: nil,
		`output-topic "` + r.output:  {"--scheme", "genia", "--output-topic", r.Topic(1).Name},
	} {
		refused := start(args...)
		r.Await("the refusal", func() bool { return !refused.Running() })
		if log := refused.Log.String(); !strings.Contains(log, want) || strings.Count(log, "\n") != 1 {
			t.Errorf("%q gave %q, want one line with %q", args, log, want)
		}
	}
	joined := func(args ...string) *streamtest.Process {
		process := start(args...)
		awaitLogged(r.Cluster, process, "(joined the group)")
		return process
	}
	joined("--ignore-replay").Stop()

	live := joined("--scheme", "genia")
	r.Peer().Write(r.input, kgo.StringRecord(`{"pmid":"beyond the end"}`))
	r.Peer().AwaitCaughtUp(name, r.input)
	live.Stop()
	joined().Stop() // The group is a live one now.
}

func TestRunStartsWhereThePlansMayNotBeRead(t *testing.T) {
	t.Parallel()
	c := streamtest.Embedded(t)
	plans, err := c.Client.Create(c.Context, kafka.TopicSpec{Name: "abstracts.replays", Partitions: 1})
	c.Check(err)
	c.Check(c.Client.Produce(c.Context, plans, []kafka.Message{{Key: []byte("other"), Value: []byte("{}")}}))
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.TopicAuthorizationFailed, Count: 1})
	worker := streamtest.Start(t, "bioevents", "run", "--brokers", c.Brokers[0], "--create-topics", "--metrics-listen", "off")
	awaitLogged(c, worker, "(?s)(cannot tell whether the group is a replay's.*joined the group)")
	worker.Stop()
}

func TestReplayedDeadLettersKeepTheirFirstPositions(t *testing.T) {
	t.Parallel()
	r := newReplayed(t)
	large := kgo.StringRecord(`{"pmid":"9","meta":{"padding":"` + strings.Repeat("x", 8000) + `"}}`)
	large.Timestamp = time.Now().Add(-time.Hour)
	r.Peer().Write(r.input, kgo.StringRecord("no JSON"), large)
	r.output = r.Topic(1, "max.message.bytes=5000").Name
	r.replay("--offsets", "0=3-")
	failed := r.ReadAll(r.output)
	r.output = r.Topic(1).Name
	log := r.replay("--dead-letters")

	mended := r.ReadAll(r.output)
	if len(failed) != 1 || len(mended) != 1 || !strings.Contains(string(mended[0].Value), "padding") {
		t.Fatalf("%d messages came at first, and then %d", len(failed), len(mended))
	}
	for _, header := range []string{"ce_source", "input_partition", "input_offset", "input_timestamp"} {
		if got, want := streamtest.Header(mended[0], header), streamtest.Header(failed[0], header); got != want || want == "" {
			t.Errorf("%s is %q, and was %q", header, got, want)
		}
	}
	r.Client = r.NewClient("none") // Its metadata has the new topics.
	if letters := r.ReadAll(r.input + ".dead"); len(letters) != 2 || !strings.Contains(log, "still cannot be read") {
		t.Errorf("there are %d dead letters after:\n%s", len(letters), log)
	}
}
