package kafka_test

import (
	"net"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/bioevents/bioevents/internal/streamtest"
)

func TestStartUpPassesOverASilentSeed(t *testing.T) {
	t.Parallel()
	c := streamtest.Embedded(t)
	topic := c.Topic(1)
	silent, err := net.Listen("tcp", "127.0.0.1:0") // The kernel accepts, and nobody reads.
	c.Check(err)
	defer func() { c.Check(silent.Close()) }()

	// The seeds are shuffled. With these odds, one of the clients begins with the silent one.
	c.Brokers = append(slices.Repeat([]string{silent.Addr().String()}, 15), c.Brokers...)
	var clients errgroup.Group
	for range 8 {
		client := c.NewClient("none")
		clients.Go(func() error {
			_, err := client.Describe(c.Context, topic.Name)
			return err
		})
	}
	c.Check(clients.Wait())
	c.AwaitLog("does not answer")
}
