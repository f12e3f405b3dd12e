//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bioevents/bioevents/detector/crf"
	"github.com/bioevents/bioevents/detector/train/facta"
	"github.com/bioevents/bioevents/internal/standoff"
)

// peerSeconds is the CPU time of a peer's trial.
const peerSeconds = 1.5

// startPeer runs a script that speaks as peers/peer.py says. It waits, idle, between its trials.
func (b *bench) startPeer(python, script string, args ...string) (trial, error) {
	p := exec.CommandContext(b.ctx, python, append([]string{"-B", filepath.Join(b.Peers, script)}, args...)...)
	// Idle threads would count against the peer.
	p.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "TOKENIZERS_PARALLELISM=false", "TORCHINDUCTOR_COMPILE_THREADS=1")
	p.Stderr = os.Stderr
	requests, err := p.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := p.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.Start(); err != nil {
		return nil, fmt.Errorf("%w: make bench installs the peers", err)
	}
	b.closers = append(b.closers, func() { _, _ = requests.Close(), p.Wait() })
	answers := bufio.NewReader(output)
	answer := func() (string, error) {
		line, err := answers.ReadString('\n')
		if err != nil {
			return "", fmt.Errorf("%s gave no answer: %w", script, err)
		}
		return strings.TrimSpace(line), nil
	}
	setting, err := answer()
	return func() (reading, error) {
		_, _ = fmt.Fprintln(requests, peerSeconds) // If this fails, so does the answer.
		line, err := answer()
		if err != nil {
			return reading{}, err
		}
		speed, err := strconv.ParseFloat(line, 64)
		return reading{speed: speed, note: setting}, err
	}, err
}

// startPeerWith gives a script a file of JSON.
func (b *bench) startPeerWith(python, script string, input any) (trial, error) {
	content, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	path, err := b.save(script+".json", content)
	if err != nil {
		return nil, err
	}
	return b.startPeer(python, script, path)
}

func preparePaperLSTM(b *bench) (trial, error) {
	return b.startPeer(b.Python, "onnx_bilstm.py", "400", "200")
}

func prepareShippedLSTM(b *bench) (trial, error) {
	e := &b.model.Encoder
	return b.startPeer(b.Python, "onnx_bilstm.py", strconv.Itoa(e.Input.In), strconv.Itoa(e.Recurrent[0].In))
}

func prepareBERT(b *bench) (trial, error) {
	var input []map[string]any
	for text, tokens := range sentences(texts(b.articles)) {
		input = append(input, map[string]any{"text": text, "tokens": len(tokens)})
	}
	return b.startPeerWith(b.Python, "onnx_bert.py", input)
}

// crfsuiteAbstracts is how many abstracts CRFsuite tags. Their features take it 2 KB a token.
const crfsuiteAbstracts = 300

// prepareCRFsuite has CRFsuite learn the shipped CRF's corpus, with the same tags and features.
func prepareCRFsuite(b *bench) (trial, error) {
	shipped, err := crf.Shipped()
	if err != nil {
		return nil, err
	}
	learned, err := b.readCorpus("bionlp09/train")
	if err != nil {
		return nil, err
	}
	var tagged []*standoff.Document
	for _, text := range texts(b.articles[:min(crfsuiteAbstracts, len(b.articles))]) {
		tagged = append(tagged, &standoff.Document{Text: text})
	}
	var paths [2]string
	for i, documents := range [][]*standoff.Document{learned, tagged} {
		if paths[i], err = b.save(fmt.Sprint("crfsuite-", i), featureLines(&shipped.Tags, documents)); err != nil {
			return nil, err
		}
	}
	return b.startPeer(b.Python, "crfsuite_tagger.py", paths[:]...)
}

// featureLines gives features short names, which CRFsuite looks up fastest.
func featureLines(tags *crf.Tags, documents []*standoff.Document) (lines []byte) {
	for _, document := range documents {
		for _, sentence := range facta.Describe(tags, document) {
			for _, token := range sentence {
				lines = strconv.AppendInt(lines, int64(token.Tag), 10)
				for _, feature := range token.Features {
					lines = strconv.AppendUint(append(lines, ' '), uint64(feature), 36)
				}
				lines = append(lines, '\t')
			}
			lines[len(lines)-1] = '\n'
		}
	}
	return lines
}
