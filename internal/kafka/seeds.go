package kafka

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// seedNetwork tells the dial for any one of the seeds from that for a partition's leader, which has no stand-in.
	seedNetwork = "seed"
	// silenceMemory is how long a seed that was silent is passed over.
	silenceMemory = 30 * time.Second
)

var errSilentSeed = errors.New("the broker accepts connections and does not answer")

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// seeds is the net.Addr of the brokers that the client was given. The Transport shuffles them, and goes on to the
// next only if a dial fails. So the dial of one that has lately accepted and stayed silent is made to fail.
type seeds struct {
	addresses []string

	mu          sync.Mutex
	silentUntil map[string]time.Time
}

func (s *seeds) Network() string {
	return strings.Join(slices.Repeat([]string{seedNetwork}, len(s.addresses)), ",")
}

func (s *seeds) String() string { return strings.Join(s.addresses, ",") }

// passedOver returns the silent seeds, unless there are no others.
func (s *seeds) passedOver() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	silent := slices.DeleteFunc(slices.Clone(s.addresses), func(address string) bool { return time.Now().After(s.silentUntil[address]) })
	if len(silent) == len(s.addresses) {
		return nil
	}
	return silent
}

func (s *seeds) dialWith(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if network != seedNetwork {
			return dial(ctx, network, address)
		}
		if slices.Contains(s.passedOver(), address) {
			return nil, errSilentSeed
		}
		conn, err := dial(ctx, "tcp", address)
		if err != nil {
			return nil, err
		}
		return &seedConn{Conn: conn, seeds: s, address: address}, nil
	}
}

// seedConn notes its seed as silent if it times out before the first byte.
type seedConn struct {
	net.Conn
	seeds   *seeds
	address string
	heard   bool
}

func (c *seedConn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	if c.heard = c.heard || n > 0; !c.heard && errors.Is(err, os.ErrDeadlineExceeded) {
		c.seeds.mu.Lock()
		defer c.seeds.mu.Unlock()
		c.seeds.silentUntil[c.address] = time.Now().Add(silenceMemory)
	}
	return n, err
}

// reach looks a topic up, with one more try for each seed that proves silent.
func (c *Client) reach(ctx context.Context, topic string) error {
	for left := len(c.brokers) - 1; ; left-- {
		_, err := c.leaders(ctx, topic)
		silent := c.seeds.passedOver()
		if left == 0 || len(silent) == 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		c.log.Warn("a broker accepts connections and does not answer; trying the others", "brokers", strings.Join(silent, ","))
		c.refresh()
	}
}
