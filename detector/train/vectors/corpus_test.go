package vectors

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bioevents/bioevents/internal/fixture"
)

func load(t *testing.T, name, contents string) (*Corpus, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
	var corpus Corpus
	return &corpus, corpus.AddFile(t.Context(), path)
}

// conllu expands rows of "FORM HEAD DEPREL", with commas between them, to a sentence.
func conllu(rows string) string {
	var out strings.Builder
	for i, row := range strings.Split(rows, ",") {
		f := strings.Fields(row)
		fmt.Fprintf(&out, "%d\t%s\t_\t_\t_\t_\t%s\t%s\t_\t_\n", i+1, f[0], f[1], f[2])
	}
	return out.String() + "\n"
}

func TestTextFormatsAgree(t *testing.T) {
	const records = `{"pmid":1,"title":"TNF-α acts","abstract":null}` + "\n\n" + `{"text":"In 1999 it did."}`
	for name, contents := range map[string]string{
		"a.jsonl":     records,
		"a.JSONL.gz":  fixture.Gzipped(records),
		"bom.jsonl":   "\uFEFF" + strings.ReplaceAll(records, "\n", "\r\n"),
		"wrapped.txt": "TNF-α acts\r\n\r\nIn 1999\r\nit did.",
	} {
		corpus, err := load(t, name, contents)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for _, id := range corpus.tokens {
			if id == none {
				got.WriteString("|")
			} else {
				got.WriteString(corpus.words.items[id] + " ")
			}
		}
		if want := "tnf - alpha acts |in 000 it did . |"; got.String() != want {
			t.Errorf("%s: got %q, want %q", name, got.String(), want)
		}
	}
}

func TestDependencyContexts(t *testing.T) {
	want := []string{
		"regulates nsubj>vegf", "vegf nsubj<regulates",
		"regulates dobj>akt", "akt dobj<regulates",
		"regulates prep_in>cells", "cells prep_in<regulates",
	}
	const clause = "VEGF 2 nsubj, up-regulates 0 root, Akt 2 dobj, "
	for name, file := range map[string]string{
		"Stanford": conllu(clause + "in 2 prep, cells 4 pobj, . 2 punct"),
		"Universal": "# sent_id = 1\n1-2\tVEGFup\t_\t_\t_\t_\t_\t_\t_\t_\n" +
			strings.TrimSpace(conllu(clause+"in 5 case, cells 2 obl, . 2 punct")),
	} {
		corpus, err := load(t, "a.conllu", file)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, p := range corpus.pairs {
			context, words := corpus.contexts.items[p.context], corpus.words.items
			relation, arrow := context.relation, ">"
			if context.preposition != none {
				relation += "_" + words[context.preposition]
			}
			if context.inverse {
				arrow = "<"
			}
			got = append(got, words[p.word]+" "+relation+arrow+words[context.word])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAddFileNamesTheDamage(t *testing.T) {
	zipped := fixture.Gzipped(strings.Repeat(`{"text":"Cells grow."}`+"\n", 100))
	for _, c := range []struct{ name, contents, want string }{
		{"a.jsonl", "{}\n{\"text\":", "a.jsonl: line 2: want one JSON object a line"},
		{"a.jsonl.gz", zipped[:len(zipped)-12], "a.jsonl.gz: unexpected EOF"},
		{"a.txt", "caf\xe9", "is not UTF-8"},
		{"a.txt", "fine\ncaf\xe9", "line 2 is not UTF-8"},
		{"a.conllu", "1 Cells _ _ _ _ 0 root _ _", "line 1: CoNLL-U has 10 columns"},
		{"a.conllu", conllu("Cells _ _"), "need parsed text"},
		{"a.conllu", conllu("Cells 3 nsubj, grow 0 root"), "word 1 has the HEAD 3, in a sentence of 2 words"},
		{"a.conllu", strings.TrimSpace(conllu("Go 0 root")) + "\n" + conllu("Go 0 root"), `line 2: the ID is "1"`},
	} {
		if _, err := load(t, c.name, c.contents); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
