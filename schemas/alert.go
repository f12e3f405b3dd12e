package schemas

import (
	"crypto/sha256"
	_ "embed" // for the JSON Schema
	"encoding/hex"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// AlertSchema is the JSON Schema of an Alert. It stands alone, and allows unknown fields.
//
//go:embed v1/alert.schema.json
var AlertSchema string

// AlertType says why an alert was sent.
type AlertType string

// A match may be followed by one retraction and one deletion.
const (
	AlertMatch      AlertType = "match"
	AlertRetraction AlertType = "retraction"
	AlertDeletion   AlertType = "deletion"
)

// Alert is a message of the alerts topic, and the body of a webhook's request. A follow-up repeats the article and
// the evidence of the match that it follows.
type Alert struct {
	ID   string    `json:"id"`
	Type AlertType `json:"type"`
	// Follows is the id of the match, in a retraction or a deletion.
	Follows string `json:"follows,omitempty"`
	// Timestamp is when the alert was raised.
	Timestamp time.Time  `json:"timestamp"`
	Query     AlertQuery `json:"query"`

	PMID      string   `json:"pmid"`
	Title     string   `json:"title"`
	Authors   []string `json:"authors,omitempty"`
	Journal   string   `json:"journal,omitempty"`
	DOI       string   `json:"doi,omitempty"`
	Published string   `json:"published,omitempty"`
	Added     string   `json:"added,omitempty"`

	Evidence []Evidence `json:"evidence"`
	// Events are those that met the query's conditions on events. A follow-up has none.
	Events []Event `json:"events"`
	// Truncated says that something was cut to keep the message small.
	Truncated bool `json:"truncated,omitzero"`
}

// AlertQuery is a standing query, as it read when the article matched.
type AlertQuery struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Evidence is a stretch of an article that shows why it matched.
type Evidence struct {
	Field Field `json:"field"`
	Span
	// Marks are the words that matched, in order and not overlapping. They too count from the field's start.
	Marks []Span `json:"marks"`
}

// AlertID returns an alert's id: 32 hexadecimal digits of a SHA-256 hash. It is the same at every delivery, and in
// an index that was built again.
func AlertID(queryName, pmid string, alertType AlertType) string {
	sum := sha256.Sum256(preimage{}.text(queryName).text(pmid).text(string(alertType)))
	return hex.EncodeToString(sum[:16])
}

// alertFields has no MarshalJSON, which a struct that embeds it would take for its own.
type alertFields Alert

// MarshalJSON returns the message of kind "alert", on one line.
func (a Alert) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Kind string `json:"kind"`
		alertFields
		Format int `json:"format"`
	}{"alert", alertFields(a), Format}, jsontext.AllowInvalidUTF8(true))
}

// DecodeAlert reads a record of the alerts topic or a webhook's body. Unknown fields are ignored.
func DecodeAlert(value []byte) (*Alert, error) {
	var found head
	if err := unmarshal(value, &found); err != nil {
		return nil, err
	}
	if found != (head{"alert", Format}) {
		return nil, fmt.Errorf(`%w: its kind is %.40q and its format %d, not "alert" and %d`, ErrUnknownMessage, found.Kind, found.Format, Format)
	}
	var alert Alert
	if err := unmarshal(value, &alert); err != nil {
		return nil, err
	}
	return &alert, nil
}
