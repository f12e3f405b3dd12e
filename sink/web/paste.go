package web

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/bioevents/bioevents/schemas"
)

// Attention is how the detector weighed the tokens of one sentence.
type Attention struct {
	Field  schemas.Field
	Tokens []schemas.Span
	// Weights has each token's share.
	Weights []float32
}

// pastedPMID stands in for the PMID of a text that comes with none.
const pastedPMID = "pasted"

type detection struct {
	wholeResult
	Attention []weightedSentence `json:"attention"`
}

type weightedSentence struct {
	Field  schemas.Field   `json:"field"`
	Tokens []weightedToken `json:"tokens"`
}

type weightedToken struct {
	schemas.Span
	Weight float64 `json:"weight"`
}

// detect reads the body before it takes a turn, so that a slow sender holds none.
func (s *server) detect(w http.ResponseWriter, r *http.Request) {
	if s.Detect == nil {
		s.fail(w, r, refusal(http.StatusNotFound, "This server has no detector."))
		return
	}
	article, err := readPasted(w, r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.answer(s.detections, func(ctx context.Context, _ *http.Request) (any, error) {
		result, attention, err := s.Detect(ctx, article)
		return detection{newWholeResult(&result), weigh(attention)}, err
	})(w, r)
}

func readPasted(w http.ResponseWriter, r *http.Request) (article schemas.Article, err error) {
	tooLong := refusal(http.StatusRequestEntityTooLarge, "The text is over %d characters. For longer ones, use bioevents detect.", maxPasted)
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, isTooLong := errors.AsType[*http.MaxBytesError](err); isTooLong {
		return article, tooLong
	}
	if err == nil {
		article, err = schemas.DecodeArticle([]byte(pastedPMID), bytes.TrimPrefix(body, []byte("\ufeff")))
	}
	switch text := article.Title + article.Abstract; {
	case errors.Is(err, schemas.ErrTooLong) || utf8.RuneCountInString(text) > maxPasted:
		return article, tooLong
	case err != nil:
		return article, refusal(http.StatusBadRequest, `The body must be like {"abstract":"…"}: %v.`, err)
	case strings.TrimSpace(text) == "" || article.Deleted:
		return article, refusal(http.StatusBadRequest, "There is no text to read.")
	}
	return article, nil
}

func weigh(attention []Attention) []weightedSentence {
	sentences := make([]weightedSentence, len(attention))
	for i, a := range attention {
		sentences[i].Field = a.Field
		for k, token := range a.Tokens {
			sentences[i].Tokens = append(sentences[i].Tokens, weightedToken{token, math.Round(float64(a.Weights[k])*1e5) / 1e5})
		}
	}
	return sentences
}
