package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/internal/streamtest"
)

func TestVersionNamesTheModelsOfMessages(t *testing.T) {
	output, err := streamtest.Command(t, "bioevents", "--version").Output()
	form := regexp.MustCompile(`^bioevents \S+ \(go\S+, \w+/\w+, \w+\)\nmodel (\w+) \(for non-commercial use only: CC BY-NC-SA 3.0\)\ncrf (\w+)\n$`)
	named := form.FindStringSubmatch(string(output))
	if err != nil || named == nil {
		t.Fatalf("%v: %s", err, output)
	}
	for engine, id := range map[string]string{"bilstm": named[1], "crf": named[2]} {
		detect := streamtest.Command(t, "bioevents", "detect", "--engine", engine)
		// People keep an image's tag in a variable of this name.
		detect.Env = append(detect.Env, "BIOEVENTS_VERSION=1.2.3")
		detect.Stdin = strings.NewReader("Nothing.\n")
		output, err := detect.Output()
		var message struct{ Model string }
		if err != nil || json.Unmarshal(output, &message) != nil || message.Model != id {
			t.Errorf("%s is %s by --version, and wrote %s (%v)", engine, id, output, err)
		}
	}
}
