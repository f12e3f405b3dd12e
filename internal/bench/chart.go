//go:build linux

package main

import (
	"fmt"
	"html"
	"strings"

	"github.com/bioevents/bioevents/internal/bench/rig"
)

// The chart's measures, in pixels.
const (
	chartWidth, chartMargin = 760, 16
	barsLeft, longestBar    = 270, 400
	lineHeight, barHeight   = 24, 16
)

const ourColour, peerColour = "#0969da", "#8c959f"

var panels = []struct {
	title string
	sides []*side
}{
	{"Text to whole events, against ONNX Runtime running encoders alone", []*side{oneThread, runUncached, avx2, paperLSTM, bert}},
	{"The encoder alone, against ONNX Runtime", []*side{ourEncoder, shippedLSTM}},
	{"The CRF, text to JSON, against tagging alone", []*side{crfEngine, crfsuite}},
	{"Training", []*side{ourTraining, torch}},
}

// chart draws each panel's speeds as bars. It has a background of its own, so that it can be read on a dark page.
func chart(all results) string {
	var body strings.Builder
	write := func(x, y int, attributes, text string) {
		fmt.Fprintf(&body, "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, html.EscapeString(text))
	}
	y := chartMargin + barHeight
	write(chartMargin, y, ` font-size="17" font-weight="bold"`, "Tokens per CPU-second")
	y += lineHeight
	write(chartMargin, y, ` fill="#59636e"`, "bioevents is blue, and its peers are grey. Each group has its own scale.")
	for _, panel := range panels {
		y += lineHeight * 3 / 2
		write(chartMargin, y, ` font-weight="bold"`, panel.title)
		var fastest float64
		for _, s := range panel.sides {
			fastest = max(fastest, all.speed(s))
		}
		for _, s := range panel.sides {
			y += lineHeight
			colour, length := ourColour, max(1, int(longestBar*all.speed(s)/fastest))
			if s.peer {
				colour = peerColour
			}
			write(barsLeft-8, y, ` text-anchor="end"`, strings.ReplaceAll(s.label, "`", ""))
			fmt.Fprintf(&body, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=%q/>\n", barsLeft, y+3-barHeight, length, barHeight, colour)
			write(barsLeft+length+6, y, "", rig.Rounded(all.speed(s)))
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="14" fill="#1f2328">
<title>Tokens per CPU-second</title>
<rect width="100%%" height="100%%" fill="#fff"/>
%[3]s</svg>
`, chartWidth, y+chartMargin, &body)
}
