package rig

import (
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/bioevents/bioevents/internal/atomicfile"
)

// EndMarker closes the part of a page that a benchmark writes.
const EndMarker = "<!-- to here -->\n"

// Number writes a whole number with commas.
func Number(value float64) string {
	return message.NewPrinter(language.English).Sprintf("%.0f", value)
}

// Rounded keeps three digits, and at most two decimals.
func Rounded(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	switch size := math.Abs(value); {
	case size < 10:
		return fmt.Sprintf("%.2f", value)
	case size < 100:
		return fmt.Sprintf("%.1f", value)
	}
	return Number(value)
}

// Rewrite edits what is between a page's beginMarker and the next EndMarker.
func Rewrite(path, beginMarker string, edit func(old string) string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), beginMarker)
	old, after, marked := strings.Cut(rest, EndMarker)
	if !marked {
		return fmt.Errorf("%s lacks the lines %q and %q", path, beginMarker, EndMarker)
	}
	return WriteText(path, before+beginMarker+edit(old)+EndMarker+after)
}

// WriteText replaces a file at once.
func WriteText(path, text string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
