// Command bioevents turns PubMed abstracts into typed biomedical events.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Version versionFlag `env:"-" help:"Name the build and its models, and exit."`

	Demo   demoCommand   `cmd:"" help:"Send abstracts through an embedded broker and show their events."`
	Detect detectCommand `cmd:"" help:"Find events in files or standard input, with no Kafka."`
	Feed   feedCommand   `cmd:"" help:"Publish files, or NLM's daily updates, to the input topic."`
	Run    runCommand    `cmd:"" help:"Consume abstracts from Kafka and publish their events."`
	Diff   diffCommand   `cmd:"" help:"Compare the events of two runs, in topics or files."`
	Replay replayCommand `cmd:"" help:"Process a stretch of the input topic again, then exit."`
	Tail   tailCommand   `cmd:"" help:"Show the events of a topic."`
	Serve  serveCommand  `cmd:"" help:"Keep an index of the events topic, raise alerts, and serve a page to read them on."`
	Search searchCommand `cmd:"" help:"Find articles and their events in the index that serve keeps."`
	Export exportCommand `cmd:"" help:"Write the index's events as TSV, INDRA Statements, BioC or standoff."`
	Probe  probeCommand  `cmd:"" help:"Ask a running command whether it is ready, as a container's health check."`
	Broker brokerCommand `cmd:"" help:"Run the embedded Kafka broker alone, on loopback, to try your own producers."`
	Embed  embedCommand  `cmd:"" help:"Learn word vectors from text and dependency parses."`
	Train  trainCommand  `cmd:"" help:"Learn a model from annotated documents and word vectors."`
	Eval   evalCommand   `cmd:"" help:"Score a model on annotated documents."`
	Ablate ablateCommand `cmd:"" help:"Train and score the systems that the two-stage paper compares."`

	TrainCRF trainCRFCommand `cmd:"" help:"Learn a CRF for triggers and proteins from annotated documents, and score it."`

	cardCommands //nolint:unused // kong reads it, and it has commands only in the GPU build.
}

func newParser(cli *commands) *kong.Kong {
	return kong.Must(cli,
		kong.Name("bioevents"),
		kong.Description("Finds biomedical events in PubMed abstracts."),
		kong.DefaultEnvars("BIOEVENTS"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
}

var urlLogin = regexp.MustCompile(`://.*@`)

func main() {
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	parser := newParser(&commands{})
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		// The message quotes a stray argument, which may be a URL with a password.
		parser.Fatalf("%s", urlLogin.ReplaceAllString(err.Error(), "://…@"))
	}

	// The first signal asks the command to finish; a second one kills the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	command.BindTo(ctx, (*context.Context)(nil))
	parser.FatalIfErrorf(command.Run())
}
