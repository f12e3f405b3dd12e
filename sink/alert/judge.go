package alert

import (
	"context"
	"slices"
	"time"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
	"github.com/bioevents/bioevents/sink/query"
)

const day = 24 * time.Hour

// querySet is the queries of one reading of the file. It never changes.
type querySet struct {
	queries []activeQuery
	byName  map[string]*activeQuery
}

type activeQuery struct {
	standingQuery
	start        *start
	destinations []string
}

func newQuerySet(file *File, starts map[string]*start, toTopic bool) *querySet {
	set := &querySet{queries: make([]activeQuery, len(file.queries)), byName: map[string]*activeQuery{}}
	for i := range set.queries {
		q := &set.queries[i]
		q.standingQuery, q.start = file.queries[i], starts[file.queries[i].name]
		if toTopic {
			q.destinations = append(q.destinations, topicDestination)
		}
		for _, name := range q.webhooks {
			q.destinations = append(q.destinations, webhookDestination+name)
		}
		set.byName[q.name] = q
	}
	return set
}

// Hook is the index's hook. It raises the alerts of a batch of changes, in the transaction that applies them.
func (a *Alerts) Hook(ctx context.Context, tx *index.Tx, changes []index.Change) error {
	if len(changes) == 0 {
		return nil
	}
	// The transaction ends with ctx. Watching it in each statement too would cost a goroutine each.
	ctx = context.WithoutCancel(ctx)
	position, err := tx.Position(ctx)
	if err != nil {
		return err
	}
	j := judge{querySet: a.current.Load(), Alerts: a, tx: tx, topicID: position.TopicID}
	j.resolved = make([]*query.Query, len(j.queries))
	for i := range j.queries {
		if j.resolved[i], err = tx.Resolve(ctx, j.queries[i].parsed); err != nil {
			return err
		}
	}
	for i := range changes {
		change := &changes[i]
		switch change.After.Result.Summary.Status {
		case schemas.StatusCurrent:
			err = j.match(ctx, change)
		case schemas.StatusRetracted:
			err = j.withdrawal(ctx, change, schemas.AlertRetraction)
		case schemas.StatusDeleted:
			err = j.withdrawal(ctx, change, schemas.AlertDeletion)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// judge decides on the changes of one transaction.
type judge struct {
	*Alerts
	*querySet
	// resolved holds each query with the gene names that the index knows, so that it matches what a search finds.
	resolved []*query.Query
	tx       *index.Tx
	topicID  string
}

func (j *judge) match(ctx context.Context, change *index.Change) error {
	came := arrival{topicID: j.topicID, partition: change.Partition, offset: change.Offset, written: change.Time, fed: change.Time}
	if change.Origin.Timestamp > 0 {
		came.fed = time.UnixMilli(change.Origin.Timestamp)
	}
	article := &change.After.Result.Summary
	age := ageInDays(article.Added, &came)
	for i, resolved := range j.resolved {
		if !resolved.Matches(change.After) {
			continue
		}
		switch q := &j.queries[i]; {
		case !q.start.precedes(&came):
			j.metrics.quiet.WithLabelValues(quietBeforeStart).Inc()
			j.toldBeforeStart.Do(func() {
				j.log.Info("a match that came before its query raises no alert, but search finds it; this is said once", "query", q.name, "pmid", article.PMID)
			})
		case age > q.maxAgeDays:
			j.metrics.quiet.WithLabelValues(quietTooOld).Inc()
			j.toldTooOld.Do(func() {
				j.log.Info("a match that is older than max_age_days raises no alert, but search finds it; this is said once",
					"query", q.name, "pmid", article.PMID, "days", age, "max_age_days", q.maxAgeDays)
			})
		case resolved.Matches(change.Before) && change.Before.Result.Summary.Status == article.Status:
			j.metrics.quiet.WithLabelValues(quietRepeat).Inc()
		default:
			isNew, err := j.raise(ctx, q, newMatch(&q.standingQuery, change.After.Result, resolved.Explain(change.After)))
			if err != nil {
				return err
			}
			if !isNew {
				j.metrics.quiet.WithLabelValues(quietRepeat).Inc()
			}
		}
	}
	return nil
}

// ageInDays is an article's age when its result was written, so that a late reader judges as a prompt one would have.
// It counts from the last day that added can mean, or else from when the article was fed.
func ageInDays(added string, a *arrival) int {
	_, entered, known := query.Period(added)
	if !known {
		entered = a.fed
	}
	return int(a.written.Sub(entered) / day)
}

// withdrawal follows up every match that was sent for an article, whatever its age and whatever the query now says.
func (j *judge) withdrawal(ctx context.Context, change *index.Change, why schemas.AlertType) error {
	pmid := change.After.Result.Summary.PMID
	matches, err := collect(ctx, j.tx, scanEntry, `SELECT seq, body FROM alert_history WHERE pmid = ? AND type = 'match' ORDER BY seq`, pmid)
	if err != nil {
		return err
	}
	for _, match := range slices.DeleteFunc(matches, func(e entry) bool { return j.byName[e.Query.Name] == nil }) {
		followUp := match.Alert
		followUp.Events = nil // They call themselves current.
		followUp.Follows, followUp.Type, followUp.ID = match.ID, why, schemas.AlertID(match.Query.Name, pmid, why)
		if _, err := j.raise(ctx, j.byName[match.Query.Name], followUp); err != nil {
			return err
		}
	}
	return nil
}

func (j *judge) raise(ctx context.Context, q *activeQuery, alert *schemas.Alert) (isNew bool, _ error) {
	alert.Timestamp = time.Now().UTC().Truncate(time.Millisecond)
	body, err := encode(alert)
	if err != nil {
		return false, err
	}
	if isNew, err = record(ctx, j.tx, alert, body, q.destinations); isNew {
		j.raised.Store(true)
		j.metrics.raised.WithLabelValues(string(alert.Type)).Inc()
	}
	return isNew, err
}
