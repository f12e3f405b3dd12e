# "make help" lists the targets, from the comments that begin with ## and ###.
# A target whose name is no path makes no file of that name.
.PHONY: $(shell sed -n 's/^\([a-z][a-z-]*\):.*/\1/p' $(MAKEFILE_LIST))

# BIOEVENTS_DATA is the folder of corpora and texts that docs/training.md describes.
CORPORA = $(or $(BIOEVENTS_DATA),$(error set BIOEVENTS_DATA: see docs/training.md))/corpora
TEXT    = $(CORPORA)/../text
PARSED  = $(CORPORA)/../parsed
BERT    = detector/train/bert

# Python's environments are made when they are first needed. PyTorch takes 6 GB, so the BERT teacher has its own.
VENV        = .cache/venv
TEACHER     = .cache/teacher
EXPORT_VENV = .cache/export-venv
FEED_VENV   = .cache/feed-venv

### Building

## Write bin/bioevents
build:
	CGO_ENABLED=0 go build -trimpath -o bin/bioevents ./cmd/bioevents

## Show the events of a few sample abstracts
demo: build
	@bin/bioevents demo

HGNC_URL    ?= https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt
FAMPLEX_URL ?= https://raw.githubusercontent.com/sorgerlab/famplex/master
LEXICON     ?= .cache/lexicon
download = curl -fL --retry 3 --create-dirs -o "$(2).part" "$(1)" && mv "$(2).part" "$(2)"

## Download HGNC and FamPlex, for --genes
lexicon:
	$(call download,$(HGNC_URL),$(LEXICON)/hgnc_complete_set.txt)
	$(call download,$(FAMPLEX_URL)/grounding_map.csv,$(LEXICON)/famplex/grounding_map.csv)
	$(call download,$(FAMPLEX_URL)/relations.csv,$(LEXICON)/famplex/relations.csv)

PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

## Write an archive for each of PLATFORMS into bin/dist
dist:
	rm -rf bin/dist
	.ci/dist bin/dist $(PLATFORMS)

## List these targets
help:
	@awk '/^### / { print "\n" substr($$0, 5) } about { sub(/:.*/, ""); printf "  %-20s%s\n", $$0, about; about = "" } \
		/^## / { about = substr($$0, 4) }' $(MAKEFILE_LIST)

### Checking (docs/contributing.md)

## Test every package, with nothing but Go
test:
	go test ./...

PYTHON_FOLDERS = $(BERT) internal/bench internal/exportcheck internal/feedcheck

## Lint the Go and the Python
lint: $(VENV)/requirements-lint
	go vet ./...
	golangci-lint run
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check $(PYTHON_FOLDERS)
	for folder in $(PYTHON_FOLDERS); do $(VENV)/bin/mypy --config-file $$folder/pyproject.toml $$folder || exit; done

## Test on real Kafka and Redis
test-integration:
	.ci/with-servers go test -count=1 ./internal/kafka ./internal/pubmed/feed ./sink/... ./consumer/... ./detector/cache ./cmd/bioevents

CHROMIUM ?= chromium
AS_ROOT   = $(if $(filter 0,$(shell id -u)),,sudo)

## Drive the page in Chromium
test-page:
	command -v "$(CHROMIUM)" >/dev/null || { $(AS_ROOT) apt-get update -qq && $(AS_ROOT) apt-get install -qq --no-install-recommends chromium fonts-liberation >/dev/null; }
	go test ./sink/web -count=1 -run '^TestPage$$' -chromium "$(CHROMIUM)"

## Have INDRA and bioc read the exports
test-exports: build $(EXPORT_VENV)/installed
	$(EXPORT_VENV)/bin/python internal/exportcheck/check_exports.py bin/bioevents
	go test ./cmd/bioevents -count=1 -run TestStandoffReadsBack -standoff-abstracts 5000

## Have feedparser read an Atom feed
test-feeds: build $(FEED_VENV)/installed
	$(FEED_VENV)/bin/python internal/feedcheck/check_feed.py bin/bioevents

## Test the BERT teacher's script
test-bert: $(TEACHER)/installed
	$(TEACHER)/bin/python -m unittest discover --buffer --start-directory $(BERT)

## Try each way to install, outside the checkout
install-check:
	.ci/install-check

## Check deploy/ with the real tools
deploy-check:
	.ci/deploy-check

CHAOS = .ci/with-servers --install-only go test ./internal/chaos -count=1 -timeout=0 -v -program "$(CURDIR)/bin/bioevents"

