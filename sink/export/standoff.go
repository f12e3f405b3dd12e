package export

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

const (
	// maxStem leaves room in a file name of 255 bytes, and in an archive's plain header of 100.
	maxStem          = 90
	reasonLostParent = "nested in an event below the confidence floor"
)

// standoffExtensions are the files of one article, in the order of standoffFiles.
var standoffExtensions = [...]string{".txt", ".a1", ".a2"}

// fileStore is where standoff's files go.
type fileStore interface {
	put(name string, content []byte) error
	// withdraw removes a file that was put, if it can.
	withdraw(name string) error
	finish() error
	abort()
}

// corpus writes the BioNLP shared tasks' three files for each article.
type corpus struct {
	fileStore
	report *Report
}

func (w *corpus) write(s *selection) error {
	stem := fileStem(s.Summary.PMID)
	if s.Summary.Status != schemas.StatusCurrent {
		w.report.leaveOut(reasonRetracted, s.count)
		for _, extension := range standoffExtensions {
			if err := w.withdraw(stem + extension); err != nil {
				return err
			}
		}
		return nil
	}
	for i, content := range standoffFiles(&s.Summary, w.withoutOrphans(s)) {
		if err := w.put(stem+standoffExtensions[i], content); err != nil {
			return err
		}
	}
	return nil
}

// withoutOrphans leaves out the events that would stand alone, as facts, only because what governs them is missing.
func (w *corpus) withoutOrphans(s *selection) []*schemas.Event {
	events := s.whole()
	outermost, held := make([]bool, len(s.Events)), make([]bool, len(s.Events))
	for _, e := range events {
		outermost[s.index[e.ID]] = len(e.Parents) == 0
	}
	s.spread(held, outermost, nestedIDs)
	for i := range held {
		if s.chosen[i] && !held[i] {
			w.report.leaveOut(reasonLostParent, 1)
		}
	}
	return slices.DeleteFunc(events, func(e *schemas.Event) bool { return !held[s.index[e.ID]] })
}

// fileStem turns any PMID into a name of its own that is no path, option or hidden file.
func fileStem(pmid string) string {
	var stem []byte
	for i, b := range []byte(pmid) {
		if '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || b == '_' || i > 0 && (b == '-' || b == '.') {
			stem = append(stem, b)
		} else {
			stem = fmt.Appendf(stem, "%%%02X", b)
		}
	}
	if len(stem) == 0 || len(stem) > maxStem {
		sum := sha256.Sum256([]byte(pmid))
		return fmt.Sprintf("%.*s~%x", maxStem-33, stem, sum[:16])
	}
	return string(stem)
}

func standoffFiles(summary *schemas.Summary, events []*schemas.Event) [len(standoffExtensions)][]byte {
	var text, given, found []byte
	for _, field := range [...]string{summary.Title, summary.Abstract} {
		if field != "" {
			text = append(append(text, oneLine(field)...), '\n')
		}
	}
	a := annotate(summary, events)
	references := 0
	for i := range a.marks {
		m, file := &a.marks[i], &given
		// The shared tasks give systems the proteins, and leave genia's other entities to be found.
		if m.trigger || m.Type == "Entity" {
			file = &found
		}
		*file = fmt.Appendf(*file, "%s\t%s %d %d\t%s\n", m.id, oneWord(m.Type), a.offset(m), a.offset(m)+m.End-m.Start, oneLine(m.Text))
		for _, id := range identifiers(&m.Entity) {
			references++
			*file = fmt.Appendf(*file, "N%d\tReference %s %s\t%s\n", references, m.id, oneWord(id), oneLine(m.Name))
		}
	}
	return [...][]byte{text, given, appendModifiers(appendEvents(found, a.links), a.links)}
}

func appendEvents(file []byte, links []link) []byte {
	for _, l := range links {
		file = fmt.Appendf(file, "%s\t%s:%s", l.id, oneWord(l.event.Type), l.trigger)
		seen := map[string]int{}
		for _, argument := range l.arguments {
			role := oneWord(argument.Role)
			if seen[role]++; seen[role] > 1 {
				role += strconv.Itoa(seen[role])
			}
			file = fmt.Appendf(file, " %s:%s", role, argument.ID)
		}
		file = append(file, '\n')
	}
	return file
}

func appendModifiers(file []byte, links []link) []byte {
	number := 0
	for _, l := range links {
		if l.event.Negated {
			number++
			file = fmt.Appendf(file, "M%d\tNegation %s\n", number, l.id)
		}
		if l.event.Speculated {
			number++
			file = fmt.Appendf(file, "M%d\tSpeculation %s\n", number, l.id)
		}
	}
	return file
}

func oneWord(text string) string { return strings.ReplaceAll(oneLine(text), " ", "_") }
