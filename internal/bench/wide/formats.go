//go:build linux

package main

import (
	"fmt"
	"html"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// format writes an input file that has PMIDs and text alone.
type format struct {
	name, head, tail string
	record           func(dst []byte, a *schemas.Article) []byte
}

var jsonLines = format{name: "JSON Lines", record: func(dst []byte, a *schemas.Article) []byte { return append(a.AppendJSON(dst), '\n') }}

var formats = []format{
	{"XML", "<?xml version=\"1.0\"?>\n<PubmedArticleSet>\n", "</PubmedArticleSet>\n", appendXML},
	{name: "MEDLINE", record: appendMEDLINE},
	{name: "PubTator", record: func(dst []byte, a *schemas.Article) []byte {
		return fmt.Appendf(dst, "%s|t|%s\n%[1]s|a|%[3]s\n\n", a.PMID, oneLine(a.Title), oneLine(a.Abstract))
	}},
	jsonLines,
	{name: "CSV", head: "pmid,title,abstract\n", record: func(dst []byte, a *schemas.Article) []byte {
		return fmt.Appendf(dst, "%s,\"%s\",\"%s\"\n", a.PMID, strings.ReplaceAll(a.Title, `"`, `""`), strings.ReplaceAll(a.Abstract, `"`, `""`))
	}},
	{name: "plain text", record: func(dst []byte, a *schemas.Article) []byte {
		return fmt.Appendf(dst, "%s %s\n\n", oneLine(a.Title), oneLine(a.Abstract))
	}},
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", " ") }

func appendXML(dst []byte, a *schemas.Article) []byte {
	return fmt.Appendf(dst, `<PubmedArticle><MedlineCitation><PMID Version="1">%s</PMID><Article><ArticleTitle>%s</ArticleTitle>`+
		"<Abstract><AbstractText>%s</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n",
		a.PMID, html.EscapeString(a.Title), html.EscapeString(a.Abstract))
}

func appendMEDLINE(dst []byte, a *schemas.Article) []byte {
	dst = fmt.Appendf(dst, "PMID- %s\n", a.PMID)
	return append(appendWrapped(appendWrapped(dst, "TI  - ", a.Title), "AB  - ", a.Abstract), '\n')
}

// appendWrapped breaks a field into lines as PubMed does.
func appendWrapped(dst []byte, tag, text string) []byte {
	const width = 74
	for text = oneLine(text); text != ""; tag = "      " {
		end := len(text)
		if space := strings.IndexByte(text[min(width, end):], ' '); space >= 0 {
			end = width + space + 1
		}
		dst, text = append(append(append(dst, tag...), text[:end]...), '\n'), text[end:]
	}
	return dst
}
