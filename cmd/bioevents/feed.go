package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/internal/pubmed"
	"github.com/bioevents/bioevents/internal/pubmed/feed"
)

const minFeedPoll = 100 * time.Millisecond

type feedCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"Articles, as for detect; - is standard input. NLM's files are taken oldest first."`
	brokerFlags
	InputTopic   string `default:"abstracts" help:"Topic of articles. The cursor of --follow is in the topic of this name plus \".cursor\"."`
	CreateTopics bool   `help:"Create the topics that are missing."`
	Partitions   int    `default:"12" help:"Partitions of an input topic that is created."`
	Replicas     int    `placeholder:"N" help:"Replicas of a topic that is created. The default is 3, or every broker of a smaller cluster."`

	Follow     bool          `help:"Publish NLM's daily updates as they appear, until a signal comes."`
	From       string        `placeholder:"FILE" help:"The very first file of --follow: newest (the default), oldest, or a name such as pubmed26n1335. Ignored once there is a cursor."`
	MoveCursor bool          `help:"Move the cursor of --follow to --from, and exit."`
	UpdatesURL string        `default:"https://ftp.ncbi.nlm.nih.gov/pubmed/updatefiles/" help:"NLM's directory of update files, or a mirror of it."`
	Poll       time.Duration `default:"15m" help:"How often --follow looks for new files."`
}

func (c *feedCommand) cursorTopic() string { return c.InputTopic + ".cursor" }

func (c *feedCommand) follows() bool { return c.Follow || c.MoveCursor }

func (c *feedCommand) check() error {
	switch {
	case c.follows() && len(c.Files) > 0:
		return errors.New("give files or --follow, not both")
	case !c.follows() && len(c.Files) == 0:
		return errors.New("name the files to publish (- is standard input), or pass --follow")
	case !c.follows() && c.From != "":
		return errors.New("--from needs --follow")
	case c.MoveCursor && c.From == "":
		return errors.New("--move-cursor needs --from")
	case c.Poll < minFeedPoll:
		return fmt.Errorf("--poll is %v, and must be at least %v", c.Poll, minFeedPoll)
	}
	if err := feed.CheckStart(cmp.Or(c.From, feed.Newest)); err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	// The cursor's topic stands where a worker has its output.
	return topicFlags{InputTopic: c.InputTopic, OutputTopic: c.cursorTopic(), Partitions: c.Partitions, Replicas: c.Replicas}.checkTopicFlags()
}

// Run publishes the files, or follows NLM until a signal comes.
func (c *feedCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return err
	}
	if !c.follows() {
		return c.publishFiles(ctx)
	}
	if err := c.follow(ctx); c.MoveCursor || ctx.Err() == nil {
		return err
	}
	slog.Info("stopped")
	return nil
}

// publishFiles fails if there was input that could not be read, after publishing the rest.
func (c *feedCommand) publishFiles(ctx context.Context) error {
	client, err := c.connect(slog.Default(), c.InputTopic)
	if err != nil {
		return err
	}
	defer client.Close()
	topic, err := openTopic(ctx, client, slog.Default(), inputSpec(c.InputTopic, c.Partitions), c.CreateTopics, c.Replicas)
	if err != nil {
		return err
	}
	start, reported := time.Now(), time.Now()
	report := func(what string, counts feed.Counts) {
		reported = time.Now()
		slog.Info(what, "topic", topic.Name, "messages", counts.Published, "deletions", counts.Deletions, "skipped", counts.Skipped,
			"elapsed", time.Since(start).Round(time.Millisecond))
	}
	publisher := feed.Publisher{
		Client: client, Topic: topic,
		Skip: func(err error) { fmt.Fprintln(os.Stderr, err) },
		Progress: func(counts feed.Counts) {
			if time.Since(reported) >= progressInterval {
				report("publishing", counts)
			}
		},
	}
	counts, err := publisher.Publish(ctx, pubmed.Read(pubmed.InReleaseOrder(c.Files), os.Stdin))
	switch {
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("interrupted after %d messages; feeding the files again does no harm", counts.Published)
	case err != nil:
		return fmt.Errorf("after %d messages: %w", counts.Published, err)
	}
	report("published", counts)
	return skippedInput(counts.Skipped)
}

func (c *feedCommand) follow(ctx context.Context) (err error) {
	follower := feed.Follower{From: cmp.Or(c.From, feed.Newest), Poll: c.Poll, Log: slog.Default()}
	if follower.Directory, err = feed.OpenDirectory(c.UpdatesURL); err != nil {
		return fmt.Errorf("--updates-url: %w", err)
	}
	if follower.Client, err = c.connect(slog.Default(), c.InputTopic, c.cursorTopic()); err != nil {
		return err
	}
	defer follower.Client.Close()
	if follower.Input, err = openTopic(ctx, follower.Client, slog.Default(), inputSpec(c.InputTopic, c.Partitions), c.CreateTopics, c.Replicas); err != nil {
		return err
	}
	cursors := kafka.TopicSpec{Name: c.cursorTopic(), Partitions: 1, Settings: map[string]string{"cleanup.policy": "compact"}}
	if follower.Cursors, err = openTopic(ctx, follower.Client, slog.Default(), cursors, c.CreateTopics, c.Replicas); err != nil {
		return err
	}
	if c.MoveCursor {
		return follower.MoveCursor(ctx)
	}
	return follower.Run(ctx)
}
