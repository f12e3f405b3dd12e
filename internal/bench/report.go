//go:build linux

package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bioevents/bioevents/internal/bench/rig"
)

const (
	beginMarker = "<!-- make bench writes from here -->\n"
	chartName   = "speed.svg"
)

// report is a finished run.
type report struct {
	setting string
	rows    []row
	results results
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
			rig.Rounded(figure), row.unit, rig.Rounded(slices.Min(figures)), rig.Rounded(slices.Max(figures)), row.must, row.goal, reached)
	}
	text += "\n| side | tokens per CPU-second | notes |\n|---|--:|---|\n"
	for _, s := range sides {
		if readings := r.results[s]; len(readings) > 0 && readings[0].speed > 0 {
			text += fmt.Sprintf("| %s | %s | %s |\n", s.label, rig.Rounded(r.results.speed(s)), readings[len(readings)/2].note)
		}
	}
	text += "\n"
	for _, s := range []*side{ourEncoder, oneThread} {
		if r.results[s] != nil && r.results[ceiling] != nil {
			text += fmt.Sprintf("- Share of the kernel's ceiling reached by %s: %.0f%%.\n", s.label, 100*r.results.speed(s)/r.results.speed(ceiling))
		}
	}
	if r.results[steady] != nil {
		text += fmt.Sprintf("- Median latency: %s ms.\n", rig.Rounded(median(r.results.each(steady, func(r reading) float64 { return r.wall }))))
	}
	return text
}

// write replaces what is between the page's markers, and the chart beside it.
func (r *report) write(path string) error {
	image := "\n![Tokens per CPU-second, ours beside each peer's](" + chartName + ")\n\n"
	return errors.Join(
		rig.WriteText(filepath.Join(filepath.Dir(path), chartName), chart(r.results)),
		rig.Rewrite(path, beginMarker, func(string) string { return image + r.tables() + "\n" }))
}

// verdict names the rows that miss their musts.
func (r *report) verdict() (err error) {
	for _, row := range r.rows {
		if figure := median(row.figures(r.results)); !row.meets(figure, row.must) {
			err = errors.Join(err, fmt.Errorf("row %s is %s%s, and misses its must of %v%[3]s", row.name, rig.Rounded(figure), row.unit, row.must))
		}
	}
	return err
}
