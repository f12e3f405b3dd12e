package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"

	"github.com/bioevents/bioevents/detector"
	"github.com/bioevents/bioevents/detector/crf"
	"github.com/bioevents/bioevents/detector/ground"
	"github.com/bioevents/bioevents/detector/model"
)

// detectorFlags are the flags of every command that runs the detector.
type detectorFlags struct {
	Engine  string     `default:"bilstm" enum:"bilstm,crf" help:"The two-stage detector (bilstm), or FACTA+'s CRF (crf), which finds genia's triggers with no arguments."`
	Model   string     `placeholder:"FILE" help:"A model made by train, or by train-crf for that engine. The default is the shipped one."`
	Scheme  string     `help:"Set of event types to find. The default is the model's first, mlee in the shipped one."`
	Threads int        `help:"Cores to use. The default is all."`
	Device  deviceName `help:"Where stage 1 runs: cpu, cuda or cuda:N. The default is cpu, and cuda in bioevents-gpu, the only program that can use a card."`

	Genes         string  `placeholder:"FILE" help:"HGNC's complete set, with FamPlex beside it, to give genes their identifiers and find them by any name. \"make lexicon\" downloads both."`
	MinConfidence float64 `placeholder:"P" help:"Leave out events that are less likely than this, from 0 to 1, unless they are nested in one that stays."`
}

// limitCores makes all of the process share the detector's cores: reading, encoding and the garbage collector too.
func (f detectorFlags) limitCores() {
	if f.Threads > 0 && f.Threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(f.Threads)
	}
}

// noteNoGenes is for the commands whose results are searched later, when the flag can no longer be added.
func (f detectorFlags) noteNoGenes(log *slog.Logger) {
	if f.Genes == "" {
		log.Info("without --genes, genes get no identifiers, and gene:TP53 does not find p53; see docs/grounding.md")
	}
}

// cacheWrapper changes how the detector uses its cache.
type cacheWrapper func(detector.Cache) detector.Cache

// open returns the detector, and a function that flushes and closes its cache, and frees its device.
func (f detectorFlags) open(c cacheFlags, wrappers ...cacheWrapper) (_ *detector.Detector, closeAll func(), err error) {
	config := detector.Config{Scheme: f.Scheme, Threads: f.Threads, MinConfidence: f.MinConfidence}
	switch {
	case f.Engine == "crf" && f.Model != "":
		config.CRF, err = crf.ReadFile(f.Model)
	case f.Engine == "crf":
		config.CRF, err = crf.Shipped()
	case f.Model != "":
		config.Model, err = model.ReadFile(f.Model)
	}
	if err != nil {
		return nil, nil, err
	}
	if f.Genes != "" {
		config.Lexicon, err = ground.Open(f.Genes)
		if errors.Is(err, os.ErrNotExist) {
			err = fmt.Errorf(`--genes: %w; "make lexicon" downloads it, and docs/grounding.md says from where`, err)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if config.CRF != nil {
		c, f.Device = cacheFlags{}, "cpu"
	}
	var closeDevice, closeCache func()
	if config.Device, closeDevice, err = f.Device.open(); err != nil {
		return nil, nil, err
	}
	if config.Cache, closeCache, err = c.openCache(); err != nil {
		closeDevice()
		return nil, nil, err
	}
	closeAll = func() {
		closeCache()
		closeDevice()
	}
	if config.Cache != nil {
		for _, wrap := range wrappers {
			config.Cache = wrap(config.Cache)
		}
	}
	d, err := detector.New(config)
	if err != nil {
		closeAll()
		return nil, nil, err
	}
	return d, closeAll, nil
}
