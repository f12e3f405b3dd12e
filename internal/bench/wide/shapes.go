//go:build linux

package main

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// Each odd input has as much text as the usual one, so that their times can be compared.

const (
	// titlesPerAbstract is more than it takes to equal an abstract's text.
	titlesPerAbstract = 20
	// longText is near schemas.MaxTextLength.
	longText = 150_000
)

func textSize(articles []schemas.Article) (size int) {
	for i := range articles {
		size += len(articles[i].Title) + len(articles[i].Abstract)
	}
	return size
}

// titles returns articles with no abstract, until they have so many bytes.
func titles(abstracts []schemas.Article, size int) (articles []schemas.Article) {
	for _, a := range abstracts {
		if size > 0 && a.Title != "" {
			articles = append(articles, schemas.Article{Title: a.Title})
			size -= len(a.Title)
		}
	}
	return articles
}

// longSentences joins abstracts into a few huge ones, with nothing that ends a sentence.
func longSentences(abstracts []schemas.Article) []schemas.Article {
	stops := strings.NewReplacer(".", ",", "?", ",", "!", ",", ":", ",", "\n", " ")
	articles := make([]schemas.Article, 1)
	for _, a := range abstracts {
		if len(articles[len(articles)-1].Abstract) > longText {
			articles = append(articles, schemas.Article{})
		}
		articles[len(articles)-1].Abstract += stops.Replace(a.Title + " " + a.Abstract + " ")
	}
	return articles
}

// unknownWords gives random letters to three in four of the longer words. The rest still make some events.
func unknownWords(abstracts []schemas.Article) []schemas.Article {
	random, words := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`[a-z]{4,}`)
	scramble := func(word string) string {
		if random.IntN(4) == 0 {
			return word
		}
		return strings.Map(func(rune) rune { return 'a' + random.Int32N(26) }, word)
	}
	articles := slices.Clone(abstracts)
	for i := range articles {
		a := &articles[i]
		a.Title, a.Abstract = words.ReplaceAllStringFunc(a.Title, scramble), words.ReplaceAllStringFunc(a.Abstract, scramble)
	}
	return articles
}
