"""Measure how often the fact check's search finds a claim's evidence in a long source. No model is called.

    python benchmarks/passages.py DATA

DATA holds `contractnli/dev.json` and `cuad/txt/`. Each NDA is placed among the CUAD contracts, and its labelled
statements are the claims. Every second NDA is held out: the number of passages was chosen on the others.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from redraft.files import read_text
from redraft.graphs.factcheck.checks import PASSAGES_A_CLAIM
from redraft.graphs.factcheck.sources import search

DEPTHS = sorted({1, 4, 8, 12, PASSAGES_A_CLAIM})
OPENING_CHARS = 80
"""A passage holds a piece of evidence if it has this much of its start, since a long one may be cut in two."""


def measure(nda: dict[str, Any], labels: dict[str, Any], others: dict[str, str]) -> Counter[int]:
    """How many claims have some evidence among their first passages, by depth. Depth 0 counts all claims."""
    annotations = nda["annotation_sets"][0]["annotations"]
    evidence = {labels[name]["hypothesis"]: given["spans"] for name, given in annotations.items() if given["spans"]}
    rankings = search({**others, "nda": nda["text"]}, list(evidence), DEPTHS[-1])
    counts = Counter({0: len(evidence)})
    for spans, ranking in zip(evidence.values(), rankings, strict=True):
        openings = [nda["text"][slice(*nda["spans"][span])].strip()[:OPENING_CHARS] for span in spans]
        hits = [passage.source == "nda" and any(text in passage.text for text in openings) for passage in ranking]
        counts.update(depth for depth in DEPTHS if any(hits[:depth]))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true", help="Use the NDAs that are not held out.")
    options = parser.parse_args()
    labelled = json.loads(read_text(options.data / "contractnli" / "dev.json"))
    others = {path.name: read_text(path) for path in sorted((options.data / "cuad" / "txt").iterdir())}
    ndas = labelled["documents"][0 if options.development else 1 :: 2]
    counts = sum((measure(nda, labelled["labels"], others) for nda in ndas), Counter[int]())
    print(f"{len(ndas)} NDAs, each among {sum(map(len, others.values())):,} characters of other contracts")
    for depth in DEPTHS:
        print(f"first {depth:2} passages: {counts[depth]} of {counts[0]} ({counts[depth] / counts[0]:.0%})")


if __name__ == "__main__":
    main()
