package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"text/tabwriter"
	"time"

	"github.com/bioevents/bioevents/detector/train"
	"github.com/bioevents/bioevents/detector/train/vectors"
	"github.com/bioevents/bioevents/internal/atomicfile"
)

type trainCommand struct {
	Corpora []string `arg:"" name:"corpus" help:"A folder of standoff or brat files, or one with train, devel and test folders. NAME=FOLDER names it."`

	Vectors    string             `required:"" type:"existingfile" placeholder:"FILE" help:"Word vectors in one of word2vec's formats."`
	Output     string             `required:"" short:"o" placeholder:"FILE" help:"Where to write the model. Until then, the folder FILE.checkpoints lets the same command resume."`
	Schemes    []string           `placeholder:"NAME" help:"Corpora besides the first whose types the model serves. The rest only teach the encoder."`
	Weights    map[string]float64 `placeholder:"NAME=N" help:"How many times an epoch sees a corpus. The default is once."`
	Licences   map[string]string  `placeholder:"NAME=TEXT" help:"A corpus's licence, for the model to record."`
	Borrow     map[string]string  `placeholder:"TYPE=LIKE" help:"An event type for the first scheme to learn from the other corpora too, with the arguments of its own type LIKE."`
	LearnDevel []string           `placeholder:"NAME" help:"Schemes whose devel split is learned in the extra epochs, once it has set the thresholds."`
	Test       bool               `help:"Score the finished model on the schemes' test folders."`

	Epochs      int     `default:"8" help:"Passes over the corpora."`
	ExtraEpochs int     `default:"3" help:"Further passes that include the devel documents to be learned."`
	Vocabulary  int     `default:"60000" help:"How many of the most frequent vectors to keep, besides those of the corpora's words."`
	Hidden      int     `default:"128" help:"Width of each direction of the BiLSTM."`
	Spelling    int     `default:"64" help:"Width of a word's character vector."`
	Embedding   int     `default:"128" help:"Width of a span's embedding, in bytes in the cache."`
	Pair        int     `default:"128" help:"Width of the network that finds arguments."`
	Buckets     int     `default:"16384" help:"Rows in each table of hashed features."`
	Batch       int     `default:"32" help:"Sentences in a step."`
	Dropout     float64 `default:"0.3" help:"Share of the encoder's inputs and outputs to drop."`
	Pace        float64 `default:"1" help:"Adadelta's rate."`
	TablePace   float64 `default:"2" help:"Factor of that rate for word vectors and hashed features."`
	Lanes       int     `default:"2" help:"Batches learned at once, each on a core if there is one."`
	Seed        uint64  `default:"1" help:"Seed of the random numbers."`

	Teachers       int      `default:"0" help:"Larger networks to train first. They label --texts for the model to learn from too."`
	Texts          []string `type:"existingfile" placeholder:"FILE" help:"Unlabelled abstracts for the teachers, as embed reads them."`
	TeacherHidden  int      `default:"192" help:"Width of a teacher's layers."`
	TeacherLayers  int      `default:"2" help:"BiLSTM layers of a teacher."`
	TeacherEpochs  int      `default:"10" help:"A teacher's passes over the corpora."`
	TeacherDropout float64  `default:"0.35" help:"A teacher's dropout."`
	ReadTexts      int      `default:"70000" help:"Texts on which the teachers first learn to predict words."`
	LabelTexts     int      `default:"24000" help:"Texts that the teachers label."`
	LabelShare     float64  `default:"0.33" help:"Share of those that each epoch of the model sees."`

	BERTLabels string  `name:"bert-labels" type:"existingdir" placeholder:"FOLDER" help:"Texts that a fine-tuned BERT has labelled. On those, it is one more teacher."`
	BERTWeight float64 `name:"bert-weight" default:"1" help:"How many of the other teachers it counts for."`
}

// Run writes the model and prints its scores.
func (c *trainCommand) Run(ctx context.Context) error {
	config := train.Config{
		Settings: train.Settings{
			Seed: c.Seed, Words: c.Vocabulary, Hidden: c.Hidden, Spelling: c.Spelling, Embedding: c.Embedding, Pair: c.Pair,
			Buckets: c.Buckets, Batch: c.Batch, Dropout: c.Dropout, Rate: c.Pace, TablePace: c.TablePace, Borrow: c.Borrow,
			Epochs: c.Epochs, ExtraEpochs: c.ExtraEpochs, Lanes: c.Lanes,
		},
		Checkpoints: c.Output + ".checkpoints", Progress: logTrainProgress(), Logger: slog.Default(),
	}
	err := atomicfile.Prepare(c.Output)
	if err != nil {
		return err
	}
	if config.Corpora, err = c.readCorpora(); err != nil {
		return err
	}
	if config.Vectors, err = vectors.ReadFile(c.Vectors); err != nil {
		return err
	}
	if c.Teachers != 0 || len(c.Texts) > 0 {
		config.Teaching = train.Teaching{
			Teachers: c.Teachers, Hidden: c.TeacherHidden, Layers: c.TeacherLayers, Epochs: c.TeacherEpochs, Dropout: c.TeacherDropout,
			Read: c.ReadTexts, Labelled: c.LabelTexts, Share: c.LabelShare,
		}
	}
	if c.BERTLabels != "" {
		if config.BERT, err = train.ReadBERT(c.BERTLabels, c.BERTWeight); err != nil {
			return err
		}
	}
	for _, path := range c.Texts {
		if err := vectors.EachText(ctx, path, func(text string) { config.Texts = append(config.Texts, text) }); err != nil {
			return err
		}
	}
	m, err := train.Train(ctx, config)
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted: the same command resumes after the last whole epoch")
	} else if err != nil {
		return err
	}
	if err := writeModel(c.Output, m.Encode); err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "scheme\tsplit\tmeasure\tF1")
	for _, s := range m.Scores {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%.2f\n", s.Scheme, s.Split, s.Measure, s.F1)
	}
	return errors.Join(table.Flush(), os.RemoveAll(config.Checkpoints))
}

// logTrainProgress returns a progress callback that logs a line every half minute.
func logTrainProgress() func(epoch, done, due int) {
	logged := time.Now()
	return func(epoch, done, due int) {
		if time.Since(logged) >= 30*time.Second {
			logged = time.Now()
			slog.Info("training", "epoch", epoch, "percent", 100*done/due)
		}
	}
}

func writeModel(path string, encode func() ([]byte, error)) error {
	file, err := encode()
	if err == nil {
		err = atomicfile.Write(path, func(w io.Writer) error { _, err := w.Write(file); return err })
	}
	if err == nil {
		slog.Info("wrote the model", "file", path, "bytes", len(file))
	}
	return err
}
