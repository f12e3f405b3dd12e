"""Fine-tunes a BERT to find triggers and entities, and labels abstracts with it for `bioevents train --bert-labels`."""

import argparse
import gzip
import hashlib
import json
import random
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

DEFAULT_MODEL = "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract"
FORMAT_VERSION = 1
KINDS = ("triggers", "entities")
WORD = re.compile(r"[^\W_]+|\S")
SENTENCE_END = re.compile(r"\n|(?<=[.?!])\s+(?=[A-Z])|\Z")
# A longer sentence is cut, so that it fits an encoder's 512 pieces.
MAX_WORDS = 128
MAX_PIECES = 512
# The heads start from nothing, so they learn faster than the encoder.
HEAD_PACE = 20
OUTSIDE = "O"

# Tags lists, for each corpus and kind, OUTSIDE and then "B TYPE..." and "I TYPE...". A span may have several types.
Tags = dict[str, dict[str, list[str]]]


class Span(NamedTuple):
    """Offsets count code points, end excluded."""

    kind: str
    start: int
    end: int
    type: str


@dataclass
class Document:
    name: str
    text: str
    spans: set[Span] = field(default_factory=set)

    def identities(self) -> set[str]:
        """Returns what another copy of the article would share: its words, or the PMID in its name."""
        words = "".join(re.findall(r"\w", self.text)).lower()
        return {hashlib.sha256(words.encode()).hexdigest(), *re.findall(r"(?i)^(?:PMID\W?)?([1-9]\d{4,})$", self.name)}


@dataclass
class Sentence:
    document: Document
    pieces: list[int]
    # words has each word's start and end in the document, and firsts its first piece.
    words: list[tuple[int, int]]
    firsts: list[int]

    def tags(self, kind: str) -> list[str]:
        """Returns each word's tag. Of spans that overlap, the longest is tagged."""
        types = defaultdict(set)
        for span in self.document.spans:
            if span.kind == kind and span.start < self.words[-1][1] and self.words[0][0] < span.end:
                covered = tuple(i for i, (start, end) in enumerate(self.words) if start < span.end and span.start < end)
                types[covered].add(span.type)
        tags = [OUTSIDE] * len(self.words)
        for covered in sorted(types, key=lambda words: (-len(words), words)):
            if all(tags[i] == OUTSIDE for i in covered):
                for i in covered:
                    tags[i] = " ".join(["B" if i == covered[0] else "I", *sorted(types[covered])])
        return tags

    def spans(self, kind: str, tags: list[str]) -> set[Span]:
        """Undoes `tags`. An I that continues nothing begins a span."""
        found: list[tuple[int, int, str]] = []
        for (start, end), previous, tag in zip(self.words, [OUTSIDE, *tags], tags, strict=False):
            if tag[0] == "I" and tag[1:] == previous[1:]:
                start = found.pop()[0]
            if tag != OUTSIDE:
                found.append((start, end, tag))
        return {Span(kind, start, end, name) for start, end, tag in found for name in tag.split()[1:]}


def read_text(path: Path) -> str:
    # Offsets count carriage returns, which text mode would drop.
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8") from None


def read_spans(text: str, files: list[Path]) -> set[Span]:
    lines = [(file, n, line.split()) for file in files for n, line in enumerate(read_text(file).split("\n"), 1)]
    triggers = {fields[1].partition(":")[2] for _, _, fields in lines if len(fields) > 1 and fields[0][0] == "E"}
    spans = set()
    for file, number, fields in lines:
        if not fields or fields[0][0] != "T":
            continue
        match = re.fullmatch(r"((?:\d+ \d+;)*\d+ \d+)(?: (.*))?", " ".join(fields[2:]))
        parts = [(int(start), int(end)) for start, end in re.findall(r"(\d+) (\d+)", match[1] if match else "")]
        marked = " ".join(text[start:end] for start, end in parts).split()
        if not match or not marked or (match[2] and match[2].split() != marked):
            raise ValueError(f"{file}:{number}: the text has no such span: was it saved with other line endings?")
        spans.add(Span("triggers" if fields[0] in triggers else "entities", min(parts)[0], max(parts)[1], fields[1]))
    return spans


def read_standoff(folder: Path) -> list[Document]:
    """Returns nothing for a folder that does not exist."""
    documents = []
    for path in sorted(folder.glob("[!.]*.txt")):
        files = [path.with_suffix(".ann")]
        if not files[0].exists():
            files = [file for file in (path.with_suffix(".a1"), path.with_suffix(".a2")) if file.exists()]
        if files:
            text = read_text(path)
            documents.append(Document(path.stem, text, read_spans(text, files)))
    return documents


