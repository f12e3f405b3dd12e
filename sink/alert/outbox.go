package alert

import (
	"context"
	"database/sql"
	"time"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/index"
)

const (
	lettersAtOnce = 500
	// A letter that was refused is set aside for four times as long each time, from the first to the longest.
	firstAside   = 5 * time.Second
	longestAside = 6 * time.Hour
)

// topicDestination cannot be a webhook's, all of which start with webhookDestination.
const (
	topicDestination   = "topic"
	webhookDestination = "webhook:"
)

// letter is an alert that a destination is owed.
type letter struct {
	seq             int64
	id, query, pmid string
	alertType       schemas.AlertType
	body            []byte
	// aside is how long it was last set aside for.
	aside time.Duration
}

// outbox is one destination's letters. They are added in the transaction that applies their article.
type outbox struct {
	store
	destination string
}

// due returns the oldest letters, without those that are set aside, or that follow one about the same article that is.
func (o outbox) due(ctx context.Context, now time.Time) ([]letter, error) {
	return collect(ctx, o.Reader(), func(rows *sql.Rows) (l letter, _ error) {
		err := rows.Scan(&l.seq, &l.query, &l.pmid, &l.alertType, &l.body, &l.aside)
		l.id = schemas.AlertID(l.query, l.pmid, l.alertType)
		return l, err
	}, `SELECT h.seq, h.query, h.pmid, h.type, h.body, o.aside FROM alert_outbox o CROSS JOIN alert_history h ON h.seq = o.seq
		WHERE o.destination = ?1 AND o.due <= ?2 AND (h.type = 'match' OR NOT EXISTS (
			SELECT 1 FROM alert_history earlier CROSS JOIN alert_outbox held ON held.destination = ?1 AND held.seq = earlier.seq
			WHERE earlier.pmid = h.pmid AND earlier.query = h.query AND earlier.seq < h.seq AND held.due > ?2))
		ORDER BY o.seq LIMIT ?3`, o.destination, now.UnixMilli(), lettersAtOnce)
}

// nextDue returns when to look again for letters that are set aside.
func (o outbox) nextDue(ctx context.Context, now time.Time) (time.Time, error) {
	var next int64
	err := o.Reader().QueryRowContext(ctx, `SELECT coalesce(min(due), ?) FROM alert_outbox WHERE destination = ? AND due > ?`,
		now.Add(longestAside).UnixMilli(), o.destination, now.UnixMilli()).Scan(&next)
	return time.UnixMilli(next), err
}

func (o outbox) remove(ctx context.Context, letters []letter) error {
	if len(letters) == 0 {
		return nil
	}
	return o.Write(ctx, func(tx *index.Tx) error {
		for _, l := range letters {
			if _, err := tx.ExecContext(ctx, `DELETE FROM alert_outbox WHERE destination = ? AND seq = ?`, o.destination, l.seq); err != nil {
				return err
			}
		}
		return nil
	})
}

func (o outbox) setAside(ctx context.Context, l letter, now time.Time) error {
	aside := min(max(4*l.aside, firstAside), longestAside)
	return o.exec(ctx, `UPDATE alert_outbox SET aside = ?, due = ? WHERE destination = ? AND seq = ?`,
		aside, now.Add(aside).UnixMilli(), o.destination, l.seq)
}

// bringBack makes every letter due, for a receiver that may have been mended.
func (o outbox) bringBack(ctx context.Context) error {
	return o.exec(ctx, `UPDATE alert_outbox SET due = 0 WHERE destination = ? AND due > 0`, o.destination)
}

// backlog is what one destination is owed.
type backlog struct {
	destination string
	letters     int
	oldest      time.Time
}

func (s store) backlogs(ctx context.Context) ([]backlog, error) {
	return collect(ctx, s.Reader(), func(rows *sql.Rows) (b backlog, _ error) {
		var raised int64
		err := rows.Scan(&b.destination, &b.letters, &raised)
		b.oldest = time.UnixMilli(raised)
		return b, err
	}, `SELECT destination, letters, (SELECT raised FROM alert_history WHERE seq = first)
		FROM (SELECT destination, count(*) AS letters, min(seq) AS first FROM alert_outbox GROUP BY destination)`)
}
