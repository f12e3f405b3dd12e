// Package assembly is everything after stage 1: it types a sentence's spans, and joins them into events.
//
// It reads only tokens and span embeddings, so it works the same on a cached article.
package assembly

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/bioevents/bioevents/detector/encoder"
	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/detector/text"
)

// Mention is a typed entity or trigger. Its Embedding indexes the spans that Assemble was given.
type Mention struct {
	Node
	Name string // of the type

	label       *label
	margin      int32
	probability float64
}

// Argument is a participant of an event.
type Argument struct {
	Role string
	// Mention is the entity, or the nested event's trigger. Event is that event, or -1.
	Mention, Event int
}

// Event refers to the Mentions and Events of its Result by index.
type Event struct {
	Trigger             int
	Arguments           []Argument
	Negated, Speculated bool
	Confidence          float64

	probability float64
	parts       int
}

// Result is what a sentence says. Mentions are in the order of the text. An event follows those nested in it.
type Result struct {
	Mentions []Mention
	Events   []Event
	// Truncated is set if a bound on the work for one sentence may have cost events or arguments.
	Truncated bool
}

// Given describes entities that are known beforehand.
type Given struct {
	// Types has the type of each of the sentence's first spans.
	Types []string
	// Complete has the types of which no others exist. Found entities of those types are dropped.
	Complete map[string]bool
}

// label is a type, with its Rule as bits of roles.
type label struct {
	name   string
	symbol uint64
	// reversal is the type that undoes this one, if the scheme has one, and cue what its triggers start with.
	reversal *label
	cue      string
	// onDNA is the same modification of DNA, if the scheme has it.
	onDNA      *label
	needsTheme bool
	repeats    uint64
	events     uint64
	sites      uint64
	entities   map[uint64]uint64 // by the entity type's symbol
}

// Assembler holds one scheme's later stages. It is safe for concurrent use through a Worker for each goroutine.
type Assembler struct {
	path    *kernel.Path
	weights *model.Assembler
	tuning  model.Tuning
	scheme  uint64
	theme   int
	cause   int
	classes [model.Kinds][][]*label

	typers                 [model.Kinds]*kernel.Matrix
	slots, hidden, answers *kernel.Matrix
	features               model.Table
}

// New prepares a scheme of a valid model.
func New(m *model.Model, scheme *model.Scheme, path *kernel.Path) *Assembler {
	w := &m.Assembler
	a := &Assembler{
		path: path, weights: w, tuning: scheme.Tuning, scheme: Symbol(scheme.Name), theme: slices.Index(w.Roles, model.Theme), cause: slices.Index(w.Roles, model.Cause),
		slots: w.Slots.Pack(), hidden: w.Hidden.Pack(), answers: w.Answers.Pack(), features: w.Features.Aligned(),
	}
	grammars := [model.Kinds]model.Grammar{model.Trigger: scheme.Grammar}
	for kind := range model.Kinds {
		a.typers[kind] = scheme.Typers[kind].Layer.Pack().Using(len(scheme.Typers[kind].Classes))
		for _, class := range scheme.Typers[kind].Classes {
			var labels []*label
			for _, name := range class {
				l := newLabel(name, grammars[kind][name], w.Roles)
				l.findReversal(grammars[kind], w.Roles)
				l.findOnDNA(grammars[kind], w.Roles)
				labels = append(labels, l)
			}
			a.classes[kind] = append(a.classes[kind], labels)
		}
	}
	return a
}

func newLabel(name string, rule model.Rule, roles []string) *label {
	l := &label{name: name, symbol: Symbol(cmp.Or(rule.Like, name)), needsTheme: rule.NeedsTheme, entities: map[uint64]uint64{}}
	for i, name := range roles {
		role := rule.Roles[name]
		if role.Events {
			l.events |= 1 << i
		}
		if strings.HasSuffix(name, model.Site) {
			l.sites |= 1 << i
		}
		if role.Repeats {
			l.repeats |= 1 << i
		}
		for _, entity := range role.Entities {
			l.entities[Symbol(entity)] |= 1 << i
		}
	}
	return l
}

// roles returns the bits of the roles that a node may fill for a trigger with this label.
func (l *label) roles(trigger, n *Node) uint64 {
	switch {
	case n.Kind == model.Trigger:
		return l.events
	case n.First == trigger.First && n.Last == trigger.Last:
		return l.entities[n.Type] &^ l.sites
	}
	return l.entities[n.Type]
}

// Worker is the working memory of one goroutine.
type Worker struct {
	*Assembler
	result    Result
	nodes     []Node
	scene     Scene
	questions Questions
	// budget is how many more questions the sentence may ask.
	budget int

	triggers  []trigger // by mention
	order     []int
	edges     []edge
	asked     []int
	arguments []Argument

	bytes             []uint8
	sums, projections []int16
}

