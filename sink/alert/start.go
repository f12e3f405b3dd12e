package alert

import (
	"context"
	"database/sql"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/sink/index"
)

// startPatience is how long a new query waits for Kafka to say where the topic ends.
const startPatience = 5 * time.Second

// start is the moment at which a query's name was first seen. It is the topic's end, not the index's place, so an
// index that is behind or being built alerts on nothing that came before.
type start struct {
	Time time.Time `json:"time"`
	// TopicID is empty if Kafka did not answer.
	TopicID string        `json:"topic_id"`
	Offsets kafka.Offsets `json:"offsets"`
}

// arrival is when and where a result came.
type arrival struct {
	topicID   string
	partition int
	offset    int64
	// written is when the result was, and fed is when its article was, which a replay keeps.
	written, fed time.Time
}

// precedes goes by the time of feeding where offsets cannot tell. In a topic that was made anew, that tells a new
// article from one that a replay has put back.
func (s *start) precedes(a *arrival) bool {
	return s.TopicID != "" && s.TopicID == a.topicID && a.offset >= s.Offsets[a.partition] ||
		a.fed.After(s.Time) && a.written.After(s.Time)
}

func (a *Alerts) startNow(ctx context.Context) *start {
	now := &start{Time: time.Now().UTC().Truncate(time.Millisecond)}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	// The id comes first: should the topic be replaced in between, the offsets are then never used.
	id, err := a.config.Client.TopicID(ctx, a.config.EventsTopic)
	var extent kafka.Range
	if err == nil {
		extent, err = a.config.Client.Extent(ctx, a.config.EventsTopic)
	}
	if err != nil {
		a.log.Warn("cannot learn where the topic ends, so new queries alert on the articles fed from now on", "cause", err)
		return now
	}
	now.TopicID, now.Offsets = id, extent.Until
	return now
}

// settleStarts returns each query's start. It saves those of new names, and forgets those of names that have gone.
func (a *Alerts) settleStarts(ctx context.Context, queries []standingQuery) (map[string]*start, error) {
	type row struct{ name, start string }
	rows, err := collect(ctx, a.store.Reader(), func(rows *sql.Rows) (r row, _ error) {
		err := rows.Scan(&r.name, &r.start)
		return r, err
	}, `SELECT name, start FROM alert_queries`)
	if err != nil {
		return nil, err
	}
	saved := make(map[string]*start, len(rows))
	for _, r := range rows {
		saved[r.name] = &start{}
		if err := json.Unmarshal([]byte(r.start), saved[r.name]); err != nil {
			return nil, err
		}
	}

	var now *start
	starts := make(map[string]*start, len(queries))
	for _, q := range queries {
		if starts[q.name] = saved[q.name]; starts[q.name] == nil {
			if now == nil {
				now = a.startNow(ctx)
			}
			starts[q.name] = now
		}
	}
	encoded, err := json.Marshal(now)
	if err != nil {
		return nil, err
	}
	return starts, a.store.Write(ctx, func(tx *index.Tx) (err error) {
		for name := range saved {
			if starts[name] == nil && err == nil {
				_, err = tx.ExecContext(ctx, `DELETE FROM alert_queries WHERE name = ?`, name)
			}
		}
		for name := range starts {
			if saved[name] == nil && err == nil {
				_, err = tx.ExecContext(ctx, `INSERT INTO alert_queries (name, start) VALUES (?, ?)`, name, string(encoded))
			}
		}
		return err
	})
}

// Saved counts the standing queries that an index was last served with.
func Saved(ctx context.Context, ix *index.Index) (count int, err error) {
	err = ix.Reader().QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'alert_queries'`).Scan(&count)
	if err == nil && count > 0 {
		err = ix.Reader().QueryRowContext(ctx, `SELECT count(*) FROM alert_queries`).Scan(&count)
	}
	return count, err
}
