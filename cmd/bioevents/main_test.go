package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/alicebob/miniredis/v2"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/bioevents/bioevents/internal/fixture"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

// TestMain puts this binary on the PATH as bioevents, so that tests run the real program.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"bioevents": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"gzip": scriptGzip, "start-redis": scriptStartRedis, "stop-redis": scriptStopRedis,
		},
		Setup: func(env *testscript.Env) error {
			env.Values["redis"] = miniredis.NewMiniRedis()
			return nil
		},
	})
}

// scriptGzip writes FILE.gz.
func scriptGzip(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".gz"), []byte(fixture.Gzipped(ts.ReadFile(args[0]))), 0o644))
}

// scriptStartRedis puts the address of an empty server in $REDIS.
func scriptStartRedis(ts *testscript.TestScript, _ bool, _ []string) {
	server := ts.Value("redis").(*miniredis.Miniredis)
	ts.Check(server.Start())
	ts.Defer(server.Close)
	ts.Setenv("REDIS", server.Addr())
}

// scriptStopRedis prints how many keys the server held.
func scriptStopRedis(ts *testscript.TestScript, _ bool, _ []string) {
	server := ts.Value("redis").(*miniredis.Miniredis)
	_, _ = fmt.Fprintln(ts.Stdout(), len(server.Keys()), "keys")
	server.Close()
}

func TestCommandReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	want := commandReference(newParser(&commands{}).Model)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date or unreadable (%v): run %s", path, err, updateReference)
	}
}

const updateReference = "go test ./cmd/bioevents -run TestCommandReference -update"

func commandReference(app *kong.Application) string {
	var page strings.Builder
	add := func(format string, args ...any) { page.WriteString(fmt.Sprintf(format, args...) + "\n") }
	add("# Commands\n\n<!-- Generated from the flags' declarations by: %s -->\n", updateReference)
	add("Results go to standard output, and logs and progress to standard error. Every flag of a command is also an")
	add("environment variable, which every command with that flag reads; the flag wins. A first Ctrl-C or SIGTERM asks a")
	add("command to finish, and a second one kills it.\n")
	add("| flag, with no variable | meaning |\n|---|---|")
	for _, f := range app.Flags {
		add("| `--%s` | %s |", f.Name, tableCell(f.Help))
	}
	add("\n| command | job |\n|---|---|")
	leaves := app.Leaves(true)
	for _, command := range leaves {
		add("| [`%s`](#%[1]s) | %s |", command.Name, tableCell(command.Help))
	}
	for _, command := range leaves {
		add("\n## %s\n\n%s\n\n```\n%s %s\n```", command.Name, strings.TrimSpace(command.Help+"\n\n"+command.Detail), app.Name, command.Summary())
		if len(command.Positional) > 0 {
			add("\n| argument | meaning |\n|---|---|")
		}
		for _, argument := range command.Positional {
			add("| `%s` | %s |", argument.Summary(), tableCell(argument.Help))
		}
		flags := slices.DeleteFunc(slices.Clone(command.Flags), func(f *kong.Flag) bool { return f.Hidden })
		if len(flags) > 0 {
			add("\n| flag | variable | default | meaning |\n|---|---|---|---|")
		}
		for _, f := range flags {
			name, fallback := "--"+f.Name, codeCell(f.Default)
			if f.PlaceHolder != "" {
				name += " " + f.PlaceHolder
			}
			if f.Required {
				fallback = "required"
			}
			add("| %s | %s | %s | %s |", codeCell(name), codeCell(strings.Join(f.Envs, ", ")), fallback, tableCell(f.Help))
		}
	}
	return page.String()
}

func tableCell(text string) string {
	return strings.NewReplacer("|", `\|`, "\n", " ").Replace(text)
}

func codeCell(text string) string {
	if text == "" {
		return ""
	}
	return "`" + tableCell(text) + "`"
}
