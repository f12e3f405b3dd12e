package diff

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/internal/unpack"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink"
)

const (
	// maxLine is far above any message that we write.
	maxLine = 64 << 20
	// wrongTopic is how many unreadable records, with no message among them, show that a topic holds no events.
	wrongTopic = 100
)

// Source is one run's output messages. It can be read once.
type Source struct {
	name string
	// read returns how many records it skipped.
	read func(context.Context, receiver) (int, error)
}

// receiver takes what schemas.DecodeMessage returned.
type receiver func(*schemas.Event, *schemas.Summary, schemas.Origin) error

// Counting returns the source, which now tells count after each article message how many it has read.
func (s Source) Counting(count func(articles int)) Source {
	return Source{s.name, func(ctx context.Context, receive receiver) (int, error) {
		articles := 0
		return s.read(ctx, func(event *schemas.Event, summary *schemas.Summary, origin schemas.Origin) error {
			if summary != nil {
				articles++
				count(articles)
			}
			return receive(event, summary, origin)
		})
	}}
}

// Lines is a file of messages, one a line, gzipped or not. A line that is no message is an error, since it means
// a file that is cut or of the wrong kind.
func Lines(name string, file io.Reader) Source {
	return Source{name, func(ctx context.Context, receive receiver) (int, error) {
		text, err := unpack.Text(file)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", name, err)
		}
		lines := bufio.NewScanner(text)
		lines.Buffer(make([]byte, 256<<10), maxLine)
		number := 1
		for ; lines.Scan(); number++ {
			// Files that were joined can each have begun with a byte order mark.
			line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
			if len(line) == 0 {
				continue
			}
			event, summary, err := schemas.DecodeMessage(line)
			if err != nil {
				return 0, fmt.Errorf("%s:%d: %w", name, number,
					cmp.Or(lines.Err(), fmt.Errorf("%w; diff reads what detect or tail --json wrote, one message a line", err)))
			}
			if err := cmp.Or(ctx.Err(), receive(event, summary, schemas.Origin{})); err != nil {
				return 0, err
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			return 0, fmt.Errorf("%s:%d: the line has over %d MB, so it is no message", name, number, maxLine>>20)
		} else if err != nil {
			return 0, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		return 0, nil
	}}
}

// Topic is a range, which must have an end, of an output topic. A record that is no message is counted and skipped,
// since nobody can take it out of the topic. The first is logged.
func Topic(client *kafka.Client, extent kafka.Range, log *slog.Logger) Source {
	return Source{extent.Topic, func(ctx context.Context, receive receiver) (skipped int, _ error) {
		messages := 0
		err := client.Fetch(ctx, extent, func(chunk kafka.Chunk) error {
			for i := range chunk.Records {
				record := &chunk.Records[i]
				origin, badHeader := sink.OutputOrigin(&record.Message)
				event, summary, err := schemas.DecodeMessage(record.Value)
				if err = cmp.Or(badHeader, err); err == nil {
					messages++
					if err := receive(event, summary, origin); err != nil {
						return err
					}
					continue
				}
				if skipped++; skipped == 1 {
					log.Warn("skipping records that are no output messages; this is the first",
						"topic", record.Topic, "partition", record.Partition, "offset", record.Offset, "error", err)
				}
				if skipped == wrongTopic && messages == 0 {
					return fmt.Errorf("topic %q is no output topic: its first %d records are neither events nor articles", record.Topic, skipped)
				}
			}
			return nil
		})
		return skipped, err
	}}
}
