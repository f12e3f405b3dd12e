// Package kafka is the one way to a Kafka cluster: connection settings, topics, the fetch loop,
// consumer groups and the producer.
//
// It stands on kafka-go's Transport. It avoids kafka-go's Reader, which delivers aborted records and commits for
// revoked partitions; its Writer, whose retries let messages overtake each other; and its ConsumerGroup, which has
// brokers create a topic that was deleted.
package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/compress"
	"github.com/segmentio/kafka-go/protocol"
)

const (
	clientID = "bioevents"
	// dialTimeout is for one address, and connectTimeout for all that are tried, so a silent broker does not hide the rest.
	dialTimeout    = 3 * time.Second
	connectTimeout = 10 * time.Second
	// requestTimeout ends a request to a broker that has gone silent, so that it can be tried again.
	requestTimeout = 30 * time.Second
	// minRefreshInterval keeps many partitions that fail together from each renewing the connections.
	minRefreshInterval = 100 * time.Millisecond
)

// Config says how to reach a cluster.
type Config struct {
	// Brokers are HOST:PORT addresses. The cluster's layout is learned from these alone, so name several.
	Brokers []string
	// TLS, if set, secures every connection. Without a ServerName, each broker is checked against its own address.
	TLS   *tls.Config
	Login Login
	// Topics, if set, are the only topics that the client can use. This keeps metadata small on a large cluster.
	Topics []string
	// Compression is the producer's codec: none, gzip, snappy, lz4 or zstd. The default is none.
	Compression string
	// Logger is told of retries and rebalances. The default is slog.Default.
	Logger *slog.Logger
}

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	brokers     []string
	seeds       *seeds
	compression compress.Compression
	log         *slog.Logger
	transport   *kafkago.Transport
	api         *kafkago.Client
	disconnect  context.CancelFunc
	// versions holds a *kmsg.ApiVersionsResponse for each broker id.
	versions sync.Map

	mu        sync.Mutex
	refreshed time.Time
}

// NewClient checks the settings. It connects on first use. No error or log line holds the password.
func NewClient(config Config) (*Client, error) {
	if len(config.Brokers) == 0 {
		return nil, errors.New("no broker is named: give at least one HOST:PORT")
	}
	if slices.ContainsFunc(config.Brokers, func(broker string) bool { return strings.Contains(broker, "@") }) {
		return nil, errors.New("a broker is of the form HOST:PORT, with no user or password")
	}
	mechanism, err := config.Login.mechanism()
	if err != nil {
		return nil, err
	}
	c := &Client{log: cmp.Or(config.Logger, slog.Default())}
	for _, broker := range config.Brokers {
		broker = strings.TrimSpace(broker)
		if _, port, err := net.SplitHostPort(broker); err != nil || port == "" || strings.Contains(broker, "/") {
			return nil, fmt.Errorf("broker %q is not of the form HOST:PORT", broker)
		}
		c.brokers = append(c.brokers, broker)
	}
	if err := c.compression.UnmarshalText([]byte(cmp.Or(config.Compression, "none"))); err != nil {
		return nil, err
	}
	life, disconnect := context.WithCancel(context.Background())
	c.disconnect = disconnect
	c.seeds = &seeds{addresses: c.brokers, silentUntil: map[string]time.Time{}}
	c.transport = &kafkago.Transport{
		Context:        life,
		Dial:           c.seeds.dialWith(dialUntil(life)),
		DialTimeout:    connectTimeout,
		ClientID:       clientID,
		TLS:            config.TLS,
		SASL:           mechanism,
		MetadataTopics: config.Topics,
	}
	c.api = &kafkago.Client{Addr: c.seeds, Transport: c.transport, Timeout: requestTimeout}
	return c, nil
}

// Close drops every connection. Call it after the client's other calls have returned.
func (c *Client) Close() {
	c.transport.CloseIdleConnections()
	c.disconnect()
}

func (c *Client) roundTrip(ctx context.Context, request protocol.Message) (protocol.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return c.transport.RoundTrip(ctx, c.api.Addr, request)
}

// refresh makes the next request learn the partitions' leaders anew. The Transport answers metadata requests
// from a cache, and only dropping its pool clears that. Requests in flight keep their connections.
func (c *Client) refresh() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.refreshed) >= minRefreshInterval {
		c.refreshed = time.Now()
		c.versions.Clear()
		c.transport.CloseIdleConnections()
	}
}

// dialUntil makes connections that close when life ends. Without it, kafka-go stays in a request that its caller
// has given up until the broker answers.
func dialUntil(life context.Context) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		defer context.AfterFunc(life, cancel)()
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &boundConn{Conn: conn, unbind: context.AfterFunc(life, func() { _ = conn.Close() })}, nil
	}
}

type boundConn struct {
	net.Conn
	unbind func() bool
}

func (c *boundConn) Close() error {
	c.unbind()
	return c.Conn.Close()
}
