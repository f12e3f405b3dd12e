package export

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/export/indra"
)

const (
	tableHeader = "pmid\tstatus\tevent_id\ttype\ttrigger\tcause\tcause_ids\ttheme\ttheme_ids\tother_arguments\tnegated\tspeculated\t" +
		"confidence\tgoverned_by\tstatements\tsentence\tsection\tfield\ttrigger_start\ttrigger_end\tjournal\tpublished\tdoi\tscheme\tmodel\n"
	tableCutShort = "INCOMPLETE: this export failed or was interrupted\n"
	// listSeparator stands between the values of one cell.
	listSeparator = " | "
)

// table writes a row for each chosen event.
type table struct {
	out     io.Writer
	rows    []byte
	started bool
}

func newTable(out io.Writer, _ *Report) encoder { return &table{out: out, rows: []byte(tableHeader)} }

func (t *table) write(s *selection) error {
	reading := indra.Read(s.Result, 0)
	for i := range s.Events {
		if !s.chosen[i] {
			continue
		}
		e := &s.Events[i]
		cause, theme, others := splitArguments(e)
		for _, cell := range [...]string{
			s.Summary.PMID, string(s.Summary.Status), e.ID, e.Type, e.Trigger.Text,
			joined(cause, describeArgument), joined(cause, argumentIDs), joined(theme, describeArgument), joined(theme, argumentIDs),
			joined(others, describeRole), strconv.FormatBool(e.Negated), strconv.FormatBool(e.Speculated), confidence(e),
			governedBy(s, e), strings.Join(reading.Describe(i), listSeparator),
			e.Sentence.Text, e.Sentence.Section, string(e.Sentence.Field), strconv.Itoa(e.Trigger.Start), strconv.Itoa(e.Trigger.End),
			s.Summary.Journal, s.Summary.Published, s.Summary.DOI, e.Scheme, e.Model,
		} {
			t.rows = append(appendCell(t.rows, cell), '\t')
		}
		t.rows[len(t.rows)-1] = '\n'
	}
	return t.finish()
}

func (t *table) finish() error {
	if len(t.rows) == 0 {
		return nil
	}
	_, err := t.out.Write(t.rows)
	t.rows, t.started = t.rows[:0], true
	return err
}

func (t *table) abort() {
	if t.started {
		_, _ = io.WriteString(t.out, tableCutShort) // The output may be what failed.
	}
}

func splitArguments(e *schemas.Event) (cause, theme, others []schemas.Argument) {
	for _, a := range e.Arguments {
		switch a.Role {
		case "Cause":
			cause = append(cause, a)
		case "Theme":
			theme = append(theme, a)
		default:
			others = append(others, a)
		}
	}
	return cause, theme, others
}

// joined keeps a place for each argument, so that names and ids line up, unless none has a value.
func joined(arguments []schemas.Argument, value func(schemas.Argument) string) string {
	values := make([]string, len(arguments))
	for i, a := range arguments {
		values[i] = value(a)
	}
	if cmp.Or(values...) == "" {
		return ""
	}
	return strings.Join(values, listSeparator)
}

func argumentIDs(a schemas.Argument) string {
	if a.Entity == nil {
		return ""
	}
	return strings.Join(identifiers(a.Entity), " ")
}

func describeArgument(a schemas.Argument) string {
	if a.Entity != nil {
		return a.Entity.Text
	}
	return describeEvent(a.Event)
}

func describeRole(a schemas.Argument) string { return a.Role + ": " + describeArgument(a) }

func describeEvent(e *schemas.Structure) string {
	var text strings.Builder
	if e.Speculated {
		text.WriteString("maybe ")
	}
	if e.Negated {
		text.WriteString("not ")
	}
	text.WriteString(e.Type + "[" + e.Trigger.Text + "](")
	for i, a := range e.Arguments {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(describeRole(a))
	}
	return text.String() + ")"
}

// governedBy writes out the outermost events that hold e, so that its row can be read alone.
func governedBy(s *selection, e *schemas.Event) string {
	if len(e.Parents) == 0 {
		return ""
	}
	var outermost []string
	lost := false
	for _, i := range s.above(e) {
		outer := &s.Events[i]
		cut := s.lostParent(outer)
		if outer != e && (cut || len(outer.Parents) == 0) {
			outermost = append(outermost, describeEvent(&outer.Structure))
		}
		lost = lost || cut
	}
	if lost {
		outermost = append(outermost, "an event below the confidence floor")
	}
	return strings.Join(slices.Compact(outermost), listSeparator)
}

// monthAndNumber matches the names, such as Oct-4, SEPT2 and MARCH1, that a spreadsheet turns into dates.
var monthAndNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(jan|feb|mar|march|apr|april|may|jun|jul|aug|sep|sept|oct|nov|dec)[- ]?\d+([-/]\d+)?$`)
})

// looksLikeDate keeps most cells from the regular expression, which is slow (BenchmarkFormats).
func looksLikeDate(text string) bool {
	return len(text) >= len("oct4") && len(text) < len("march-00/00") && text[0] > '9' && text[len(text)-1] <= '9' && monthAndNumber().MatchString(text)
}

// appendCell writes text so that a spreadsheet takes it for one cell, and never for a formula.
func appendCell(row []byte, text string) []byte {
	text = oneLine(text)
	if startsFormula(text) || looksLikeDate(text) {
		text = "'" + text
	}
	if !needsQuotes(text) {
		return append(row, text...)
	}
	return append(append(append(row, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func startsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

// needsQuotes also guards against an import that splits at commas and semicolons as well as tabs.
func needsQuotes(text string) bool {
	for {
		at := strings.IndexAny(text, `",;`)
		if at < 0 {
			return false
		}
		if text[at] == '"' || startsFormula(text[at+1:]) {
			return true
		}
		text = text[at+1:]
	}
}