def write_standoff(folder: Path, documents: Iterable[Document]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for document in documents:
        lines = []
        for i, span in enumerate(sorted(document.spans), 1):
            quoted = re.sub(r"[\t\r\n]", " ", document.text[span.start : span.end])
            lines.append(f"T{i}\t{span.type} {span.start} {span.end}\t{quoted}\n")
            if span.kind == "triggers":
                lines.append(f"E{i}\t{span.type}:T{i}\n")
        (folder / f"{document.name}.txt").write_bytes(document.text.encode())
        (folder / f"{document.name}.ann").write_bytes("".join(lines).encode())


def read_abstracts(paths: list[Path], barred: set[str]) -> Iterator[Document]:
    """Yields each article once, unless it has a barred identity."""
    seen = set(barred)
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    record = json.loads(line.decode("utf-8-sig").strip() or "{}")
                    text = "\n\n".join(record.get(key) or "" for key in ("title", "abstract", "text"))
                    # Readers would drop a byte order mark at the start, and so shift the offsets.
                    text = text.replace("\ufeff", "").encode(errors="replace").decode().strip()
                except (ValueError, AttributeError, TypeError) as error:
                    wanted = 'one JSON object a line, in UTF-8, with the strings "title", "abstract" or "text"'
                    raise ValueError(f"{path}:{number}: want {wanted}: {error}") from None
                pmid = str(record.get("pmid")).strip()
                document = Document(f"PMID-{pmid}" if pmid.isdecimal() else f"text-{len(seen)}", text)
                identities = document.identities() | {document.name}
                if text and not identities & seen:
                    seen |= identities
                    yield document


def batches(sentences: list[Sentence], pieces: int, jitter: float = 0) -> Iterator[list[Sentence]]:
    """Groups sentences of like length, up to a number of pieces with the padding."""
    batch: list[Sentence] = []
    longest = 0
    for sentence in sorted(sentences, key=lambda s: len(s.pieces) * (1 + jitter * random.random())):
        longest = max(longest, len(sentence.pieces))
        if batch and longest * (len(batch) + 1) > pieces:
            yield batch
            batch, longest = [], len(sentence.pieces)
        batch.append(sentence)
    if batch:
        yield batch


class Tagger:
    """An encoder, with an output layer for each corpus and kind."""

    def __init__(self, model: str) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        # Emulated bfloat16 is slower than float32.
        if self.device == "cuda":
            self.bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            self.bf16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
        self.tokenizer = AutoTokenizer.from_pretrained(model)
        self.encoder = AutoModel.from_pretrained(model, dtype=torch.float32).to(self.device)
        self.tags: Tags = {}
        self.heads = torch.nn.ModuleList()

    def add_heads(self, tags: Tags) -> None:
        self.tags, width = tags, self.encoder.config.hidden_size
        self.heads.extend(torch.nn.Linear(width, sum(len(t[kind]) for kind in KINDS)) for t in tags.values())
        self.heads.to(self.device)

    def split(self, documents: list[Document]) -> list[Sentence]:
        sentences = []
        for document in documents:
            ends = [match.end() for match in SENTENCE_END.finditer(document.text)]
            for start, end in zip([0, *ends], ends, strict=False):
                matches = WORD.finditer(document.text, start, end)
                while words := [match.span() for match in islice(matches, MAX_WORDS)]:
                    at = words[0][0]
                    encoded = self.tokenizer(document.text[at : words[-1][1]], truncation=True, max_length=MAX_PIECES)
                    firsts = {w: piece for w in words if (piece := encoded.char_to_token(w[0] - at)) is not None}
                    if firsts:
                        sentences.append(Sentence(document, encoded["input_ids"], list(firsts), list(firsts.values())))
        return sentences

    def read(self, batch: list[Sentence]) -> torch.Tensor:
        """Returns a state for each word of the batch."""
        inputs = self.tokenizer.pad({"input_ids": [s.pieces for s in batch]}, return_tensors="pt", padding_side="right")
        with torch.autocast(self.device, torch.bfloat16, enabled=self.bf16):
            states = self.encoder(**inputs.to(self.device)).last_hidden_state
        return torch.cat([row[s.firsts] for row, s in zip(states, batch, strict=True)]).float()

    def logits(self, corpus: str, states: torch.Tensor) -> dict[str, torch.Tensor]:
        joined = self.heads[list(self.tags).index(corpus)](states)
        return dict(zip(KINDS, joined.split([len(self.tags[corpus][kind]) for kind in KINDS], dim=1), strict=True))

    def loss(self, corpus: str, batch: list[Sentence]) -> torch.Tensor:
        losses = []
        for kind, logits in self.logits(corpus, self.read(batch)).items():
            right = [self.tags[corpus][kind].index(tag) for sentence in batch for tag in sentence.tags(kind)]
            losses.append(torch.nn.functional.cross_entropy(logits, torch.tensor(right, device=self.device)))
        return torch.stack(losses).sum()

    def mark(self, documents: list[Document], corpora: list[str], pieces: int) -> dict[str, list[Document]]:
        """Returns the documents with the spans that each corpus's head finds."""
        self.encoder.eval()
        found = {corpus: {d.name: Document(d.name, d.text) for d in documents} for corpus in corpora}
        with torch.inference_mode():
            for batch in batches(self.split(documents), pieces):
                states = self.read(batch)
                for corpus in corpora:
                    for kind, logits in self.logits(corpus, states).items():
                        # As in the detector, whether a word is in a span is settled before its type.
                        chances = logits.softmax(dim=1)
                        chances[:, 0] = chances[:, 0] >= 0.5
                        tags = (self.tags[corpus][kind][i] for i in chances.argmax(dim=1).tolist())
                        for s in batch:
                            found[corpus][s.document.name].spans |= s.spans(kind, list(islice(tags, len(s.words))))
        return {corpus: list(marked.values()) for corpus, marked in found.items()}


def f1(gold: list[Document], found: list[Document], kind: str) -> float:
    """Scores by exact span and type, as `bioevents eval` does."""
    wanted, got = ({(d.name, s) for d in documents for s in d.spans if s.kind == kind} for documents in (gold, found))
    return 200 * len(wanted & got) / max(len(wanted) + len(got), 1)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields a folder that gets its name only once it is whole."""
    if path.exists():
        raise ValueError(f"{path} exists: delete it, or name another --output")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{path.name}.part", dir=path.parent) as scratch:
        folder = Path(scratch) / path.name
        folder.mkdir()
        yield folder
        folder.rename(path)


def read_corpora(arguments: list[str]) -> tuple[dict[str, list[Document]], dict[str, list[Document]], set[str]]:
    """Returns the train and devel splits by corpus, and the identities of all devel and test documents."""
    train, devel, scored = {}, {}, set()
    for argument in arguments:
        name, _, path = argument.partition("=")
        if not path or Path(argument).is_dir():
            name, path = Path(argument).resolve().name, argument
        if name in train:
            raise ValueError(f"two corpora are named {name}")
        train[name], devel[name], test = (read_standoff(Path(path, split)) for split in ("train", "devel", "test"))
        if not train[name]:
            raise ValueError(f"{Path(path, 'train')} has no .txt file with an .ann, .a1 or .a2 file beside it")
        scored |= {identity for document in devel[name] + test for identity in document.identities()}
    for name, documents in train.items():
        train[name] = [document for document in documents if not document.identities() & scored]
        if dropped := len(documents) - len(train[name]):
            print(f"{name}: left out {dropped} documents that are in a devel or test split", file=sys.stderr)
        if not any(document.spans for document in train[name]):
            raise ValueError(f"{name} has no spans to learn from")
    return train, devel, scored


def tune(options: argparse.Namespace, output: Path) -> None:
    train, devel, scored = read_corpora(options.corpora)
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    tagger = Tagger(options.model)
    sentences = {name: tagger.split(documents) for name, documents in train.items()}
    tagger.add_heads(
        {
            name: {kind: [OUTSIDE, *sorted({t for s in own for t in s.tags(kind)} - {OUTSIDE})] for kind in KINDS}
            for name, own in sentences.items()
        }
    )
    epochs = [
        [(name, batch) for name, own in sentences.items() for batch in batches(own, options.batch, jitter=0.15)]
        for _ in range(options.epochs)
    ]
    # The table of pieces is up to a third of the weights, and the corpora have few of its rows.
    tagger.encoder.get_input_embeddings().requires_grad_(False)
    encoder, heads = list(tagger.encoder.parameters()), list(tagger.heads.parameters())
    groups = [{"params": encoder, "lr": options.rate}, {"params": heads, "lr": options.rate * HEAD_PACE}]
    optimiser, steps = torch.optim.AdamW(groups, fused=True), sum(map(len, epochs))
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
    for number, epoch in enumerate(epochs, 1):
        tagger.encoder.train()
        total = 0.0
        for name, batch in random.sample(epoch, len(epoch)):
            loss = tagger.loss(name, batch)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(encoder + heads, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            total += loss.item()
        report = f"epoch {number} of {len(epochs)}: loss {total / len(epoch):.3f}"
        for name, gold in devel.items():
            if gold:
                found = tagger.mark(gold, [name], options.batch)[name]
                report += f"; {name} devel F1: " + ", ".join(f"{kind} {f1(gold, found, kind):.2f}" for kind in KINDS)
        print(report, flush=True)

    tagger.encoder.save_pretrained(output)
    tagger.tokenizer.save_pretrained(output)
    torch.save(tagger.heads.state_dict(), output / "heads.pt")
    learned = [(f"{name}-{d.name}", d.text) for name, documents in train.items() for d in documents]
    record = {"version": FORMAT_VERSION, "tags": tagger.tags, "learned": learned, "scored": sorted(scored)}
    (output / "teacher.json").write_text(json.dumps(record))


def label(options: argparse.Namespace, output: Path) -> None:
    record = json.loads(read_text(options.teacher / "teacher.json"))
    if record["version"] != FORMAT_VERSION:
        raise ValueError(f"{options.teacher} has format version {record['version']}, not {FORMAT_VERSION}")
    schemes = [next(iter(record["tags"])), *options.schemes]
    if unknown := [name for name in schemes if name not in record["tags"]]:
        raise ValueError(f"no corpus is named {unknown[0]}; there are {', '.join(record['tags'])}")
    documents = list(read_abstracts(options.texts, set(record["scored"])))
    if not documents:
        raise ValueError("there is no text to label, outside the devel and test splits")
    documents = random.Random(options.seed).sample(documents, min(options.limit, len(documents)))

    tagger = Tagger(str(options.teacher))
    tagger.add_heads(record["tags"])
    tagger.heads.load_state_dict(torch.load(options.teacher / "heads.pt", tagger.device, weights_only=True))
    part = 200
    for start in range(0, len(documents), part):
        for name, marked in tagger.mark(documents[start : start + part], schemes, options.batch).items():
            write_standoff(output / "schemes" / name, marked)
        print(f"labelled {min(start + part, len(documents))} of {len(documents)}", file=sys.stderr)
    write_standoff(output / "learned", (Document(name, text) for name, text in record["learned"]))


def count(argument: str) -> int:
    if int(argument) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(argument)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    tuning = commands.add_parser("tune", help="fine-tune an encoder, and print its devel scores")
    tuning.add_argument("corpora", nargs="+", metavar="[NAME=]FOLDER", help="has train, and perhaps devel and test")
    tuning.add_argument("--model", default=DEFAULT_MODEL, help="a name on Hugging Face, or a folder (%(default)s)")
    tuning.add_argument("--epochs", type=count, default=7, help="passes over the corpora (%(default)s)")
    tuning.add_argument("--rate", type=float, default=6e-5, help="the encoder's peak learning rate (%(default)s)")
    labelling = commands.add_parser("label", help="label abstracts")
    labelling.add_argument("teacher", type=Path, help="the folder that tune wrote")
    labelling.add_argument("texts", nargs="+", type=Path, help="abstracts, in .jsonl or .jsonl.gz files")
    labelling.add_argument("--limit", type=count, default=15000, help="how many to draw at random (%(default)s)")
    labelling.add_argument(
        "--schemes", action="extend", type=lambda names: names.split(","), default=[], help="corpora besides the first"
    )
    for command, run in ((tuning, tune), (labelling, label)):
        command.add_argument("--output", "-o", type=Path, required=True, help="a new folder")
        command.add_argument("--batch", type=count, default=512, help="word pieces in a step (%(default)s)")
        command.add_argument("--threads", type=count, default=torch.get_num_threads(), help="CPU threads (%(default)s)")
        command.add_argument("--seed", type=int, default=1, help="seed of the random numbers (%(default)s)")
        command.set_defaults(run=run)
    options = parser.parse_args(arguments)
    torch.set_num_threads(options.threads)
    try:
        with new_folder(options.output) as output:
            options.run(options, output)
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"teacher.py: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