## Kill workers, brokers, Redis and serve, and look for losses
chaos: build
	$(CHAOS) -run TestChaos

## The same with fewer abstracts and faults
chaos-short: build
	$(CHAOS) -run TestChaos -short

## Check that a worker's memory does not grow
memory: build
	$(CHAOS) -run TestMemory

### Measuring

## Rewrite docs/speed.md's figures. BENCH holds flags, such as --rows run,latency
bench: build $(VENV)/requirements $(TEACHER)/installed
	CGO_ENABLED=0 go build -trimpath -o .cache/bench ./internal/bench
	.ci/with-servers .cache/bench $(BENCH)

## Rewrite docs/scale.md's figures. WIDE holds flags, such as --largest 20000
bench-wide: build
	go run ./internal/bench/wide $(WIDE)

## Time the index and its queries
bench-index: build
	@mkdir -p .cache
	gzip -dc "$(TEXT)"/abstracts-*.jsonl.gz | awk '!/^[{]"pmid"/ { sub(/[{]/, "{\"pmid\":" NR ",") } 1' | \
		bin/bioevents detect --genes "$(TEXT)/../lexicon/hgnc.tsv.gz" > .cache/bench-index.jsonl
	go run ./internal/bench/index .cache/bench-index.jsonl

## Time 1,000 standing queries on an update
bench-alerts:
	BIOEVENTS_DATA="$(abspath $(CORPORA)/..)" go test ./sink/alert -run '^$$' -bench Update -benchtime 1x -timeout 0

### Models (docs/training.md)

