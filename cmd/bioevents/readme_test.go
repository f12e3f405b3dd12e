package main

import (
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/internal/pubmed/nlmtest"
	"github.com/bioevents/bioevents/internal/streamtest"
)

const readmeSentence = "U0126 inhibits the phosphorylation of ERK2."

// readmeOutcome is what a kind of command in the README must write, to either stream, given that sentence.
type readmeOutcome struct {
	command, output string
	// stays is for those that a reader leaves running, and untilRead for those that a reader stops.
	stays, untilRead bool
}

// The first whose command matches a line holds for it.
var readmeOutcomes = []readmeOutcome{
	{command: `^echo [^|]* > \S+$`, output: `^$`},
	{command: `bioevents demo --serve`, output: `(?s)Phosphorylation.*The page:`, untilRead: true},
	{command: `bioevents index --serve`, output: `serving the page`, untilRead: true},
	{command: `bioevents index`, output: `articles_in_index=1\n$`},
	{command: `bioevents search`, output: `Theme: ERK2`},
	{command: `bioevents export`, output: `as 1 statement\n$`},
	{command: `bioevents detect`, output: `"type":"Phosphorylation"`},
	{command: `bioevents broker`, output: `(?m)^(127\S+)\n`, stays: true},
	{command: `bioevents run`, output: `joined the group`, stays: true},
	{command: `bioevents serve`, output: `standing queries are in use`, stays: true},
	{command: `bioevents feed .*--follow`, output: `published .*messages=1 `, stays: true},
	{command: `bioevents tail --topic alerts`, output: `\[ERK2\]`, stays: true},
	{command: `bioevents replay`, output: `finished.* offsets=1 `},
	{command: `bioevents diff`, output: `1 +compared, and 0 of them differ`},
}

// readmeSession is a reader of the README, in a folder that has the files that it speaks of.
type readmeSession struct {
	*streamtest.Cluster // Only for its waiting and checks: the README starts its own broker.
	t                   *testing.T
	folder              string
	// settings keep every command on ports and servers of the test's own.
	settings []string
	running  []*streamtest.Process
}

func TestReadmeCommandsWork(t *testing.T) {
	t.Parallel()
	s := newReadmeSession(t)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(readRepositoryFile(t, "README.md"), -1) {
		for line := range strings.Lines(block[1]) {
			if line, _, _ = strings.Cut(line, " # "); strings.TrimSpace(line) != "" {
				s.enter(strings.TrimSpace(line))
			}
		}
	}
	if len(s.running) == 0 {
		t.Error("the README starts no service")
	}
	for _, process := range slices.Backward(s.running) {
		process.Stop()
	}
}

func newReadmeSession(t *testing.T) *readmeSession {
	t.Helper()
	s := &readmeSession{Cluster: streamtest.Embedded(t), t: t, folder: t.TempDir()}
	nlm := nlmtest.Start(t)
	nlm.Release("pubmed26n1335", nlmtest.XML(readmeSentence, 2))
	plain := httptest.NewServer(nlm)
	t.Cleanup(plain.Close)
	s.settings = []string{
		"BIOEVENTS_BROKERS=none-yet", "BIOEVENTS_LISTEN=127.0.0.1:0", "BIOEVENTS_METRICS_LISTEN=127.0.0.1:0",
		"BIOEVENTS_UPDATES_URL=" + strings.Replace(nlm.Directory(), nlm.URL, plain.URL, 1),
	}
	s.write("search.nbib", "PMID- 1\nTI  - A short report.\nAB  - "+readmeSentence+"\n")
	s.write("new.model", readRepositoryFile(t, "detector/model/shipped.model"))
	return s
}

func (s *readmeSession) write(name, text string) {
	path := filepath.Join(s.folder, name)
	s.Check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

// enter runs a line as a reader would, who waits for its output before going on.
func (s *readmeSession) enter(line string) {
	if targets, isMake := strings.CutPrefix(line, "make "); isMake {
		s.standInForMake(strings.Fields(targets))
		return
	}
	at := slices.IndexFunc(readmeOutcomes, func(o readmeOutcome) bool { return regexp.MustCompile(o.command).MatchString(line) })
	if at < 0 || regexp.MustCompile(`--brokers|listen|--redis|://`).MatchString(line) {
		s.t.Fatalf("%s: add what it writes to readmeOutcomes, and let it name no address", line)
	}
	outcome, shell := readmeOutcomes[at], slices.Concat([]string{"env"}, s.settings, []string{"sh", "-c"})
	if !outcome.stays && !outcome.untilRead {
		output, err := streamtest.Command(s.t, append(shell, `cd "$0" && `+line, s.folder)...).CombinedOutput()
		if err != nil || !regexp.MustCompile(outcome.output).Match(output) {
			s.t.Fatalf("%s gave %v, and must write %s:\n%s", line, err, outcome.output, output)
		}
		return
	}
	process := streamtest.Start(s.t, append(shell, `cd "$0" && exec `+line, s.folder)...)
	if found := awaitLogged(s.Cluster, process, "("+outcome.output+")"); strings.Contains(line, "bioevents broker") {
		s.settings[0] = "BIOEVENTS_BROKERS=" + strings.TrimSpace(found)
	}
	if outcome.stays {
		s.running = append(s.running, process)
	} else {
		process.Stop()
	}
}

// standInForMake leaves what the targets would, where the Makefile would. One is this test, and one needs the network.
func (s *readmeSession) standInForMake(targets []string) {
	inMakefile := func(pattern string) string {
		found := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(readRepositoryFile(s.t, "Makefile"))
		if found == nil {
			s.t.Fatalf("make %s: the Makefile has no %s", targets, pattern)
		}
		return found[1]
	}
	for _, target := range targets {
		switch inMakefile("^(" + regexp.QuoteMeta(target) + "):") {
		case "build":
			built, err := exec.LookPath("bioevents")
			path := filepath.Join(s.folder, inMakefile(`^build:\n.* -o (\S+)`))
			s.Check(errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(built, path)))
		case "lexicon":
			s.write(filepath.Join(inMakefile(`^LEXICON +\?= (\S+)`), inMakefile(`HGNC_URL\),\$\(LEXICON\)/(.+)\)`)), oneGene)
		}
	}
}
