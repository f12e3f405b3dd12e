package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/joingroup"
	"github.com/segmentio/kafka-go/protocol/syncgroup"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	protocolType = "consumer"
	// assignor is Kafka's range assignment, where each member states its topic's number of partitions and id in its
	// subscription. So whichever member first sees the topic change starts a rebalance by joining again.
	assignor           = "bioevents.v1"
	subscriptionFormat = "%d %x"
	heartbeatVersion   = 4
	commitTimeout      = 5 * time.Second
	// leaveTimeout is how long a member waits to tell the group that it leaves. After it, the group finds out
	// at the session timeout.
	leaveTimeout = 2 * time.Second
)

// member speaks Kafka's classic group protocol. Nothing else may be called during join.
type member struct {
	client      *Client
	group       Group
	id          string
	generation  int32
	coordinator int32
	topic       incarnation
}

// join waits for the group's next generation, and returns the member's partitions in it.
func (m *member) join(ctx context.Context) (partitions []int, err error) {
	ctx, cancel := context.WithTimeout(ctx, m.group.SessionTimeout+requestTimeout)
	defer cancel()
	found, err := m.client.api.FindCoordinator(ctx, &kafkago.FindCoordinatorRequest{Key: m.group.Name})
	if err == nil {
		err = found.Error
	}
	if err != nil {
		return nil, err
	}
	m.coordinator = int32(found.Coordinator.NodeID)
	for {
		partitions, err = m.joinOnce(ctx)
		switch {
		case errors.Is(err, kafkago.UnknownMemberId) && m.id != "":
			m.id = ""
		case errors.Is(err, kafkago.MemberIDRequired), errors.Is(err, kafkago.RebalanceInProgress):
		default:
			return partitions, err
		}
	}
}

func (m *member) joinOnce(ctx context.Context) ([]int, error) {
	subscription := kmsg.ConsumerMemberMetadata{
		Topics: []string{m.group.Topic}, UserData: fmt.Appendf(nil, subscriptionFormat, m.topic.partitions, m.topic.id),
	}
	timeout := int32(m.group.SessionTimeout.Milliseconds())
	reply, err := m.send(ctx, &joingroup.Request{
		GroupID: m.group.Name, MemberID: m.id, SessionTimeoutMS: timeout, RebalanceTimeoutMS: timeout, ProtocolType: protocolType,
		Protocols: []joingroup.RequestProtocol{{Name: assignor, Metadata: subscription.AppendTo(nil)}},
	})
	if err != nil {
		return nil, err
	}
	joined := reply.(*joingroup.Response)
	if joined.MemberID != "" {
		m.id = joined.MemberID
	}
	if err := brokerError(joined.ErrorCode); err != nil {
		return nil, err
	}
	m.generation = joined.GenerationID
	shares, err := assign(joined.Members) // Only the leader is told of any.
	if err != nil {
		return nil, err
	}
	reply, err = m.send(ctx, &syncgroup.Request{
		GroupID: m.group.Name, GenerationID: m.generation, MemberID: m.id,
		ProtocolType: protocolType, ProtocolName: assignor, Assignments: shares,
	})
	if err != nil {
		return nil, err
	}
	synced := reply.(*syncgroup.Response)
	if err := brokerError(synced.ErrorCode); err != nil {
		return nil, err
	}
	var share kmsg.ConsumerMemberAssignment
	if err := share.ReadFrom(synced.Assignments); err != nil {
		return nil, fmt.Errorf("reading the assignment: %w", err)
	}
	var partitions []int
	for _, topic := range share.Topics {
		for _, partition := range topic.Partitions {
			partitions = append(partitions, int(partition))
		}
	}
	return partitions, nil
}

// assign shares each topic's partitions among the members that read it.
func assign(joined []joingroup.ResponseMember) ([]syncgroup.RequestAssignment, error) {
	var members []kafkago.GroupMember
	sizes := map[string]int{}
	for _, m := range joined {
		var subscription kmsg.ConsumerMemberMetadata
		var size int
		err := subscription.ReadFrom(m.Metadata)
		if err == nil {
			_, err = fmt.Sscanf(string(subscription.UserData), subscriptionFormat, &size, new([]byte))
		}
		if err != nil {
			return nil, fmt.Errorf("reading the subscription of member %q: %w", m.MemberID, err)
		}
		members = append(members, kafkago.GroupMember{ID: m.MemberID, Topics: subscription.Topics})
		for _, topic := range subscription.Topics {
			sizes[topic] = max(sizes[topic], size)
		}
	}
	var partitions []kafkago.Partition
	for topic, size := range sizes {
		for id := range size {
			partitions = append(partitions, kafkago.Partition{Topic: topic, ID: id})
		}
	}
	var shares []syncgroup.RequestAssignment
	for id, topics := range (kafkago.RangeGroupBalancer{}).AssignGroups(members, partitions) {
		var share kmsg.ConsumerMemberAssignment
		for topic, numbers := range topics {
			given := kmsg.ConsumerMemberAssignmentTopic{Topic: topic}
			for _, number := range numbers {
				given.Partitions = append(given.Partitions, int32(number))
			}
			share.Topics = append(share.Topics, given)
		}
		shares = append(shares, syncgroup.RequestAssignment{MemberID: id, Assignment: share.AppendTo(nil)})
	}
	return shares, nil
}

// send has no timeout of its own, since a join lasts as long as the slowest member takes.
func (m *member) send(ctx context.Context, request protocol.GroupMessage) (protocol.Message, error) {
	return m.client.transport.RoundTrip(ctx, m.client.api.Addr, request.(protocol.Message))
}

// heartbeat does not use kafka-go's message, which goes to any broker and reads the throttle time as the error.
func (m *member) heartbeat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, m.group.SessionTimeout/2)
	defer cancel()
	reply, err := m.client.exchange(ctx, m.coordinator,
		&kmsg.HeartbeatRequest{Version: heartbeatVersion, Group: m.group.Name, Generation: m.generation, MemberID: m.id})
	if err != nil {
		return err
	}
	return brokerError(reply.(*kmsg.HeartbeatResponse).ErrorCode)
}

func (m *member) leave() {
	if m.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
	defer cancel()
	// If this fails, the session times out.
	_, _ = m.client.api.LeaveGroup(ctx, &kafkago.LeaveGroupRequest{GroupID: m.group.Name, Members: []kafkago.LeaveGroupRequestMember{{ID: m.id}}})
}

// startingOffsets returns what the group has committed for the partitions, or else Earliest.
func (m *member) startingOffsets(ctx context.Context, partitions []int) (Offsets, error) {
	from := Offsets{}
	if len(partitions) == 0 {
		return from, nil
	}
	committed, stamps, err := m.client.fetchCommitted(ctx, m.group, partitions)
	if err != nil {
		return nil, err
	}
	for _, partition := range partitions {
		offset, found := committed[partition]
		switch {
		case !found:
			offset = Earliest
		case m.topic.replaces(stamps[partition]):
			m.client.log.Error("the committed offset is that of a deleted topic of this name; going on from the earliest record",
				"topic", m.group.Topic, "partition", partition, "offset", offset)
			offset = Earliest
		}
		from[partition] = offset
	}
	return from, nil
}

// commit is refused by the broker once the member's generation is over.
func (m *member) commit(offsets Offsets) error {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	return m.client.commit(ctx, m.group, committer{m.id, m.generation, m.topic.stamp()}, offsets)
}
