//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// cacheServer reads what Redis says of its own process.
type cacheServer struct {
	ctx     context.Context
	client  *redis.Client
	version string
}

func (b *bench) openCacheServer() (*cacheServer, error) {
	options, err := redis.ParseURL(b.Redis)
	if err != nil {
		return nil, err
	}
	c := &cacheServer{ctx: b.ctx, client: redis.NewClient(options)}
	b.closers = append(b.closers, func() { _ = c.client.Close() })
	if now, err := c.usage(); err != nil {
		return nil, err
	} else if now.keys > 0 {
		return nil, errors.New("the benchmark flushes its Redis, and this one holds keys: give it an empty one")
	}
	b.closers = append(b.closers, func() { _ = c.empty() })
	return c, nil
}

func (c *cacheServer) empty() error { return c.client.FlushDB(c.ctx).Err() }

// cacheUsage has the allocator's bytes, so keys and expiry times count too.
type cacheUsage struct {
	cpu               time.Duration
	bytes, keys, hits float64
}

func (c *cacheServer) usage() (cacheUsage, error) {
	info := c.client.InfoMap(c.ctx)
	keys, err := c.client.DBSize(c.ctx).Result()
	if err = errors.Join(info.Err(), err); err != nil {
		return cacheUsage{}, err
	}
	read := func(section, name string) float64 {
		value, parseErr := strconv.ParseFloat(info.Item(section, name), 64)
		err = errors.Join(err, parseErr)
		return value
	}
	c.version = info.Item("Server", "redis_version")
	u := cacheUsage{
		cpu:   time.Duration((read("CPU", "used_cpu_user") + read("CPU", "used_cpu_sys")) * float64(time.Second)),
		bytes: read("Memory", "used_memory"), keys: float64(keys), hits: read("Stats", "keyspace_hits"),
	}
	return u, err
}

// during returns how much Redis's usage grew while work ran.
func (c *cacheServer) during(work func() error) (cacheUsage, error) {
	before, err := c.usage()
	if err == nil {
		err = work()
	}
	if err != nil {
		return cacheUsage{}, err
	}
	after, err := c.usage()
	return cacheUsage{after.cpu - before.cpu, after.bytes - before.bytes, after.keys - before.keys, after.hits - before.hits}, err
}

func (c *cacheServer) share(used cacheUsage, worker time.Duration) string {
	return fmt.Sprintf("Redis %s has %.1f%% of the CPU time", c.version, 100*used.cpu.Seconds()/(used.cpu+worker).Seconds())
}
