package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink"
)

// tailPartitionCheck is how often tail looks for partitions that have been added.
const tailPartitionCheck = 30 * time.Second

type tailCommand struct {
	Topic string `default:"events" help:"Topic of events, or of alerts. It is read from its earliest record, in no consumer group."`
	JSON  bool   `help:"Print the messages, one a line."`
	Exit  bool   `xor:"end" help:"Stop at the end of the topic as it stands now."`
	New   bool   `xor:"end" help:"Show only what is written from now on."`
	brokerFlags
}

// Run shows the topic until a signal comes, or with --exit to its end. It then fails if it has left anything out.
func (c *tailCommand) Run(ctx context.Context) error {
	err := c.tail(ctx, os.Stdout, slog.Default(), tailPartitionCheck)
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case c.Exit:
		return errors.New("interrupted")
	default:
		return nil
	}
}

func (c *tailCommand) tail(ctx context.Context, stdout io.Writer, log *slog.Logger, partitionCheck time.Duration) error {
	client, extent, err := c.openToRead(ctx, log, c.Topic)
	if err != nil {
		return err
	}
	defer client.Close()
	printer := newTailPrinter(stdout, c.JSON, log)
	if c.Exit {
		if err := client.Fetch(ctx, extent, printer.print); err != nil || printer.skipped == 0 {
			return err
		}
		return fmt.Errorf("skipped bad messages, named above: %d in all", printer.skipped)
	}
	if c.New || maps.Equal(extent.From, extent.Until) {
		extent.From = extent.Until
		log.Info("waiting for messages", "topic", c.Topic)
	}
	id, err := client.TopicID(ctx, c.Topic)
	if err != nil {
		return err
	}
	return client.Follow(ctx, c.Topic, id, extent.From, partitionCheck, printer.print)
}

// openToRead returns a client and the whole of a topic as it stands. It fails at once if there is no such topic.
func (f brokerFlags) openToRead(ctx context.Context, log *slog.Logger, topic string) (*kafka.Client, kafka.Range, error) {
	if err := kafka.CheckTopicName(topic); err != nil {
		return nil, kafka.Range{}, err
	}
	client, err := f.connect(log, topic)
	if err != nil {
		return nil, kafka.Range{}, err
	}
	var extent kafka.Range
	if _, err = client.Describe(ctx, topic); err == nil {
		extent, err = client.Extent(ctx, topic)
	}
	if err != nil {
		client.Close()
		return nil, kafka.Range{}, withKafkaMend(err)
	}
	return client, extent, nil
}

// tailPrinter writes records for a person or, if it has lines, for a program.
type tailPrinter struct {
	out     *bufio.Writer
	view    *resultView
	lines   *jsonLines
	log     *slog.Logger
	skipped int
}

func newTailPrinter(stdout io.Writer, asJSON bool, log *slog.Logger) *tailPrinter {
	p := &tailPrinter{out: bufio.NewWriterSize(stdout, 64<<10), log: log}
	// Each looks at stdout itself, to see whether it is a terminal.
	if asJSON {
		p.lines = newJSONLines(stdout)
		p.lines.out = p.out
	} else {
		p.view = newResultView(stdout)
		p.view.out = p.out
	}
	return p
}

func (p *tailPrinter) print(chunk kafka.Chunk) error {
	for i := range chunk.Records {
		record := &chunk.Records[i]
		if err := p.printMessage(&record.Message); err != nil {
			if failed := p.out.Flush(); failed != nil {
				return failed
			}
			p.skipped++
			p.log.Warn("skipping a message", "partition", record.Partition, "offset", record.Offset, "error", err)
		}
	}
	return p.out.Flush()
}

func (p *tailPrinter) printMessage(message *kafka.Message) error {
	if p.lines != nil {
		if !jsontext.Value(message.Value).IsValid() {
			return schemas.ErrBadJSON
		}
		return p.lines.write(message.Value)
	}
	origin, err := sink.OutputOrigin(message)
	if err != nil {
		return err
	}
	event, summary, err := schemas.DecodeMessage(message.Value)
	if errors.Is(err, schemas.ErrUnknownMessage) {
		if alert, notAlert := schemas.DecodeAlert(message.Value); notAlert == nil {
			return p.view.showAlert(alert)
		}
	}
	if err != nil {
		return err
	}
	return p.view.showFrom(origin, event, summary)
}
