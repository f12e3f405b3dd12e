//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/bioevents/bioevents/internal/atomicfile"
)

const (
	beginMarker = "<!-- make bench writes from here -->\n"
	endMarker   = "<!-- to here -->\n"
	chartName   = "speed.svg"
)

// report is a finished run.
type report struct {
	setting string
	rows    []row
	results results
}

// number writes a whole number with commas.
func number(value float64) string {
	return message.NewPrinter(language.English).Sprintf("%.0f", value)
}

// rounded keeps three digits, and at most two decimals.
func rounded(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	switch size := math.Abs(value); {
	case size < 10:
		return fmt.Sprintf("%.2f", value)
	case size < 100:
		return fmt.Sprintf("%.1f", value)
	}
	return number(value)
}

func (r *report) tables() string {
	text := r.setting + "\n\n| row | what | measured | range | must | goal | reaches |\n|---|---|--:|--:|--:|--:|---|\n"
	for _, row := range r.rows {
		figures := row.figures(r.results)
		figure, reached := median(figures), "**neither**"
		if row.meets(figure, row.goal) {
			reached = "goal"
		} else if row.meets(figure, row.must) {
			reached = "must"
		}
		text += fmt.Sprintf("| `%s` | %s | **%s%s** | %s to %s | %v%[4]s | %[8]v%[4]s | %[9]s |\n", row.name, row.what,
			rounded(figure), row.unit, rounded(slices.Min(figures)), rounded(slices.Max(figures)), row.must, row.goal, reached)
	}
	text += "\n| side | tokens per CPU-second | notes |\n|---|--:|---|\n"
	for _, s := range sides {
		if readings := r.results[s]; len(readings) > 0 && readings[0].speed > 0 {
			text += fmt.Sprintf("| %s | %s | %s |\n", s.label, rounded(r.results.speed(s)), readings[len(readings)/2].note)
		}
	}
	text += "\n"
	for _, s := range []*side{ourEncoder, oneThread} {
		if r.results[s] != nil && r.results[ceiling] != nil {
			text += fmt.Sprintf("- Share of the kernel's ceiling reached by %s: %.0f%%.\n", s.label, 100*r.results.speed(s)/r.results.speed(ceiling))
		}
	}
	if r.results[steady] != nil {
		text += fmt.Sprintf("- Median latency: %s ms.\n", rounded(median(r.results.each(steady, func(r reading) float64 { return r.wall }))))
	}
	return text
}

// write replaces what is between the page's markers, and the chart beside it.
func (r *report) write(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), beginMarker)
	_, after, marked := strings.Cut(rest, endMarker)
	if !marked {
		return fmt.Errorf("%s lacks the lines %q and %q", path, beginMarker, endMarker)
	}
	image := "\n![Tokens per CPU-second, ours beside each peer's](" + chartName + ")\n\n"
	return errors.Join(
		writeText(filepath.Join(filepath.Dir(path), chartName), chart(r.results)),
		writeText(path, before+beginMarker+image+r.tables()+"\n"+endMarker+after))
}

func writeText(path, text string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// verdict names the rows that miss their musts.
func (r *report) verdict() (err error) {
	for _, row := range r.rows {
		if figure := median(row.figures(r.results)); !row.meets(figure, row.must) {
			err = errors.Join(err, fmt.Errorf("row %s is %s%s, and misses its must of %v%[3]s", row.name, rounded(figure), row.unit, row.must))
		}
	}
	return err
}
