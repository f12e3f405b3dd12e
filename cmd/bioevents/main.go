// Command bioevents turns PubMed abstracts into typed biomedical events.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Version versionFlag `env:"-" help:"Name the build and its models, and exit."`

	Demo   demoCommand   `cmd:"" group:"With no Kafka:" help:"Send abstracts through an embedded broker and show their events."`
	Detect detectCommand `cmd:"" group:"With no Kafka:" help:"Find events in files or standard input, and print them."`
	Index  indexCommand  `cmd:"" group:"With no Kafka:" help:"Find events in files, and keep them in the index."`
	Search searchCommand `cmd:"" group:"With no Kafka:" help:"Find articles and their events in the index."`
	Export exportCommand `cmd:"" group:"With no Kafka:" help:"Write the index's events as TSV, INDRA Statements, BioC or standoff."`

	Feed   feedCommand   `cmd:"" group:"On Kafka:" help:"Publish files, or NLM's daily updates, to the input topic."`
	Run    runCommand    `cmd:"" group:"On Kafka:" help:"Consume abstracts from Kafka and publish their events."`
	Serve  serveCommand  `cmd:"" group:"On Kafka:" help:"Keep an index of the events topic, raise alerts, and serve a page to read them on."`
	Tail   tailCommand   `cmd:"" group:"On Kafka:" help:"Show the events or alerts of a topic."`
	Replay replayCommand `cmd:"" group:"On Kafka:" help:"Process a stretch of the input topic again, then exit."`
	Diff   diffCommand   `cmd:"" group:"On Kafka:" help:"Compare the events of two runs, in topics or files."`
	Broker brokerCommand `cmd:"" group:"On Kafka:" help:"Run the embedded Kafka broker alone, on loopback, to try your own producers."`
	Probe  probeCommand  `cmd:"" group:"On Kafka:" help:"Ask a running command whether it is ready, as a container's health check."`

	Embed    embedCommand    `cmd:"" group:"Models:" help:"Learn word vectors from text and dependency parses."`
	Train    trainCommand    `cmd:"" group:"Models:" help:"Learn a model from annotated documents and word vectors."`
	Eval     evalCommand     `cmd:"" group:"Models:" help:"Score a model on annotated documents."`
	TrainCRF trainCRFCommand `cmd:"" group:"Models:" help:"Learn a CRF for triggers and proteins from annotated documents, and score it."`
	Ablate   ablateCommand   `cmd:"" group:"Models:" help:"Train and score the systems that the two-stage paper compares."`

	cardCommands //nolint:unused // kong reads it, and it has commands only in the GPU build.
}

func newParser(cli *commands) *kong.Kong {
	return kong.Must(cli,
		kong.Name("bioevents"),
		kong.Description(`Finds biomedical events in PubMed abstracts. Begin with "bioevents demo".`),
		kong.DefaultEnvars("BIOEVENTS"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
}

var urlLogin = regexp.MustCompile(`://.*@`)

// withHelpAsFlag takes the ways in which people ask other programs for their help and their version.
func withHelpAsFlag(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help", args[0] == "version":
		return slices.Concat(args[1:], []string{"--" + args[0]})
	default:
		return args
	}
}

func main() {
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	parser := newParser(&commands{})
	command, err := parser.Parse(withHelpAsFlag(os.Args[1:]))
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
