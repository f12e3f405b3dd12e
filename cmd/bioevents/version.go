package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/bioevents/bioevents/detector/crf"
	"github.com/bioevents/bioevents/detector/model"
)

// versionFlag stands in for kong's own, whose text would have to be made, and the models decoded, at every start.
type versionFlag bool

// BeforeReset is called by kong if the flag is given, before any command is asked for.
func (versionFlag) BeforeReset(app *kong.Kong) error {
	shipped, modelErr := model.Shipped()
	shippedCRF, crfErr := crf.Shipped()
	if err := errors.Join(modelErr, crfErr); err != nil {
		return err
	}
	var version string
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	_, err := fmt.Fprintf(app.Stdout, "bioevents %s (%s, %s/%s, %s)\nmodel %s%s\ncrf %s\n",
		cmp.Or(version, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH, defaultDevice,
		shipped.ID, modelTerms(shipped), shippedCRF.ID)
	if err == nil {
		app.Exit(0)
	}
	return err
}

func modelTerms(m *model.Model) string {
	at := slices.IndexFunc(m.Corpora, func(c model.Corpus) bool { return strings.Contains(c.Licence, "-NC") })
	if at < 0 {
		return ""
	}
	return fmt.Sprintf(" (for non-commercial use only: %s)", m.Corpora[at].Licence)
}
