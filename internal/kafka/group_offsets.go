package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/describegroups"
)

// GroupState is a consumer group's state, in Kafka's words.
type GroupState string

// Exists reports whether the group has members or committed offsets, or lately had.
func (s GroupState) Exists() bool { return s != "Dead" }

// Stable reports whether the group has members, and is not rebalancing.
func (s GroupState) Stable() bool { return s == "Stable" }

// GroupState looks at a group from outside. It waits out outages.
func (c *Client) GroupState(ctx context.Context, group string) (GroupState, error) {
	var state GroupState
	err := c.askCoordinator(ctx, group, func() error {
		// kafka-go's own call also decodes the members' metadata, which other clients may write in other ways.
		response, err := c.roundTrip(ctx, &describegroups.Request{Groups: []string{group}})
		if err != nil {
			return err
		}
		described := response.(*describegroups.Response).Groups[0]
		state = GroupState(described.GroupState)
		return brokerError(described.ErrorCode)
	})
	if err != nil {
		return "", fmt.Errorf("looking up group %q: %w", group, err)
	}
	return state, nil
}

// Committed returns a group's offsets in the partitions of its topic that have one. It waits out outages.
func (c *Client) Committed(ctx context.Context, group Group) (Offsets, error) {
	var offsets Offsets
	err := c.askCoordinator(ctx, group.Name, func() (err error) {
		offsets, _, err = c.fetchCommitted(ctx, group, nil)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the offsets of group %q: %w", group.Name, err)
	}
	return offsets, nil
}

// StartGroupAt commits the given offsets for the partitions that have none yet. Several processes may call it at
// once with the same offsets. It waits while the group has members and an offset is missing, since a broker takes
// commits from outside only for an empty group.
func (c *Client) StartGroupAt(ctx context.Context, group Group, offsets Offsets) error {
	err := c.askCoordinator(ctx, group.Name, func() error {
		committed, _, err := c.fetchCommitted(ctx, group, nil)
		if err != nil {
			return err
		}
		missing := maps.Clone(offsets)
		for partition := range committed {
			delete(missing, partition)
		}
		if len(missing) == 0 {
			return nil
		}
		return c.commit(ctx, group, outsider, missing)
	})
	if err != nil {
		return fmt.Errorf("setting the first offsets of group %q: %w", group.Name, err)
	}
	return nil
}

// committer is who commits. A broker refuses one whose generation is over.
type committer struct {
	member     string
	generation int32
	// stamp is stored with each offset.
	stamp string
}

// outsider is no member of the group.
var outsider = committer{generation: -1}

func (c *Client) commit(ctx context.Context, group Group, by committer, offsets Offsets) error {
	var commits []kafkago.OffsetCommit
	for partition, offset := range offsets {
		commits = append(commits, kafkago.OffsetCommit{Partition: partition, Offset: offset, Metadata: by.stamp})
	}
	response, err := c.api.OffsetCommit(ctx, &kafkago.OffsetCommitRequest{
		GroupID: group.Name, GenerationID: int(by.generation), MemberID: by.member,
		Topics: map[string][]kafkago.OffsetCommit{group.Topic: commits},
	})
	if err != nil {
		return err
	}
	for _, partition := range response.Topics[group.Topic] {
		if partition.Error != nil {
			return partition.Error
		}
	}
	return nil
}

// fetchCommitted returns the offsets that the group has in its topic, and the stamp of each. It asks for the given
// partitions, or for all if that is nil. A broker may answer for more.
func (c *Client) fetchCommitted(ctx context.Context, group Group, partitions []int) (Offsets, map[int]string, error) {
	request := &kafkago.OffsetFetchRequest{GroupID: group.Name}
	if partitions != nil {
		request.Topics = map[string][]int{group.Topic: partitions}
	}
	response, err := c.api.OffsetFetch(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	// The embedded broker finds no group where Kafka gives an empty list.
	if response.Error != nil && !errors.Is(response.Error, kafkago.GroupIdNotFound) {
		return nil, nil, response.Error
	}
	offsets, stamps := Offsets{}, map[int]string{}
	for _, partition := range response.Topics[group.Topic] {
		if partition.Error != nil {
			return nil, nil, partition.Error
		}
		if partition.CommittedOffset >= 0 {
			offsets[partition.Partition], stamps[partition.Partition] = partition.CommittedOffset, partition.Metadata
		}
	}
	return offsets, stamps, nil
}

func (c *Client) askCoordinator(ctx context.Context, group string, attempt func() error) error {
	err := c.retry(ctx, attempt, slog.LevelWarn, "cannot reach a group's coordinator", "group", group)
	if errors.Is(err, kafkago.GroupAuthorizationFailed) {
		return fmt.Errorf("%w: grant Read on the group", err)
	}
	return err
}