// NewWorker returns a Worker of a's.
func (a *Assembler) NewWorker() *Worker {
	return &Worker{Assembler: a, questions: Questions{Buckets: a.weights.Features.Rows()}}
}

// Assemble returns the events of a sentence. The result is valid until the next call.
func (w *Worker) Assemble(tokens []text.Token, spans []encoder.Span, given Given) *Result {
	r := &w.result
	r.Mentions, r.Events, r.Truncated = r.Mentions[:0], r.Events[:0], false
	for i, name := range given.Types {
		w.addMention(spans, i, &label{name: name, symbol: Symbol(name)}, 1)
	}
	for kind := range model.Kinds {
		w.classify(tokens, spans, kind, given)
	}
	slices.SortStableFunc(r.Mentions, func(a, b Mention) int { return a.Compare(b.Node) })
	if !slices.ContainsFunc(r.Mentions, func(m Mention) bool { return m.Kind == model.Trigger }) {
		return r
	}

	w.nodes, w.bytes = w.nodes[:0], w.bytes[:0]
	for i := range r.Mentions {
		w.nodes = append(w.nodes, r.Mentions[i].Node)
	}
	for i := range spans {
		w.bytes = append(w.bytes, spans[i].Embedding...)
	}
	w.projections = w.mul(w.projections, w.slots)
	w.scene.Set(w.scheme, tokens, w.nodes)
	w.findEvents()
	return r
}

// mul applies m to the rows in w.bytes, reusing dst.
func (w *Worker) mul(dst []int16, m *kernel.Matrix) []int16 {
	dst = kernel.Resize(dst, len(w.bytes)/m.In*m.Out)
	w.path.Mul(dst, w.bytes, m)
	return dst
}

func (w *Worker) addMention(spans []encoder.Span, i int, l *label, probability float64) {
	s := &spans[i]
	w.result.Mentions = append(w.result.Mentions, Mention{
		Node: Node{First: s.First, Last: s.Last, Kind: s.Kind, Type: l.symbol, Embedding: i},
		Name: l.name, label: l, margin: s.Margin, probability: probability,
	})
}

// classify is stage 2 for the found spans of one kind.
func (w *Worker) classify(tokens []text.Token, spans []encoder.Span, kind model.Kind, given Given) {
	classes := w.classes[kind]
	if len(classes) == 0 {
		return
	}
	known := spans[:len(given.Types)]
	w.bytes, w.asked = w.bytes[:0], w.asked[:0]
	for i := len(known); i < len(spans); i++ {
		s := &spans[i]
		overlaps := func(k encoder.Span) bool { return k.Kind == kind && k.First <= s.Last && s.First <= k.Last }
		if s.Kind == kind && !slices.ContainsFunc(known, overlaps) {
			w.bytes, w.asked = append(w.bytes, s.Embedding...), append(w.asked, i)
		}
	}
	w.sums = w.mul(w.sums, w.typers[kind])
	for row, i := range w.asked {
		class, lead := bestClass(w.sums[row*w.typers[kind].Out:][:len(classes)])
		for _, l := range classes[class] {
			if kind == model.Trigger || !given.Complete[l.name] {
				s := &spans[i]
				l = l.orOnDNA(tokens, s.First, s.Last).orReversal(tokens[s.First : s.Last+1])
				w.addMention(spans, i, l, kernel.Sigmoid(s.Margin)*kernel.Sigmoid(lead))
			}
		}
	}
}

// bestClass returns the first of the best scores, and its lead over the next.
func bestClass(scores []int16) (class int, lead int32) {
	first, second := int32(math.MinInt16), int32(math.MinInt16)
	for c, score := range scores {
		if second = max(second, min(first, int32(score))); int32(score) > first {
			class, first = c, int32(score)
		}
	}
	return class, first - second
}

// answer runs the network on the questions, and returns a row of answers.Out logits for each, until the next call.
func (w *Worker) answer() []int16 {
	q, table := &w.questions, &w.features
	width, start := table.Width, int32(0)
	w.sums = kernel.Resize(w.sums, len(q.Ends)*width)
	for i, end := range q.Ends {
		row := w.sums[i*width:][:width]
		copy(row, w.projections[int(q.Slots[2*i])*width:])
		w.path.AddScaled(row, w.projections[int(q.Slots[2*i+1])*width:], math.MaxInt16)
		w.path.AddRows(row, table.Values, q.Features[start:end])
		start = end
	}
	for _, layer := range [...]*kernel.Matrix{w.hidden, w.answers} {
		w.bytes = kernel.Resize(w.bytes, len(w.sums))
		w.path.Rectify(w.bytes, w.sums)
		w.sums = w.mul(w.sums, layer)
	}
	w.budget -= len(q.Ends)
	q.Reset()
	return w.sums
}

// yes returns the margin of yes over no for the pair of logits at a column.
func yes(answers []int16, column int) int32 { return int32(answers[column+1]) - int32(answers[column]) }
