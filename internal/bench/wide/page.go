//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bioevents/bioevents/internal/bench/rig"
)

const (
	smallMarker = "<!-- make bench-wide writes the small inputs' rows from here -->\n"
	largeMarker = "<!-- make bench-wide writes the large input's rows from here -->\n"
)

var headers = map[string]string{
	smallMarker: "| command | 1 abstract | 1,000 | titles | long sentences | unknown words |\n|---|--:|--:|--:|--:|--:|\n",
	largeMarker: "| command | abstracts | CPU-seconds | µs an abstract | growth | peak MB |\n|---|--:|--:|--:|--:|--:|\n",
}

func smallCells(costs []cost) (cells []string) {
	for _, c := range costs {
		cells = append(cells, fmt.Sprintf("%s (%s)", rig.Number(c.cpu.Seconds()*1000), rig.Number(c.megabytes)))
	}
	return cells
}

func largeCells(c cost, count int, growth float64) []string {
	return []string{
		rig.Number(float64(count)), rig.Rounded(c.cpu.Seconds()), rig.Rounded(c.cpu.Seconds() * 1e6 / float64(count)),
		rig.Rounded(growth), rig.Number(c.megabytes),
	}
}

func (b *bench) writeRow(marker, name string, cells []string) error {
	line := rowStart(name) + strings.Join(cells, " | ") + " |\n"
	fmt.Print(line)
	return rig.Rewrite(b.Page, marker, func(old string) string { return "\n" + headers[marker] + withRow(old, line) + "\n" })
}

func rowStart(name string) string { return "| `" + name + "` | " }

// withRow returns the rows of a table in their order, with line in place of the one of its name.
func withRow(table, line string) (text string) {
	lines := slices.AppendSeq([]string{line}, strings.Lines(table))
	for _, row := range rows() {
		if at := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, rowStart(row.name)) }); at >= 0 {
			text += lines[at]
		}
	}
	return text
}
