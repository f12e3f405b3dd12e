package query

import (
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/bioevents/bioevents/schemas"
)

// A key is a fact about an article or an event: a word, or one of these prefixes and a value. Conditions test keys
// and an index stores them, so a change to how keys are made needs a new index format.
const (
	keyArticle   = "_"
	keyGene      = "_g"
	keyJournal   = "_j"
	keyPubType   = "_y"
	keyMeSH      = "_m"
	keyPMID      = "_i"
	keyRetracted = "_r"
	keyPublished = "_p"
	keyAdded     = "_a"

	keyEvent      = "_e"
	keyType       = "_t"
	keyTheme      = "_h"
	keyCause      = "_c"
	keySite       = "_s"
	keySpeculated = "_q"
	keyNested     = "_n"
	// keyConfidence is followed by the twentieth in which an article's highest confidence lies.
	keyConfidence = "_f"
	// keyNegated stands before each key that an article has from a negated event.
	keyNegated = "_x"
)

// KeySymbols are the only ASCII characters in a key besides lower-case letters and digits.
const KeySymbols = "_."

const (
	confidenceSteps = 20
	// maxEnding is the most closing words by which a thing other than a gene is found.
	maxEnding = 4
)

func confidenceStep(confidence float64) int {
	return int(min(max(confidence, 0), 1) * confidenceSteps)
}

func confidenceKey(step int) string { return keyConfidence + string(rune('a'+step)) }

// pmidKey is exact, since PMIDs that differ in case or punctuation are different articles.
func pmidKey(pmid string) string {
	if strings.Trim(pmid, "0123456789") == "" {
		return keyPMID + pmid
	}
	return keyPMID + "x" + hex.EncodeToString([]byte(pmid))
}

// IsGene reports whether an entity is a gene, a protein or a family of them, under either scheme.
func IsGene(entity *schemas.Entity) bool {
	return entity.Name != "" || entity.Type == "Gene_or_gene_product" || entity.Type == "Protein"
}

// spellings returns the name keys that an entity answers to. A gene must be named whole, since "IL-6 receptor"
// and "anti-TNF" are other things than IL-6 and TNF. Anything else also answers to its last words.
func spellings(entity *schemas.Entity) []string {
	units := split(entity.Text)
	names := []string{squash(units)}
	if entity.Name != "" {
		names = append(names, NameKey(entity.Name))
	}
	if entity.Residue != "" {
		residue := NameKey(entity.Residue)
		names = append(names, residue)
		if entity.Position != 0 {
			names = append(names, fmt.Sprint(residue, entity.Position))
		}
	}
	if !IsGene(entity) {
		for i := max(1, len(units)-maxEnding); i < len(units); i++ {
			if !units[i].bound {
				names = append(names, squash(units[i:]))
			}
		}
	}
	return names
}

// roleKey returns the prefix for a role, numbered or not, or "" if queries cannot name it.
func roleKey(role string) string {
	switch strings.TrimRight(role, "0123456789") {
	case "Theme":
		return keyTheme
	case "Cause":
		return keyCause
	case "Site":
		return keySite
	}
	return ""
}

// participants calls yield with the entity that fills a role. If an event fills it, they are that event's themes
// and the process itself: "blocks ERK2 phosphorylation" has the theme ERK2, and "induces apoptosis" has apoptosis.
func participants(argument *schemas.Argument, yield func(*schemas.Entity)) {
	if argument.Entity != nil {
		yield(argument.Entity)
	}
	if argument.Event == nil {
		return
	}
	if !strings.HasSuffix(argument.Event.Type, "egulation") {
		yield(&schemas.Entity{Span: processName(argument.Event)})
	}
	for i := range argument.Event.Arguments {
		if inner := &argument.Event.Arguments[i]; roleKey(inner.Role) == keyTheme {
			participants(inner, yield)
		}
	}
}

// processName is an event's trigger, with the entity that stands directly before it, as in "cell proliferation".
func processName(event *schemas.Structure) schemas.Span {
	for _, argument := range event.Arguments {
		if e := argument.Entity; e != nil && e.End+1 == event.Trigger.Start {
			return schemas.Span{Text: e.Text + " " + event.Trigger.Text, Start: e.Start, End: event.Trigger.End}
		}
	}
	return event.Trigger
}

// everyEntity calls yield with the entities of an event, in any role and at any depth.
func everyEntity(event *schemas.Structure, yield func(*schemas.Entity)) {
	for _, argument := range event.Arguments {
		if argument.Entity != nil {
			yield(argument.Entity)
		}
		if argument.Event != nil {
			everyEntity(argument.Event, yield)
		}
	}
}

// The years that a date may have.
const (
	firstYear = 1600
	lastYear  = 2199
)

// Period reads an ISO date, which may be partial or have a time after it, and returns its first and last day.
func Period(date string) (first, last time.Time, ok bool) {
	const day = len(time.DateOnly)
	if len(date) > day && (date[day] == 'T' || date[day] == ' ') {
		date = date[:day]
	}
	layout, years, months, days := "2006", 1, 0, -1
	switch strings.Count(date, "-") {
	case 1:
		layout, years, months = "2006-1", 0, 1
	case 2:
		layout, years, days = "2006-1-2", 0, 0
	}
	if date == "" {
		return first, last, false
	}
	first, err := time.Parse(layout, date)
	return first, first.AddDate(years, months, days), err == nil && firstYear <= first.Year() && first.Year() <= lastYear
}

// calendar lists the periods that a day is filed under: century, decade, year, month and day. The key of each
// is the first digits of the day.
var calendar = [...]struct{ digits, years, months, days int }{{2, 100, 0, 0}, {3, 10, 0, 0}, {4, 1, 0, 0}, {6, 0, 1, 0}, {8, 0, 0, 1}}

const dayDigits = "20060102"

// periodKeys returns the fewest keys that cover the days from first to last.
func periodKeys(prefix string, first, last time.Time) (keys []string) {
	for day := first; !day.After(last); {
		digits, eve := day.Format(dayDigits), day.AddDate(0, 0, -1).Format(dayDigits)
		for _, period := range calendar {
			next := day.AddDate(period.years, period.months, period.days)
			if startsHere := digits[:period.digits] != eve[:period.digits]; startsHere && !next.After(last.AddDate(0, 0, 1)) {
				keys, day = append(keys, prefix+digits[:period.digits]), next
				break
			}
		}
	}
	return keys
}