.cache/vectors.bin: | build
	bin/bioevents embed --output $@ "$(TEXT)"/*.jsonl.gz "$(PARSED)"/*.conllu.gz

MODIFICATIONS = Phosphorylation Dephosphorylation Ubiquitination Deubiquitination Acetylation Deacetylation \
	Methylation Demethylation Glycosylation Deglycosylation Hydroxylation Dehydroxylation

OPEN_CORPORA = genia="$(CORPORA)/bionlp09" "$(CORPORA)/cg13" "$(CORPORA)/pc13" "$(CORPORA)/epi11" "$(CORPORA)/ge13" \
	--licences 'genia=GENIA (CC BY 3.0);cg13=CC BY-SA 3.0;pc13=CC BY-SA 3.0;epi11=GENIA (CC BY 3.0);ge13=CC BY 3.0'

## Train the shipped model again
model: build .cache/vectors.bin
	bin/bioevents train --vectors .cache/vectors.bin --output .cache/shipped.model "$(CORPORA)/mlee" $(OPEN_CORPORA) \
		--schemes genia --learn-devel mlee --weights 'mlee=2;epi11=0.5' --test --epochs 10 --dropout 0.2 \
		--teachers 4 $(patsubst %,--texts "$(TEXT)/abstracts-%.jsonl.gz",00 01 02 03 04 05 06 07 08 09 10 11 12 13 14 15) \
		$(MODIFICATIONS:%=--borrow %=Phosphorylation) --borrow 'DNA_methylation=DNA_methylation;DNA_demethylation=DNA_methylation' \
		--licences 'mlee=CC BY-NC-SA 3.0'
	mv .cache/shipped.model detector/model/shipped.model

## Train a model that allows commercial use
model-without-mlee: build .cache/vectors.bin
	bin/bioevents train --vectors .cache/vectors.bin --output .cache/without-mlee.model $(OPEN_CORPORA) --weights epi11=0.5

## Train the shipped CRF again
crf: build
	bin/bioevents train-crf --licence "CC BY 3.0; corpus annotations (c) GENIA Project" \
		--output detector/crf/shipped.crf "$(CORPORA)/bionlp09"

PAPER_TYPES = Binding Blood_vessel_development Breakdown Catabolism Cell_proliferation Death Dephosphorylation Development \
	Gene_expression Growth Localization Negative_regulation Phosphorylation Planned_process Positive_regulation Regulation \
	Remodeling Synthesis Transcription

## Score the shipped model on MLEE test
scores: build
	@bin/bioevents eval $(PAPER_TYPES:%=--types %) "$(CORPORA)/mlee/test"

## Train and score FACTA+'s three systems
paper-facta: build
	for system in triggers-only joint joint-filler; do bin/bioevents train-crf --system $$system "$(CORPORA)/bionlp09" || exit; done

ABLATE = bin/bioevents ablate $(PAPER_TYPES:%=--types %) "$(CORPORA)/mlee"

# The two kinds of vector are compared on the same abstracts: those that are parsed.
## Train and score the two-stage paper's systems
paper-two-stage: build .cache/vectors.bin
	@$(ABLATE) --vectors .cache/vectors.bin
	bin/bioevents embed --dim 200 --output .cache/dependency.bin "$(PARSED)"/abstracts-0[0-2].conllu.gz
	@$(ABLATE) --vectors .cache/dependency.bin --systems 4
	bin/bioevents embed --dim 200 --output .cache/window.bin "$(TEXT)"/abstracts-0[0-2].jsonl.gz
	@$(ABLATE) --vectors .cache/window.bin --systems 4

### The GPU (docs/gpu.md)

# CUDA is a CUDA 12 toolkit. The default is installed from conda-forge when it is first needed.
CUDA      ?= .cache/cuda
SANITIZER ?= .cache/sanitizer/compute-sanitizer
CARD       = detector/encoder/cuda
CUDA_FILES = $(abspath $(CUDA))/targets/x86_64-linux
WITH_CUDA  = CGO_ENABLED=1 CGO_CFLAGS="-O2 -I$(CUDA_FILES)/include" CGO_LDFLAGS="-L$(CUDA_FILES)/lib/stubs"
TEST_CUDA  = $(CURDIR)/.cache/testcuda
CONDA      = micromamba create --yes --quiet --channel conda-forge cuda-version=12.9

.cache/cuda:
	$(CONDA) --prefix $(CURDIR)/$@ cuda-nvcc-tools=12.9.86 cuda-nvcc-impl=12.9.86 cuda-cudart-dev cuda-driver-dev cuda-cuobjdump

.cache/sanitizer/compute-sanitizer:
	$(CONDA) --prefix $(CURDIR)/$(@D) cuda-sanitizer-api

## Write bin/bioevents-gpu
build-gpu: | $(CUDA)
	$(WITH_CUDA) go build -trimpath -tags gpu -o bin/bioevents-gpu ./cmd/bioevents

## Compile the embedded kernels
kernels: | $(CUDA)
	$(CARD)/kernels/compile $(CUDA) $(CARD)/kernels.fatbin

## Check that those are current
check-kernels: | $(CUDA)
	@mkdir -p $(TEST_CUDA)
	$(CARD)/kernels/compile $(CUDA) $(TEST_CUDA)/kernels.fatbin
	@cmp $(TEST_CUDA)/kernels.fatbin $(CARD)/kernels.fatbin || { echo "kernels.fatbin is out of date: run make kernels" >&2; exit 1; }

## Build the libcuda that emulates a card
test-cuda: | $(CUDA)
	$(MAKE) -s -C $(CARD)/testdriver OUT=$(TEST_CUDA) CUDA_INCLUDE=$(CUDA_FILES)/include

# Go's test cache knows nothing of the library, hence -count.
## Test the GPU build under that emulation
test-gpu: check-kernels test-cuda
	$(WITH_CUDA) LD_LIBRARY_PATH=$(TEST_CUDA) TESTCUDA_OBJECTS=$(TEST_CUDA) go test -tags gpu -count=1 ./$(CARD)
	$(WITH_CUDA) LD_LIBRARY_PATH=$(TEST_CUDA) go test -tags gpu -count=1 -run '^TestCard' ./cmd/bioevents

## Lint the GPU build
lint-gpu: | $(CUDA)
	$(WITH_CUDA) go vet -tags gpu ./$(CARD) ./cmd/bioevents
	$(WITH_CUDA) golangci-lint run --build-tags gpu ./$(CARD) ./cmd/bioevents

## Pack bin/gpu-check, which checks a real card
gpu-check: build-gpu | $(SANITIZER)
	python3 internal/bench/gpu_pack.py bin/gpu-check bin/bioevents-gpu $(SANITIZER) "$(TEXT)"/abstracts-0[0167].jsonl.gz

# $(call pip,FLAGS) installs the first prerequisite into the target's folder. The target is a stamp.
define pip
python3 -m venv $(@D)
$(@D)/bin/pip install --quiet $(1) -r $<
touch $@
endef

$(VENV)/%: internal/bench/%.txt
	$(call pip,--no-deps)

$(EXPORT_VENV)/installed: internal/exportcheck/requirements.txt
	$(call pip,--no-deps)

$(FEED_VENV)/installed: internal/feedcheck/requirements.txt
	$(call pip)

$(TEACHER)/installed: $(BERT)/requirements.txt
	$(call pip)
