package query

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bioevents/bioevents/internal/aminoacid"
)

// minStem is the fewest letters before a star. Fewer would stand for much of the vocabulary.
const minStem = 3

var (
	articleFields = []string{"published", "added", "journal", "pubtype", "mesh", "pmid", "retracted"}
	fieldNames    = append([]string{
		"type", "genia", "mlee", "theme", "cause", "site", "gene", "negated", "speculated", "nested", "confidence",
	}, articleFields...)

	// otherNames are what people may call a field.
	otherNames = map[string]string{"year": "published", "date": "published", "pt": "pubtype", "publicationtype": "pubtype"}

	// nameFields are those whose values are compared as names.
	nameFields = map[string]node{
		"gene": {op: opGene, prefix: keyGene}, "theme": {op: opRole, prefix: keyTheme},
		"cause": {op: opRole, prefix: keyCause}, "site": {op: opRole, prefix: keySite},
		"journal": {op: opFact, prefix: keyJournal}, "pubtype": {op: opFact, prefix: keyPubType},
		"mesh": {op: opFact, prefix: keyMeSH},
	}
	flagFields = map[string]node{
		"negated": {op: opNegated}, "speculated": {op: opFlag, keys: []string{keySpeculated}},
		"nested": {op: opFlag, keys: []string{keyNested}}, "retracted": {op: opFact, keys: []string{keyRetracted}},
	}

	// misplacedStar spares the names of alleles, such as HLA-B*57.
	misplacedStar = regexp.MustCompile(`\*[^0-9*]`)
	pubMedTag     = regexp.MustCompile(`(?i)\[(tiab|ti|ab|tw|mh|majr|pt|ta|dp|au|all|title.*|mesh.*|journal|author|publication)\]?$`)
)

func startsWithField(word string) bool {
	name, _, ok := strings.Cut(strings.ToLower(word), ":")
	return ok && slices.Contains(fieldNames, name)
}

func checkField(name token, inEvent bool) *Error {
	switch {
	case inEvent && slices.Contains(articleFields, name.text):
		return mistake(name, "%s: is about the article, so it belongs outside event(…)", name.text)
	case slices.Contains(fieldNames, name.text):
		return nil
	case name.text == "event":
		return mistake(name, "write event(…) with no colon, or type: for a type of event")
	}
	meant, ok := otherNames[NameKey(name.text)]
	if !ok {
		meant = nearest(name.text, fieldNames)
	}
	if meant != "" {
		return mistake(name, "there is no field %.40q; did you mean %s:?", name.text, meant)
	}
	return mistake(name, "there is no field %.40q; put text with a colon in quotes, or use one of %s", name.text, strings.Join(fieldNames, ", "))
}

// term reads a value of a field or, if that is the zero token, words.
func term(field, value token) (*node, *Error) {
	if value.kind == tokenWord && (field.kind != tokenField || value.start > field.end) {
		if err := checkHabits(value); err != nil {
			return nil, err
		}
	}
	if value.kind == tokenWord && isList(field.text, value.text) {
		return nil, mistake(value, "write several values as %s:(A OR B), or put one that has a comma in quotes", field.text)
	}
	if flag, ok := flagFields[field.text]; ok {
		return flagTerm(&flag, field.text, value)
	}
	switch field.text {
	case "pmid":
		if strings.TrimSpace(value.text) == "" {
			return nil, mistake(value, "pmid: needs a value")
		}
		return &node{op: opFact, keys: []string{pmidKey(strings.TrimSpace(value.text))}}, nil
	case "published":
		return dateTerm(keyPublished, value)
	case "added":
		return dateTerm(keyAdded, value)
	case "confidence":
		return confidenceTerm(value)
	}
	key, open := NameKey(value.text), strings.HasSuffix(value.text, "*")
	switch {
	case key == "":
		return nil, mistake(value, "there is no letter or digit here to look for")
	case field.text == "":
		return phraseTerm(value, open)
	case open:
		return nil, mistake(value, "a star works only on words, not in %s:", field.text)
	case value.kind == tokenWord && strings.HasPrefix(value.text, "'"):
		return nil, mistake(value, "use double quotes")
	}
	if n, ok := nameFields[field.text]; ok {
		n.name, n.keys = value.text, []string{n.prefix + key}
		if coded := codedSite(key); n.prefix == keySite && coded != key {
			n.keys = append(n.keys, keySite+coded)
		}
		return &n, nil
	}
	return typeTerm(value)
}

// isList reports whether a value looks like several, which as one would quietly find nothing. 1,25-D3 does not.
func isList(field, value string) bool {
	_, isName := nameFields[field]
	_, rest, found := strings.Cut(value, ",")
	return found && (field == "pmid" || isName && (rest == "" || !isDigit(rest[0])))
}

