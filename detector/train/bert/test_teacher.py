"""Runs the script on a toy language, with a tiny encoder that needs no download."""

import json
import random
import tempfile
import unittest
from pathlib import Path

from transformers import BertConfig, BertModel, BertTokenizer, set_seed

import teacher
from teacher import Document, Span

PIECES = "[PAD] [UNK] [CLS] [SEP] [MASK] erk ##2 myc tgf beta binds turns on near cells the . - é".split()  # noqa: SIM905
GENES = ["ERK2", "MYC", "TGF beta"]
TRIGGERS = {"binds": ["Binding"], "turns on": ["Expression", "Regulation"], "near the": []}


def toy(seed: int) -> Document:
    choose, document = random.Random(seed).choice, Document(f"PMID-{10000 + seed}", "\N{DNA DOUBLE HELIX} é\r\n")

    def say(words: str, kind: str, types: list[str]) -> None:
        start = len(document.text)
        document.spans |= {Span(kind, start, start + len(words), name) for name in types}
        document.text += words + " "

    for _ in range(6):
        say(choose(GENES), "entities", ["Gene"])
        verb = choose(list(TRIGGERS))
        say(verb, "triggers", TRIGGERS[verb])
        say(choose(GENES), "entities", ["Gene"])
        document.text += ". "
    document.text = document.text.strip()
    return document


class TeacherTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_script(self, command: str) -> None:
        teacher.main([word.format(self.folder) for word in f"{command} --threads 1".split()])

    def test_labels_new_texts_and_never_learns_scored_ones(self) -> None:
        set_seed(1)
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
        BertModel(BertConfig.from_dict({"vocab_size": len(PIECES), **sizes})).save_pretrained(self.folder / "tiny")
        BertTokenizer(vocab={piece: i for i, piece in enumerate(PIECES)}).save_pretrained(self.folder / "tiny")
        for split, seeds in {"train": range(21), "devel": [20, 21], "test": [22]}.items():
            teacher.write_standoff(self.folder / "toy" / split, map(toy, seeds))
        genes = [Document(d.name, d.text, {s for s in d.spans if s.type == "Gene"}) for d in map(toy, range(10))]
        teacher.write_standoff(self.folder / "other" / "train", genes)
        self.run_script("tune {0}/toy genes={0}/other --model {0}/tiny --rate 2e-3 --batch 64 -o {0}/tuned")

        records = [
            {"pmid": 10030, "title": None, "abstract": toy(30).text},
            {"pmid": "10030", "abstract": "The same PMID again."},
            {"pmid": "10021", "abstract": "A revision of a devel document."},
            {"abstract": toy(22).text.replace(" ", "  ")},
        ]
        (self.folder / "texts.jsonl").write_text("\r\n".join(map(json.dumps, records)), encoding="utf-8-sig")
        self.run_script("label {0}/tuned {0}/texts.jsonl --schemes genes -o {0}/labels")

        self.assertEqual(teacher.read_standoff(self.folder / "labels/schemes/toy"), [toy(30)])
        (labelled,) = teacher.read_standoff(self.folder / "labels/schemes/genes")
        self.assertEqual(labelled.spans, {s for s in toy(30).spans if s.type == "Gene"})
        learned = {d.text for d in teacher.read_standoff(self.folder / "labels/learned")}
        self.assertEqual(learned, {toy(seed).text for seed in range(20)})

    def test_f1_wants_the_exact_span_and_type(self) -> None:
        right, gene = Span("triggers", 0, 4, "Binding"), Span("entities", 5, 8, "Gene")
        gold = Document("a", "", {right, gene, Span("triggers", 9, 12, "Growth")})
        found = Document("a", "", {right, gene, Span("triggers", 9, 11, "Growth"), Span("triggers", 9, 12, "Death")})
        self.assertEqual(teacher.f1([gold], [found], "triggers"), 40)

    def test_refusals_name_the_cause_and_leave_no_output(self) -> None:
        teacher.write_standoff(self.folder / "toy/train", [toy(1)])
        (self.folder / "toy/train/PMID-10001.txt").write_text(toy(1).text.replace("\r", ""), encoding="utf-8")
        for command, cause in {
            "tune {0}/toy -o {0}/out": r"PMID-10001.ann:1: .* line endings",
            "tune {0}/toy/train -o {0}/out": "has no .txt file",
            "tune {0}/toy -o {0}/toy": "exists",
        }.items():
            with self.subTest(command), self.assertRaisesRegex(SystemExit, cause):
                self.run_script(command)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["toy"])
