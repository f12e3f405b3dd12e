package alert

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bioevents/bioevents/internal/kafka"
	"github.com/bioevents/bioevents/internal/streamtest"
	"github.com/bioevents/bioevents/schemas"
)

const erk2 = "queries: {erk2: ERK2}"

// binding is an article with one event, in its second sentence.
func binding(pmid string, negated bool) schemas.Result {
	r := paper(pmid, "On 𝛽 cells. ERK2 binds DNA.")
	event := schemas.Event{
		PMID: pmid, Status: schemas.StatusCurrent, Confidence: 0.9, Parents: []string{}, Scheme: "mlee", Model: "m",
		Sentence: schemas.Sentence{Field: schemas.FieldAbstract, Span: schemas.Span{Text: "ERK2 binds DNA.", Start: 12, End: 27}},
		Structure: schemas.Structure{Type: "Binding", Negated: negated, Trigger: schemas.Span{Text: "binds", Start: 17, End: 22}, Arguments: []schemas.Argument{
			{Role: "Theme", Entity: &schemas.Entity{Type: "Gene_or_gene_product", Span: schemas.Span{Text: "ERK2", Start: 12, End: 16}}},
		}},
	}
	event.ID = schemas.EventID(pmid, &event.Sentence, 0, &event.Structure)
	r.Events, r.Summary.Events = []schemas.Event{event}, []string{event.ID}
	return r
}

func addedAgo(r schemas.Result, days int) schemas.Result {
	r.Summary.Added = time.Now().UTC().AddDate(0, 0, -days).Format(time.DateOnly)
	return r
}

func TestAlertCarriesItsEvidence(t *testing.T) {
	t.Parallel()
	s := newStream(t, "queries: {bound: 'event(type:Binding theme:ERK2)'}").open().follow()
	result := binding("1", false)
	result.Summary.Title = "A title"
	s.publish(result)
	record := s.delivered()[0]
	got, err := schemas.DecodeAlert(record.Value)
	s.Check(err)
	event := result.Events[0]
	want := &schemas.Alert{
		ID: schemas.AlertID("bound", "1", schemas.AlertMatch), Type: schemas.AlertMatch, Timestamp: got.Timestamp, PMID: "1", Title: "A title",
		Query: schemas.AlertQuery{Name: "bound", Text: "event(type:Binding theme:ERK2)"}, Events: result.Events,
		Evidence: []schemas.Evidence{{Field: schemas.FieldAbstract, Span: event.Sentence.Span, Marks: []schemas.Span{event.Arguments[0].Entity.Span, event.Trigger}}},
	}
	if !reflect.DeepEqual(got, want) || got.Timestamp.IsZero() {
		t.Errorf("got %s", record.Value)
	}
	if string(record.Key) != "1" || streamtest.Header(record, "ce_id") != want.ID || streamtest.Header(record, "ce_type") != "bioevents.v1.alert.match" {
		t.Errorf("got the key %q and the headers %q", record.Key, record.Headers)
	}
}

func TestNegatedEventsAlertOnlyIfAskedFor(t *testing.T) {
	t.Parallel()
	s := newStream(t, "queries: {plain: 'type:Binding', denied: 'type:Binding negated:true'}").open().follow()
	s.publish(binding("yes", false), binding("no", true))
	s.expect("plain yes match", "denied no match")
}

func TestArticleAlertsOnce(t *testing.T) {
	t.Parallel()
	s := newStream(t, erk2).open().follow()
	first := s.publish(paper("1", "ERK2"), paper("2", "p53"))
	s.replay(first, paper("1", "ERK2"), paper("2", "p53"))
	s.publish(paper("1", "ERK2"))
	s.expect("erk2 1 match")

	s.restart()
	s.publish(paper("1", "p53"), paper("2", "ERK2"))
	s.publish(paper("1", "ERK2 again"), paper("2", "ERK2, revised"))
	s.expect("erk2 1 match", "erk2 2 match")
}