// codedSite writes the key of Ser473 or pS473 as that of S473, which a site has however its article spells it.
func codedSite(key string) string {
	name := strings.TrimRight(key, "0123456789")
	if code := aminoacid.Code(name); code != "" {
		return NameKey(code) + key[len(name):]
	}
	if name == "ps" || name == "pt" || name == "py" {
		return key[1:]
	}
	return key
}

// checkHabits refuses the syntax of other search engines, which as words would quietly find something else.
func checkHabits(word token) *Error {
	switch text := strings.ToLower(word.text); {
	case text == "or" || text == "not":
		return mistake(word, "write %s in capitals, or put the word in quotes", strings.ToUpper(text))
	case len(text) > 1 && (text[0] == '-' || text[0] == '!') && !isDigit(text[1]) && NameKey(text) != "":
		return mistake(word, "to leave something out, write NOT before it")
	case strings.HasPrefix(text, "'") || strings.HasPrefix(text, "‘"):
		return mistake(word, "use double quotes")
	case pubMedTag.MatchString(text):
		return mistake(word, "PubMed's [tags] are not read here; fields are written as in journal:Nature")
	}
	name, _, _ := strings.Cut(strings.NewReplacer(">", "=", "<", "=").Replace(strings.ToLower(word.text)), "=")
	if len(name) < len(word.text) && slices.Contains(fieldNames, name) {
		return mistake(word, "put a colon after %s", name)
	}
	return nil
}

func phraseTerm(value token, open bool) (*node, *Error) {
	p := newPhrase(value.text, open)
	if open && len(p.compounds[len(p.compounds)-1].whole) < minStem {
		return nil, mistake(value, "a star needs at least %d letters before it", minStem)
	}
	if misplacedStar.MatchString(value.text) {
		return nil, mistake(value, "a star works only at the end of a word or a phrase")
	}
	return &node{op: opPhrase, phrase: p}, nil
}

func typeTerm(value token) (*node, *Error) {
	if value.kind == tokenQuoted || knownType(value.text) {
		return &node{op: opType, keys: []string{typeKey(value.text)}}, nil
	}
	if meant := nearest(value.text, eventTypes); meant != "" {
		return nil, mistake(value, "there is no event type %.40q; did you mean %s?", value.text, meant)
	}
	return nil, mistake(value, "there is no event type %.40q; put a type of your own model in quotes, or use one of %s",
		value.text, strings.Join(eventTypes, ", "))
}

func flagTerm(flag *node, name string, value token) (*node, *Error) {
	// The group tells these from a NOT or an OR that was written, which can be about the whole article.
	asOne := func(n *node) *node { return &node{op: opAnd, children: []*node{n}} }
	switch strings.ToLower(value.text) {
	case "true", "yes":
		return flag, nil
	case "false", "no":
		return asOne(not(flag)), nil
	case "any":
		return asOne(grouped(opOr, []*node{flag, not(flag)})), nil
	}
	return nil, mistake(value, "%s: takes true, false or any", name)
}

func confidenceTerm(value token) (*node, *Error) {
	floor, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimLeft(value.text, ">=≥"), ".."), 64)
	if inRange := 0 <= floor && floor <= 1; err != nil || !inRange {
		return nil, mistake(value, "confidence: takes the lowest that you accept, from 0 to 1, as in confidence:0.8")
	}
	return &node{op: opConfidence, floor: floor}, nil
}

func dateTerm(prefix string, value token) (*node, *Error) {
	text := strings.ReplaceAll(value.text, "/", "-")
	date := strings.TrimLeft(text, "<>=")
	comparison := text[:len(text)-len(date)]
	from, to, isRange := strings.Cut(date, "..")
	if !isRange {
		to = from
	}
	earliest, latest := time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(lastYear, 12, 31, 0, 0, 0, 0, time.UTC)
	first, _, fromOK := Period(from)
	_, last, toOK := Period(to)
	switch {
	case comparison == ">":
		first, last = last.AddDate(0, 0, 1), latest
	case comparison == "<":
		first, last = earliest, first.AddDate(0, 0, -1)
	case comparison == ">=" || to == "" && fromOK:
		last, toOK = latest, true
	case comparison == "<=" || from == "" && toOK:
		first, fromOK = earliest, true
	case comparison != "":
		fromOK = false
	}
	switch {
	case !fromOK || !toOK || isRange && comparison != "":
		return nil, mistake(value, "write a date as 2024, 2024-03 or 2024-03-15, and a range as 2020..2024, 2020.. or ..2024; years run from %d to %d",
			firstYear, lastYear)
	case last.Before(first):
		return nil, mistake(value, "this range ends before it starts")
	}
	return &node{op: opFact, keys: periodKeys(prefix, first, last)}, nil
}
