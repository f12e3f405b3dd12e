// Package model defines a trained, quantised model and its file.
package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/bioevents/bioevents/detector/kernel"
)

// Model is everything that the detector needs. Every width in it is padded to a multiple of kernel.Block.
type Model struct {
	// ID names the model in messages. It is the start of its file's checksum, and is set by Decode.
	ID string `json:"-"`
	// Tokeniser is the text.Version that the model was trained with.
	Tokeniser int             `json:"tokeniser"`
	Corpora   []Corpus        `json:"corpora"`
	Settings  json.RawMessage `json:"settings"`
	Scores    []Score         `json:"scores"`
	Encoder   Encoder         `json:"encoder"`
	Assembler Assembler       `json:"assembler"`
	Schemes   []*Scheme       `json:"schemes"`
}

// Corpus credits a corpus that the model learned from.
type Corpus struct {
	Name      string `json:"name"`
	Documents int    `json:"documents"`
	Licence   string `json:"licence"`
	// Learned has the Fingerprint of each document's text.
	Learned []uint64 `json:"learned,omitempty"`
}

// Fingerprint tells a text from others without giving it away. It is short enough for any JSON reader.
func Fingerprint(text string) uint64 { return xxh3.HashString(text) >> 16 }

// Score is an F1, in percent, that training measured on documents that the model had not seen.
type Score struct {
	Scheme  string  `json:"scheme"`
	Split   string  `json:"split"`
	Measure string  `json:"measure"`
	F1      float64 `json:"f1"`
}

// Table is rows of Width values in the kernel.Embedded format.
type Table struct {
	Width  int    `json:"width"`
	Values []int8 `json:"-"`
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.Values) / t.Width }

// Aligned returns a copy whose rows start on cache lines, which those in a file need not. A row of 128 then costs
// two cache misses, not three.
func (t *Table) Aligned() Table { return Table{t.Width, slices.Clone(t.Values)} }

// Row returns row i.
func (t *Table) Row(i int) []int8 { return t.Values[i*t.Width:][:t.Width] }

// Encoder is the part of stage 1 that the schemes share. H is the width of one direction's state.
type Encoder struct {
	// Words are the vocabulary's keys, most frequent first, one a line. The first is empty, and stands for unknown words.
	Words []byte `json:"-"`
	// Fixed has the pre-trained vector of each word.
	Fixed Table `json:"fixed"`
	// Tuned has the fine-tuned vector of each of TunedWords, which index Words in ascending order.
	// The fine-tuned vector of any other word is its fixed one.
	Tuned      Table   `json:"tuned"`
	TunedWords []int32 `json:"tuned_words"`
	// Spelling has a row for each bucket of hashed character features.
	Spelling Table `json:"spelling"`
	// Input maps [fixed; tuned; spelling] to the forward gates, the backward gates and the word's term of equation 1: 11H.
	Input kernel.Layer `json:"input"`
	// Recurrent maps a state to its term of the gates, forward and then backward: H to 5H.
	Recurrent [2]kernel.Layer `json:"recurrent"`
	// Attention has w of equation 11 as its first output.
	Attention kernel.Layer `json:"attention"`
	// Span maps the states of a span's first and last tokens to its embedding before tanh.
	Span kernel.Layer `json:"span"`
}

// Assembler is the network that answers questions about pairs of spans. W is the width of its first layer.
type Assembler struct {
	// Roles names the arguments' roles in the order of their answers.
	Roles []string `json:"roles"`
	// Slots maps a span's embedding to its term of the first layer, for each of the places that it can take: Slots×W.
	Slots kernel.Layer `json:"slots"`
	// Features has a term of the first layer for each bucket of hashed features.
	Features Table        `json:"features"`
	Hidden   kernel.Layer `json:"hidden"`
	Answers  kernel.Layer `json:"answers"`
}

// Slots is the number of places that a span can take in a question.
const Slots = 4

// The Assembler's outputs. The first three are pairs of logits, no and yes. AnswerRole is the logit of no role,
// and those of Roles follow it.
const (
	AnswerNegated    = 0
	AnswerSpeculated = 2
	AnswerTogether   = 4
	AnswerRole       = 6
)

// MaxRoles is the most roles that a model may have.
const MaxRoles = 63

// Kind tells triggers from entities, and indexes what a Scheme has one of for each.
type Kind uint8

// The kinds of span.
const (
	Trigger Kind = iota
	Entity
	Kinds
)

// Scheme is a set of types and the parts of the model that find them.
type Scheme struct {
	Name string `json:"name"`
	// Tags and Context map a token's state and its sentence's pooled state to the two terms of its tags' logits (equation 14).
	Tags    kernel.Layer `json:"tags"`
	Context kernel.Layer `json:"context"`
	// Typers are stage 2.
	Typers  [Kinds]Typer `json:"typers"`
	Grammar Grammar      `json:"grammar"`
	Tuning  Tuning       `json:"tuning"`
}

// Typer is a linear classifier of span embeddings.
type Typer struct {
	// Classes gives the types of each output. A trigger can have several.
	Classes [][]string   `json:"classes"`
	Layer   kernel.Layer `json:"layer"`
}

// Tuning holds the decisions' thresholds, as Q11 logits, and the calibration. It is fitted on a devel split.
type Tuning struct {
	// Recall is added to the logit of every tag but "outside".
	Recall [Kinds]int32 `json:"recall"`
	// Argument is the least margin of an argument, and Needed that of a Theme without which its event cannot stand.
	Argument int32 `json:"argument"`
	Needed   int32 `json:"needed"`
	// Bare is the least margin of a trigger with no arguments.
	// Such a trigger stands in any case, so its Theme needs only the margin Sure.
	Bare int32 `json:"bare"`
	Sure int32 `json:"sure"`
	// Together is the least margin for two arguments to share an event.
	Together   int32 `json:"together"`
	Negated    int32 `json:"negated"`
	Speculated int32 `json:"speculated"`
	// WholeCurve calibrates whole events, and BareCurve triggers that lack a Theme that they need.
	WholeCurve Curve `json:"whole_curve"`
	BareCurve  Curve `json:"bare_curve"`
}

// Curve is a piecewise linear function through points whose x ascends. With no points it is the identity.
type Curve [][2]float64

// At returns the curve's value. It is constant beyond the first and last points.
func (c Curve) At(x float64) float64 {
	if len(c) == 0 {
		return x
	}
	i := slices.IndexFunc(c, func(point [2]float64) bool { return point[0] > x })
	switch i {
	case -1:
		return c[len(c)-1][1]
	case 0:
		return c[0][1]
	}
	a, b := c[i-1], c[i]
	return a[1] + (b[1]-a[1])*(x-a[0])/(b[0]-a[0])
}

// Scheme returns the named scheme, or the first if name is empty.
func (m *Model) Scheme(name string) (*Scheme, error) {
	var names []string
	for _, s := range m.Schemes {
		if s.Name == name || name == "" {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return nil, fmt.Errorf("the model has no scheme %q; it has %s", name, strings.Join(names, ", "))
}
