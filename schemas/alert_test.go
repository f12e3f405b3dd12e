package schemas_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/bioevents/bioevents/schemas"
)

func sampleAlert() schemas.Alert {
	article, events, _ := sample()
	return schemas.Alert{
		ID: schemas.AlertID("erk2", article.PMID, schemas.AlertRetraction), Type: schemas.AlertRetraction,
		Follows: schemas.AlertID("erk2", article.PMID, schemas.AlertMatch), Timestamp: time.Date(2026, 3, 5, 8, 0, 0, 0, time.UTC),
		Query: schemas.AlertQuery{Name: "erk2", Text: "ERK2 type:Phosphorylation"},
		PMID:  article.PMID, Title: article.Title, Authors: article.Authors, Journal: article.Journal, DOI: article.DOI,
		Published: article.Published, Added: article.Added, Events: events[:1], Truncated: true,
		Evidence: []schemas.Evidence{{Field: schemas.FieldAbstract, Span: events[0].Sentence.Span, Marks: []schemas.Span{events[0].Trigger}}},
	}
}

func TestStoredAlertIsReadAndWrittenByteForByte(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1/alert.json")
	if err != nil {
		t.Fatal(err)
	}
	want := sampleAlert()
	if got, err := want.MarshalJSON(); err != nil || !bytes.Equal(got, bytes.TrimSpace(stored)) {
		t.Errorf("wrote %s (%v)", got, err)
	}
	if got, err := schemas.DecodeAlert(stored); err != nil || !reflect.DeepEqual(*got, want) {
		t.Errorf("read %+v (%v)", got, err)
	}
	var nested struct{ Events []json.RawMessage }
	if err := errors.Join(validate(t, schemas.AlertSchema, stored), json.Unmarshal(stored, &nested)); err != nil {
		t.Fatal(err)
	}
	if err := validate(t, schemas.EventSchema, nested.Events[0]); err != nil {
		t.Error(err)
	}
}

func TestAlertSchemaRefusesWhatIsWrong(t *testing.T) {
	message, _ := sampleAlert().MarshalJSON()
	for old, replacement := range map[string]string{
		`"retraction"`: `"match"`, `"follows"`: `"other"`, `"marks"`: `"other"`, `"name":"erk2"`: `"name":"a/b"`, `"kind":"alert"`: `"kind":"event"`,
	} {
		if validate(t, schemas.AlertSchema, []byte(strings.Replace(string(message), old, replacement, 1))) == nil {
			t.Errorf("the schema allows %s in place of %s", replacement, old)
		}
	}
}

func TestDecodeAlertRefusesOtherMessages(t *testing.T) {
	for _, message := range []string{`{"kind":"event","format":1}`, `{"kind":"alert","format":2,"pmid":7}`} {
		if _, err := schemas.DecodeAlert([]byte(message)); !errors.Is(err, schemas.ErrUnknownMessage) {
			t.Errorf("%s gave %v", message, err)
		}
	}
}

func TestBareAlertHasItsListsAndNoOptionalField(t *testing.T) {
	const want = `{"kind":"alert","id":"","type":"","timestamp":"0001-01-01T00:00:00Z","query":{"name":"","text":""},"pmid":"","title":"",` +
		`"evidence":[],"events":[],"format":1}`
	if got, err := json.Marshal(schemas.Alert{}); err != nil || string(got) != want {
		t.Errorf("got %s (%v)", got, err)
	}
}
