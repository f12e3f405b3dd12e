package train

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/bioevents/bioevents/detector/encoder"
	"github.com/bioevents/bioevents/detector/kernel"
	"github.com/bioevents/bioevents/detector/model"
)

// shape is how a network differs from one that can be served.
type shape struct {
	// upperLayers is the number of BiLSTMs above the first.
	upperLayers int
	// These leave out equation 1, equations 10–13, and the vectors from characters.
	noSummary, noAttention, noSpelling bool
}

// upperLayer is a BiLSTM that adds its states to those that it reads.
type upperLayer struct {
	input     dense
	recurrent [2]*parameter
}

// network is the float32 model, with the examples that it learns from.
type network struct {
	Settings
	shape
	examples []*example
	// unlabelled are the sentences for teachers to annotate.
	unlabelled []*example
	vocabulary *vocabulary
	heads      []*head
	roles      []string
	parameters []*parameter
	// extraEpochs is set once the devel sentences are learned too.
	extraEpochs bool
	// rounds is how many a teacher had learned before that.
	rounds int

	// shifts has x′ − x for each fine-tuned word.
	shifts, spelling *parameter
	// fromFixed, fromTuned and fromSpelling give both directions' gates, with gateBias.
	fromFixed, fromTuned, fromSpelling, gateBias *parameter
	recurrent                                    [2]*parameter
	upper                                        []upperLayer
	// summary projects equation 1's mean to the width of the state.
	summary, span dense
	attention     *parameter

	features               *parameter
	slots, hidden, answers dense
}

func newNetwork(c *Config, s shape, unlabelled []*example) (*network, error) {
	n := &network{Settings: c.Settings, shape: s, unlabelled: unlabelled}
	roles := map[string]bool{}
	for i := range c.Corpora {
		h := &head{Corpus: &c.Corpora[i], grammar: learnGrammar(c.Corpora[i].Train)}
		n.heads = append(n.heads, h)
		for _, rule := range h.grammar {
			for role := range rule.Roles {
				roles[role] = true
			}
		}
		n.addExamples(h)
	}
	if n.roles = slices.Sorted(maps.Keys(roles)); len(n.roles) > model.MaxRoles {
		return nil, fmt.Errorf("the corpora have %d roles, and a model can have %d", len(n.roles), model.MaxRoles)
	}
	if err := borrow(n.heads[0], c.Borrow, n.examples); err != nil {
		return nil, err
	}
	for _, h := range n.heads {
		h.learnClasses(n.examples)
	}
	n.vocabulary = newVocabulary(c.Vectors, c.Words, n.examples, unlabelled)
	n.initialise(rand.New(rand.NewPCG(c.Seed, 0)))
	return n, nil
}

func (n *network) addExamples(h *head) {
	for i, document := range h.learned() {
		for _, e := range examplesOf(document) {
			e.extra, e.annotations[0].head, e.annotations[0].grammar = i >= len(h.Train), h, h.grammar
			n.examples = append(n.examples, e)
		}
	}
}

func (n *network) initialise(random *rand.Rand) {
	matrix := func(rows, columns int, limit float64) *parameter {
		n.parameters = append(n.parameters, newParameter(rows, columns, limit, random))
		return n.parameters[len(n.parameters)-1]
	}
	layer := func(in, out int) dense { return dense{matrix(out, in, glorot(in, out)), matrix(1, out, 0)} }
	h, width := n.Hidden, n.vocabulary.width
	gates, inputLimit := kernel.Gates*h, glorot(2*width+n.Spelling, h)

	n.shifts, n.spelling = matrix(max(len(n.vocabulary.tuned), 1), width, 0), matrix(n.Buckets, n.Spelling, 0.05)
	n.fromFixed, n.fromTuned = matrix(2*gates, width, inputLimit), matrix(2*gates, width, inputLimit)
	n.fromSpelling, n.gateBias = matrix(2*gates, n.Spelling, inputLimit), matrix(1, 2*gates, 0)
	for side := range n.recurrent {
		n.recurrent[side] = matrix(gates, h, 1/math.Sqrt(float64(h)))
	}
	n.summary, n.span, n.attention = layer(width, h), layer(4*h, n.Embedding), matrix(1, 2*h, glorot(2*h, 1))

	for range n.upperLayers {
		limit := 1 / math.Sqrt(float64(h))
		n.upper = append(n.upper, upperLayer{layer(2*h, 2*gates), [2]*parameter{matrix(gates, h, limit), matrix(gates, h, limit)}})
	}

	n.features, n.slots = matrix(n.Buckets, n.Pair, 0), layer(n.Embedding, model.Slots*n.Pair)
	for _, table := range []*parameter{n.shifts, n.spelling, n.features} {
		table.Pace = float32(n.TablePace)
	}
	second := (n.Pair + 1) / 2
	n.hidden, n.answers = layer(n.Pair, second), layer(second, model.AnswerRole+1+len(n.roles))

	tokenRows, spanRows := labelRows{}, labelRows{}
	for _, head := range n.heads {
		head.listOutputs(tokenRows, spanRows)
	}
	const outputLimit = 0.05
	tokens, context := matrix(len(tokenRows), 2*h, outputLimit), matrix(len(tokenRows), 2*h, outputLimit)
	spans := matrix(len(spanRows), n.Embedding, outputLimit)
	for _, head := range n.heads {
		head.tokens.table, head.tokens.bias = tokens, matrix(1, len(head.tokens.rows.Ends), 0)
		head.context = output{table: context, rows: head.tokens.rows}
		head.spans.table, head.spans.bias = spans, matrix(1, len(head.spans.rows.Ends), 0)
	}
}

// labelRows numbers the rows of a table of output weights.
type labelRows map[string]int32

// add gives an output its own row, and a shared one for each label.
func (r labelRows) add(o *output, h *head, group string, labels ...string) {
	var rows []int32
	for _, name := range append([]string{fmt.Sprint(h.Name, " ", labels)}, labels...) {
		name = group + " " + name
		if _, has := r[name]; !has {
			r[name] = int32(len(r))
		}
		rows = append(rows, r[name])
	}
	o.rows.Append(rows...)
}

// tagColumns is the number of a head's token outputs that are tags. The auxiliary outputs follow them:
// for each kind, "none" and then the classes.
const tagColumns = int(model.Kinds) * encoder.Tags

func (h *head) listOutputs(tokenRows, spanRows labelRows) {
	for column := range tagColumns {
		tokenRows.add(&h.tokens, h, "tag", fmt.Sprint(column))
	}
	for kind, classes := range h.classes {
		group := fmt.Sprint("kind ", kind)
		tokenRows.add(&h.tokens, h, group, "")
		for _, class := range classes {
			tokenRows.add(&h.tokens, h, group, class...)
			spanRows.add(&h.spans, h, group, class...)
		}
	}
}

// typeColumn returns the column of a kind's "none" among the head's token outputs.
func (h *head) typeColumn(kind model.Kind) int {
	return tagColumns + int(kind)*(1+len(h.classes[model.Trigger]))
}
