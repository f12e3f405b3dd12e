"""CRFsuite's tagging. Usage: crfsuite_tagger.py TRAIN TEXT.

Both files have a sentence on each line, with tabs between its tokens. A token is its tag and then its features.
The features are in CRFsuite's own structures before the clock starts.
"""

import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import pycrfsuite
from peer import serve

# The L1 penalty drops weights, which makes tagging faster.
TRAINING = {"c1": 0.1, "c2": 0.1, "feature.minfreq": 2, "max_iterations": 20}


def read(path: str) -> Iterator[tuple[pycrfsuite.ItemSequence, list[str]]]:
    with Path(path).open() as lines:
        for line in lines:
            tokens = [token.split() for token in line.split("\t")]
            yield pycrfsuite.ItemSequence([token[1:] for token in tokens]), [token[0] for token in tokens]


def main() -> None:
    trainer, tagger = pycrfsuite.Trainer(params=TRAINING, verbose=False), pycrfsuite.Tagger()
    for features, tags in read(sys.argv[1]):
        trainer.append(features, tags)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        tagger.open(f"{folder}/model")
    trainer.clear()
    sentences = [features for features, _ in read(sys.argv[2])]

    def tag() -> float:
        return sum(len(tagger.tag(features)) for features in sentences)

    name = f"CRFsuite {pycrfsuite.CRFSUITE_VERSION} (python-crfsuite {version('python-crfsuite')})"
    serve(name, {f"our {len(tagger.labels())} tags and our features, best sequence only": tag})


if __name__ == "__main__":
    main()
