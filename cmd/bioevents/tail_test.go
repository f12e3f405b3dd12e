package main

import (
	"bufio"
	"context"
	"encoding/json"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/bioevents/bioevents/internal/streamtest"
)

// The whole of what a newcomer does: broker, run, a producer of their own, tail and diff.
func TestBrokerServesRunTailAndDiff(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	start := func(args ...string) *bufio.Reader {
		process := program(context.WithoutCancel(ctx), args...)
		stdout, err := process.StdoutPipe()
		check(err)
		check(process.Start())
		kill := time.AfterFunc(3*time.Minute, func() { _ = process.Process.Kill() })
		t.Cleanup(func() {
			defer kill.Stop()
			if err := process.Process.Signal(syscall.SIGTERM); err != nil || process.Wait() != nil {
				t.Errorf("%s ended with %v, %v", args[0], err, process.ProcessState)
			}
		})
		return bufio.NewReader(stdout)
	}
	address, err := start("broker", "--listen", "127.0.0.1:0").ReadString('\n')
	check(err)
	address = strings.TrimSpace(address)
	followed := start("tail", "--brokers", address, "--json")
	start("run", "--brokers", address)

	producer, err := kgo.NewClient(kgo.SeedBrokers(address), kgo.DefaultProduceTopic("abstracts"))
	check(err)
	defer producer.Close()
	for line := range strings.Lines(sampleArticles) {
		check(producer.ProduceSync(ctx, kgo.StringRecord(line)).FirstErr())
	}
	detected := detectSamples(t)
	for want := range strings.Lines(detected) {
		if got, err := followed.ReadString('\n'); got != want {
			t.Fatalf("tail gave %s, %v; detect gave %s", got, err, want)
		}
	}

	shown, err := program(ctx, "tail", "--brokers", address, "--exit").Output()
	check(err)
	if demo, err := program(ctx, "demo").Output(); err != nil || string(shown) != string(demo) {
		t.Errorf("tail showed\n%s\ndemo showed\n%s%v", shown, demo, err)
	}

	compare := program(ctx, "diff", "-", "events", "--brokers", address, "--json")
	compare.Stdin = strings.NewReader(detected)
	output, err := compare.Output()
	check(err)
	var report struct{ Events struct{ Unchanged int } }
	if check(json.Unmarshal(output, &report)); report.Events.Unchanged != strings.Count(detected, `"kind":"event"`) {
		t.Errorf("diff gave %s", output)
	}
}

func tailOn(c *streamtest.Cluster, topic string) *tailCommand {
	var tail tailCommand
	c.Check(kong.ApplyDefaults(&tail))
	tail.Brokers, tail.Topic = c.Brokers, topic
	return &tail
}

func TestTailNamesWhatItCannotShow(t *testing.T) {
	t.Parallel()
	c := streamtest.Open(t)
	tail := tailOn(c, c.Topic(1).Name)
	tail.Exit = true
	c.Peer().Write(tail.Topic, kgo.StringRecord("\x1b[2J"), kgo.StringRecord("{\"kind\":\"article\",\r\n\"pmid\":\"7\",\"status\":\"deleted\"}"))
	for asJSON, want := range map[bool]string{
		true:  `{"kind":"article","pmid":"7","status":"deleted"}` + "\n",
		false: "7 (deleted)\n\n  No events.\n\n",
	} {
		var out, log streamtest.Log
		tail.JSON = asJSON
		err := tail.tail(c.Context, &out, log.Logger(), time.Hour)
		if err == nil || !strings.Contains(err.Error(), "1 in all") || out.String() != want ||
			!strings.Contains(log.String(), "offset=0") || strings.Contains(log.String(), "\x1b") {
			t.Errorf("got %q, %v, and the log %q", out.String(), err, log.String())
		}
	}
	if err := tailOn(c, streamtest.Name()).tail(c.Context, nil, c.Log.Logger(), time.Hour); err == nil || !strings.Contains(err.Error(), "no such topic") {
		t.Errorf("a missing topic gives %v", err)
	}
}

func TestTailShowsAlerts(t *testing.T) {
	t.Parallel()
	c := streamtest.Open(t)
	tail := tailOn(c, c.Topic(1).Name)
	tail.Exit = true
	c.Peer().Write(tail.Topic, kgo.StringRecord(`{"kind":"alert","format":1,"type":"retraction","query":{"name":"erk"},"pmid":"7","title":"A\u001b[2J",
		"evidence":[{"field":"abstract","text":"β ERK2 rose.","start":10,"end":22,
		"marks":[{"start":0,"end":3},{"start":12,"end":16},{"start":13,"end":14},{"start":20,"end":99}]}]}`))
	var out strings.Builder
	c.Check(tail.tail(c.Context, &out, c.Log.Logger(), time.Hour))
	if want := "erk 7: A\ufffd[2J (retraction)\n\n  β [ERK2] rose.\n\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestTailFollowsNewMessagesAndPartitions(t *testing.T) {
	t.Parallel()
	c := streamtest.Open(t)
	tail := tailOn(c, c.Topic(1).Name)
	tail.JSON, tail.New = true, true
	c.Peer().Write(tail.Topic, kgo.StringRecord("1"))
	var out streamtest.Log
	c.Go(func(ctx context.Context) error { return tail.tail(ctx, &out, c.Log.Logger(), time.Second) })
	c.AwaitLog("waiting for messages")
	c.Peer().Write(tail.Topic, kgo.StringRecord("2"))
	c.Await("the new message", func() bool { return out.String() == "2\n" })
	c.Peer().Grow(tail.Topic, 2)
	c.Peer(kgo.RecordPartitioner(kgo.ManualPartitioner())).Write(tail.Topic, &kgo.Record{Value: []byte("3"), Partition: 1})
	c.Await("the new partition", func() bool { return out.String() == "2\n3\n" })
}

func TestJSONOnATerminalIsEscaped(t *testing.T) {
	const value = "[\"β\u009b2J\u007f\u202e\",\r\n1]"
	for terminal, want := range map[bool]string{true: `["β\u009b2J\u007f\u202e",1]` + "\n", false: strings.Replace(value, "\r\n", "", 1) + "\n"} {
		var out strings.Builder
		if err := (&jsonLines{out: &out, terminal: terminal}).write([]byte(value)); err != nil || out.String() != want {
			t.Errorf("got %q, %v; want %q", &out, err, want)
		}
	}
}
