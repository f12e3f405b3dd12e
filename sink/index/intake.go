package index

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink"
)

// maxPendingBytes bounds the messages of events that wait for their article. A killed worker leaves some whose
// article never comes, and nothing marks them, so the oldest make way.
const maxPendingBytes = 64 << 20

// pending is an event that no article message has taken.
type pending struct {
	arrival int64
	event   *schemas.Event
	origin  schemas.Origin
	message []byte
}

// stretch is what a chunk of the topic does to the index.
type stretch struct {
	partition int
	next      int64
	entries   []*entry
	// began and ended are the events that now wait, and those that no longer do.
	began, ended []*pending
}

// intake turns chunks into stretches, which must be saved in the same order.
type intake struct {
	assembler schemas.Assembler
	// saved is what the table pending will hold, oldest first, once the stretches so far are saved.
	saved    []*pending
	arrivals int64
	maxBytes int
	log      *slog.Logger
}

// resume takes up the events that were waiting at the last commit.
func (in *intake) resume(ctx context.Context, db querier) error {
	var p pending
	return eachRow(ctx, db, `SELECT * FROM pending ORDER BY arrival`, nil,
		[]any{&p.arrival, &p.origin.Partition, &p.origin.Offset, &p.origin.Timestamp, &p.message}, func() (err error) {
			if p.event, _, err = schemas.DecodeMessage(p.message); err != nil {
				return err
			}
			in.assembler.AddEvent(p.event, p.origin)
			in.saved, in.arrivals = append(in.saved, new(p)), p.arrival
			return nil
		})
}

func (in *intake) read(chunk kafka.Chunk) *stretch {
	s := &stretch{partition: chunk.Partition, next: chunk.Next}
	var arrived []*pending
	skipped := map[string][]any{} // For each warning, the details of its first message.
	counts := map[string]int{}
	skip := func(warning string, record *kafka.Record, details ...any) {
		if counts[warning]++; counts[warning] == 1 {
			skipped[warning] = append([]any{"topic", record.Topic, "partition", record.Partition, "first_offset", record.Offset}, details...)
		}
	}
	for i := range chunk.Records {
		record := &chunk.Records[i]
		origin, badHeader := sink.OutputOrigin(&record.Message)
		event, summary, err := schemas.DecodeMessage(record.Value)
		if err = cmp.Or(badHeader, err); err != nil {
			skip("skipping records that are neither events nor articles", record, "error", err)
		} else if event != nil {
			in.assembler.AddEvent(event, origin)
			in.arrivals++
			arrived = append(arrived, &pending{in.arrivals, event, origin, record.Value})
		} else if result, whole := in.assembler.AddSummary(summary, origin); whole {
			s.entries = append(s.entries, newEntry(&Update{result, origin, record.Partition, record.Offset, record.Time}))
		} else {
			skip("skipping article messages that lack some of their events: repeats, or the events have expired", record, "pmid", summary.PMID)
		}
	}
	for _, warning := range slices.Sorted(maps.Keys(skipped)) {
		in.log.Warn(warning, append(skipped[warning], "count", counts[warning])...)
	}
	in.settle(s, arrived)
	return s
}

// settle works out which events began and ceased to wait in a stretch.
func (in *intake) settle(s *stretch, arrived []*pending) {
	waiting := make(map[*schemas.Event]bool, len(in.saved))
	for event := range in.assembler.Waiting {
		waiting[event] = true
	}
	in.saved = slices.DeleteFunc(in.saved, func(p *pending) bool {
		if !waiting[p.event] {
			s.ended = append(s.ended, p)
		}
		return !waiting[p.event]
	})
	for _, p := range arrived {
		if waiting[p.event] {
			p.message = slices.Clone(p.message) // It shares memory with the whole fetch.
			s.began, in.saved = append(s.began, p), append(in.saved, p)
		}
	}
	s.ended = append(s.ended, in.expire()...)
}

// expire drops the oldest events if there are too many. It then makes ample room, since it must start a new Assembler.
func (in *intake) expire() (dropped []*pending) {
	size := 0
	for _, p := range in.saved {
		size += len(p.message)
	}
	if size <= in.maxBytes {
		return nil
	}
	count := 0
	for ; size > in.maxBytes*3/4; count++ {
		size -= len(in.saved[count].message)
	}
	dropped, in.saved = in.saved[:count], slices.Clone(in.saved[count:])
	in.log.Warn("dropping the oldest events whose article message has not come", "count", count, "first_pmid", dropped[0].event.PMID)
	in.assembler = schemas.Assembler{}
	for _, p := range in.saved {
		in.assembler.AddEvent(p.event, p.origin)
	}
	return dropped
}

// save writes the offsets and the waiting events that follow from the stretches, and returns their entries.
func (tx *Tx) save(ctx context.Context, stretches []*stretch) (entries []*entry, _ error) {
	next, began, ended := kafka.Offsets{}, map[*pending]bool{}, []*pending(nil)
	for _, s := range stretches {
		entries, next[s.partition] = append(entries, s.entries...), s.next
		for _, p := range s.began {
			began[p] = true
		}
		for _, p := range s.ended {
			if !began[p] {
				ended = append(ended, p)
			}
			delete(began, p)
		}
	}
	for p := range began {
		_, err := tx.ExecContext(ctx, `INSERT INTO pending VALUES (?, ?, ?, ?, ?)`,
			p.arrival, p.origin.Partition, p.origin.Offset, p.origin.Timestamp, p.message)
		if err != nil {
			return nil, err
		}
	}
	for _, p := range ended {
		if _, err := tx.ExecContext(ctx, `DELETE FROM pending WHERE arrival = ?`, p.arrival); err != nil {
			return nil, err
		}
	}
	for partition, offset := range next {
		if _, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO offsets VALUES (?, ?)`, partition, offset); err != nil {
			return nil, err
		}
	}
	return entries, nil
}
