package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/bioevents/bioevents/internal/kafka"
)

// ErrOtherSettings is wrapped by CheckHandover's refusal. Its other errors mean that it could not tell.
var ErrOtherSettings = errors.New("this worker's settings are not those of the replay")

// CheckHandover refuses a live worker that would carry on from a replay with another output, which is as in Config.
// Once the group has moved past the replay's end it is a live one like any other, whose settings may change.
// The client must be able to use the group's topic and its PlanTopic.
func CheckHandover(ctx context.Context, client *kafka.Client, group kafka.Group, output map[string]string) error {
	plans, err := planStore{client, PlanTopic(group.Topic)}.read(ctx)
	p := plans[group.Name]
	if err != nil || p == nil {
		return err
	}
	if p.unreadable != nil {
		return fmt.Errorf("the plan of replay %q cannot be read: %w", group.Name, p.unreadable)
	}
	settings := map[string]string{}
	maps.Copy(settings, p.Settings)
	maps.Copy(settings, output)
	differences := p.differences(settings)
	if len(differences) == 0 || p.Settings["topic"] != group.Topic {
		return nil
	}
	if id, err := client.TopicID(ctx, group.Topic); err != nil || id != p.TopicID {
		return err
	}
	committed, err := client.Committed(ctx, group)
	if err != nil {
		return err
	}
	for partition, offset := range committed {
		if offset > p.Until[partition] {
			return nil
		}
	}
	return fmt.Errorf("%w %q, which had %s", ErrOtherSettings, group.Name, strings.Join(differences, "; "))
}