func TestOnlyAnAlertedArticleIsFollowedUp(t *testing.T) {
	t.Parallel()
	s := newStream(t, erk2).open().follow()
	deleted := func(pmid string) schemas.Result { return withStatus(paper(pmid, ""), schemas.StatusDeleted) }
	alerted := paper("1", "ERK2")
	alerted.Summary.Title = "A title"
	s.publish(alerted, paper("2", "p53"), withStatus(paper("3", "ERK2"), schemas.StatusRetracted))
	// By now it is old and no longer matches.
	retracted := addedAgo(withStatus(paper("1", "Withdrawn."), schemas.StatusRetracted), 900)
	s.publish(retracted, retracted, deleted("2"), deleted("3"), deleted("1"), deleted("1"), alerted)
	s.expect("erk2 1 match", "erk2 1 retraction", "erk2 1 deletion")
	last, err := schemas.DecodeAlert(s.delivered()[2].Value)
	if err != nil || last.Type != schemas.AlertDeletion || last.Title != "A title" || last.Follows != schemas.AlertID("erk2", "1", schemas.AlertMatch) {
		t.Errorf("the last alert is %+v (%v)", last, err)
	}
}

func TestOldPapersAreQuiet(t *testing.T) {
	t.Parallel()
	s := newStream(t, "queries: {month: ERK2, year: {query: ERK2, max_age_days: 365}}").open().follow()
	s.publish(addedAgo(paper("young", "ERK2"), 29), addedAgo(paper("older", "ERK2"), 31), addedAgo(paper("old", "ERK2"), 366), paper("undated", "ERK2"))
	s.expect("month young match", "year young match", "year older match", "month undated match", "year undated match")
	if told := strings.Count(s.Log.String(), "older than max_age_days"); told != 1 {
		t.Errorf("the silence was explained %d times", told)
	}
	if quiet := s.metric("alert_quiet_matches_total", quietTooOld); quiet != 3 {
		t.Errorf("%v matches were counted as too old", quiet)
	}
}

func TestAgeIsCountedToTheResultsWriting(t *testing.T) {
	written := time.Date(2020, 3, 31, 23, 0, 0, 0, time.UTC)
	for added, want := range map[string]int{"2020-03-01": 30, "2020-03-31T08:00:00Z": 0, "2020-02": 31, "2019": 91, "": 5, "lately": 5} {
		if got := ageInDays(added, &arrival{written: written, fed: written.Add(-5 * day)}); got != want {
			t.Errorf("%q is %d days old, not %d", added, got, want)
		}
	}
}

func TestNewModelAlertsOnlyOnRecentArticlesThatItNewlyMatches(t *testing.T) {
	t.Parallel()
	s := newStream(t, "queries: {bound: 'type:Binding'}")
	missed := func(pmid string) schemas.Result { return paper(pmid, binding(pmid, false).Summary.Abstract) }
	records := slices.Concat(
		s.publishFedAt(time.Now().Add(-40*day), missed("undated and old")),
		s.publish(addedAgo(missed("old"), 40), missed("recent"), binding("known", false)))
	s.open().follow()
	s.replay(records, binding("undated and old", false), addedAgo(binding("old", false), 40), binding("recent", false), binding("known", false))
	s.expect("bound recent match")
}

func TestQueryStartsAtTheTopicsEndWhereverTheIndexIs(t *testing.T) {
	t.Parallel()
	s := newStream(t, erk2)
	s.publish(paper("before", "ERK2 p53"))
	s.open()
	// It was fed before the query, but its result is new.
	s.publishFedAt(time.Now().Add(-time.Hour), paper("between", "ERK2 p53"))
	write(t, s.path, "queries: {erk2: ERK2, p53: p53}")
	s.open()
	s.publish(paper("after", "ERK2 p53"), paper("before", "ERK2 p53, revised"))
	s.follow().expect("erk2 between match", "erk2 after match", "p53 after match")
}

