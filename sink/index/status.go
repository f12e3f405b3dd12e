package index

import (
	"context"

	"github.com/bioevents/bioevents/internal/kafka"
)

// Position is how far a topic has been read.
type Position struct {
	Topic string
	// TopicID tells it from an earlier topic of the same name, whose offsets mean nothing in this one.
	TopicID string
	// Next has the offset that is due in each partition from which anything has been read.
	Next kafka.Offsets
}

// Status is the state of the index after one commit.
type Status struct {
	// Articles leaves out deleted ones.
	Articles int64
	// Sequence counts the changes so far.
	Sequence int64
	Position
}

// Status takes the same short time at any size.
func (ix *Index) Status(ctx context.Context) (Status, error) { return readStatus(ctx, ix.reader) }

// Position returns where reading will resume if the transaction commits. In a Hook, that is after its batch.
func (tx *Tx) Position(ctx context.Context) (Position, error) {
	status, err := readStatus(ctx, tx)
	return status.Position, err
}

func readStatus(ctx context.Context, db querier) (Status, error) {
	var (
		s         = Status{Position: Position{Next: kafka.Offsets{}}}
		partition *int
		next      *int64
	)
	err := eachRow(ctx, db, `SELECT articles, sequence, topic, topic_id, partition, next FROM state LEFT JOIN offsets`, nil,
		[]any{&s.Articles, &s.Sequence, &s.Topic, &s.TopicID, &partition, &next}, func() error {
			if partition != nil {
				s.Next[*partition] = *next
			}
			return nil
		})
	return s, err
}
