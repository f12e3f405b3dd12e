// Package train learns a model from annotated corpora and word vectors.
package train

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/bioevents/bioevents/detector/train/score"
	"github.com/bioevents/bioevents/detector/train/vectors"
	"github.com/bioevents/bioevents/internal/standoff"
)

// Corpus is documents annotated under one set of guidelines. Each corpus has its own output layers.
type Corpus struct {
	Name    string
	Licence string
	Train   []*standoff.Document
	// Weight is how many times an epoch sees each sentence, on average.
	Weight float64
	// Served makes the corpus's types a scheme of the model. The fields below apply only if it is set.
	Served bool
	// Devel chooses the scheme's thresholds and calibrates its confidence.
	Devel []*standoff.Document
	// LearnDevel adds Devel to the training data of the extra epochs, once it has done that.
	// Types that only Devel has are not learned.
	LearnDevel bool
	// Test is scored once, by the finished model.
	Test []*standoff.Document
}

// learned returns the documents that training learns, those of Train first.
func (c *Corpus) learned() []*standoff.Document {
	if c.LearnDevel {
		return slices.Concat(c.Train, c.Devel)
	}
	return c.Train
}

// Settings are the sizes and rates of a training run. The model records them.
type Settings struct {
	Seed uint64 `json:"seed"`
	// Words is how many of the most frequent vectors to keep, besides those of the corpora's words.
	Words int `json:"words"`
	// Hidden is the width of each direction's state, Spelling of a word's character vector,
	// Embedding of a span's, and Pair of the assembler's first layer.
	Hidden    int `json:"hidden"`
	Spelling  int `json:"spelling"`
	Embedding int `json:"embedding"`
	Pair      int `json:"pair"`
	// Buckets is the number of rows in each table of hashed features.
	Buckets int `json:"buckets"`
	// Batch counts sentences.
	Batch   int     `json:"batch"`
	Dropout float64 `json:"dropout"`
	// Rate is Adadelta's.
	Rate float64 `json:"rate"`
	// TablePace multiplies the rate for word vectors and hashed features, whose rows get few and small gradients.
	TablePace float64 `json:"table_pace"`
	// Borrow names event types that the first scheme also learns from the other corpora.
	// Each maps to the scheme's own type whose arguments it takes.
	Borrow map[string]string `json:"borrow,omitempty"`

	Epochs      int `json:"epochs"`
	ExtraEpochs int `json:"extra_epochs"`
	// Lanes is how many batches are learned at once, each on a core if there is one, before their steps are taken.
	Lanes int `json:"lanes"`

	Teaching Teaching `json:"teaching,omitzero"`
}

// Teaching describes larger networks that label Config.Texts for the model to learn from too.
type Teaching struct {
	// Teachers is how many there are. With none, the other fields are not read.
	Teachers int `json:"teachers"`
	// Hidden is the width of all of a teacher's layers, of which Layers are BiLSTMs.
	Hidden  int     `json:"hidden"`
	Layers  int     `json:"layers"`
	Epochs  int     `json:"epochs"`
	Dropout float64 `json:"dropout"`
	// Read is how many texts the teachers' first layer learns to predict the words of, before it meets the corpora.
	Read int `json:"read"`
	// Labelled is how many texts they label, and Share how many of those an epoch of the model sees.
	Labelled int     `json:"labelled"`
	Share    float64 `json:"share"`
}

// Config describes a training run.
type Config struct {
	// Corpora has the default scheme first.
	Corpora []Corpus
	Vectors *vectors.Table
	// Texts are unlabelled abstracts, for Teaching.
	Texts []string
	// BERT, if set, is one more teacher. Its texts are learned besides those that Teaching chooses.
	BERT *BERT
	Settings
	// Checkpoints is a folder where each network is saved after each epoch, and resumed from. There is none if it is empty.
	Checkpoints string
	// Progress, if set, is called after each batch with the sentences done and due in the epoch.
	Progress func(epoch, done, due int)
	// Logger, if set, gets each epoch's loss and devel scores.
	Logger *slog.Logger
}

func (c *Config) validate() error {
	for name, size := range map[string]int{
		"vocabulary": c.Words, "hidden": c.Hidden, "spelling": c.Spelling, "embedding": c.Embedding,
		"pair": c.Pair, "buckets": c.Buckets, "batch": c.Batch, "epochs": c.Epochs, "lanes": c.Lanes,
	} {
		if size < 1 {
			return fmt.Errorf("%s must be at least 1", name)
		}
	}
	switch t := c.Teaching; {
	case t.Teachers < 0:
		return errors.New("teachers must not be negative")
	case (t.Teachers > 0) != (len(c.Texts) > 0):
		return errors.New("teachers need texts to label, and texts need teachers")
	case t.Teachers > 0 && !(min(t.Hidden, t.Layers, t.Epochs, t.Labelled) > 0 && t.Read >= 0 && t.Share > 0 && t.Dropout >= 0 && t.Dropout < 1):
		return errors.New("the teachers' sizes and share must be above 0, and their dropout at least 0 and below 1")
	case c.ExtraEpochs < 0:
		return errors.New("extra epochs must not be negative")
	case !(c.Dropout >= 0 && c.Dropout < 1):
		return errors.New("dropout must be at least 0 and below 1")
	case !(c.Rate > 0 && c.TablePace > 0):
		return errors.New("pace and table pace must be above 0")
	case c.Vectors == nil || len(c.Vectors.Words) == 0:
		return errors.New("there are no word vectors")
	case len(c.Corpora) == 0 || !c.Corpora[0].Served:
		return errors.New("the first corpus must be a scheme of the model")
	}
	for i, corpus := range c.Corpora {
		switch {
		case !(corpus.Weight > 0):
			return fmt.Errorf("the weight of %s must be above 0", corpus.Name)
		case !slices.ContainsFunc(corpus.Train, func(d *standoff.Document) bool { return len(d.Events) > 0 }):
			return fmt.Errorf("%s has no events to learn from", corpus.Name)
		case !corpus.Served && len(corpus.Devel)+len(corpus.Test) > 0:
			return fmt.Errorf("%s has a devel or test split but is not a scheme of the model", corpus.Name)
		case corpus.Served && len(corpus.Devel) == 0:
			return fmt.Errorf("%s has no devel documents to choose its thresholds on, and none to spare", corpus.Name)
		case slices.ContainsFunc(c.Corpora[:i], func(other Corpus) bool { return other.Name == corpus.Name }):
			return fmt.Errorf("two corpora are named %s", corpus.Name)
		}
	}
	if c.BERT != nil {
		return errors.Join(c.checkSplits(), c.BERT.validate(c))
	}
	return c.checkSplits()
}

// checkSplits refuses to learn a document that is to be scored.
func (c *Config) checkSplits() (err error) {
	learned := score.Learned{}
	for _, corpus := range c.Corpora {
		learned.Add(corpus.Name+" train", corpus.Train)
	}
	for _, corpus := range c.Corpora {
		err = errors.Join(err, learned.Refuse(corpus.Name+" devel", corpus.Devel))
	}
	for _, corpus := range c.Corpora {
		if corpus.LearnDevel {
			learned.Add(corpus.Name+" devel", corpus.Devel)
		}
	}
	for _, corpus := range c.Corpora {
		err = errors.Join(err, learned.Refuse(corpus.Name+" test", corpus.Test))
	}
	return err
}