func TestTopicMadeAnewFloodsNobodyAndHidesNothing(t *testing.T) {
	t.Parallel()
	s := newStream(t, erk2)
	// The offsets of every partition grow past those that the new topic will have.
	var old []schemas.Result
	for _, pmid := range strings.Split("abcdefghijklmnopqrst", "") {
		old = append(old, paper(pmid, "ERK2"))
	}
	records := s.publish(old...)
	s.replay(records, old...)
	s.open()
	unread := s.publish(paper("unread", "ERK2"))

	s.remakeTopic()
	s.publish(paper("new", "ERK2"))
	for range 3 {
		s.replay(records, old...)
	}
	s.replay(unread, paper("unread", "ERK2"))
	s.follow().expect("erk2 new match", "erk2 unread match")
}

func TestQueryAddedWhileKafkaIsSilentStartsByTheClock(t *testing.T) {
	t.Parallel()
	s := newStream(t, erk2).open()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	start := s.alerts.startNow(ended)
	before, after := start.Time.Add(-time.Second), start.Time.Add(time.Second)
	if start.precedes(&arrival{fed: before, written: after}) || start.precedes(&arrival{fed: after, written: before}) ||
		!start.precedes(&arrival{fed: after, written: after}) {
		t.Errorf("%+v does not tell new from old", start)
	}
}

func TestEdits(t *testing.T) {
	t.Parallel()
	s := newStream(t, "queries: {q: ERK2}").open().follow()
	s.publish(paper("1", "ERK2 p53"), paper("2", "p53"))

	s.edit("queries: {q: (p53}")
	s.publish(paper("3", "ERK2"))
	s.expect("q 1 match", "q 3 match")
	if log := s.Log.String(); !strings.Contains(log, "keeping the standing queries as they were") || !strings.Contains(log, "line 1: query") || s.metric("alert_file_ok") != 0 {
		t.Errorf("the bad edit was not reported:\n%s", log)
	}

	// The name keeps its history, and an article that would have matched the new text all along is no news.
	s.edit("queries: {q: p53}")
	s.publish(paper("1", "ERK2 p53"), paper("2", "p53"), paper("3", "p53"), paper("4", "p53"), paper("5", "ERK2"))
	s.expect("q 1 match", "q 3 match", "q 4 match")

	s.edit("queries: {}")
	s.publish(paper("4", "nothing"), paper("6", "p53"))
	s.edit("queries: {q: p53}")
	s.publish(paper("4", "p53"), paper("6", "p53"), paper("7", "p53"))
	s.expect("q 1 match", "q 3 match", "q 4 match", "q 7 match")
	if s.metric("alert_file_ok") != 1 {
		t.Error("the file still counts as bad")
	}
}

func TestChangedTextKeepsTheStart(t *testing.T) {
	t.Parallel()
	s := newStream(t, "queries: {q: ERK2}").open()
	s.publish(paper("1", "ERK2"))
	write(t, s.path, "queries: {q: ERK2 OR p53}")
	s.open().follow().expect("q 1 match")
}

func TestOpenRefusesWhatWouldLoseAlerts(t *testing.T) {
	t.Parallel()
	s := newStream(t, erk2).open()
	s.Check(s.alerts.store.exec(s.Context, `UPDATE alert_format SET format = 2`))
	for want, alertsTopic := range map[string]kafka.Topic{
		"is compacted": {Name: "a", Compacted: true}, "max.message.bytes": {Name: "a", MaxBytes: 1000}, "alerts of format 2": {},
	} {
		config := s.alerts.config
		config.AlertsTopic = alertsTopic
		if _, err := Open(s.Context, config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, not %q", err, want)
		}
	}
}

func TestLargestAlertFitsTheSmallestTopic(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("\x01", 5000)
	s := newStream(t, "queries: {q: 'type:Binding OR"+strings.Repeat("\u2003", 9000)+"ERK2'}").open().follow()
	r := binding("1", false)
	r.Summary.Abstract += strings.Repeat(" ERK2 <&>.", 10_000)
	r.Summary.Title, r.Summary.Metadata = long, schemas.Metadata{DOI: long, Journal: long, Published: long, Added: long, Authors: slices.Repeat([]string{long}, 11)}
	s.publish(r)
	record := s.delivered()[0]
	if alert, err := schemas.DecodeAlert(record.Value); err != nil || !alert.Truncated || record.Size() > minTopicBytes {
		t.Errorf("the alert has %d bytes (%v)", record.Size(), err)
	}
}
