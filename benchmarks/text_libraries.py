"""Compare Redraft's readers of number words and sentences with libraries, on public contracts.

    uv pip install --target libs text2num number-parser pysbd sentencex
    PYTHONPATH=libs python benchmarks/text_libraries.py DATA

Contracts label their own number words, as in "thirty (30)". ContractNLI's spans give the sentence ends.
"""

import argparse
import json
import re
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import number_parser
import pysbd
import sentencex
import text_to_num

from redraft.files import read_text
from redraft.text.numbers import NUMBER, read_number
from redraft.text.sentences import split_sentences

LABELLED = re.compile(
    r"((?:[A-Za-z-]+ ){8}[A-Za-z-]+)"
    r"(?: \((\d[\d,]*)\) (?:business |calendar )?(?:day|month|year)| (?:percent|dollars) \(\$?([\d,.]+)%?\))",
    re.IGNORECASE,
)
# Forms that are rare in those contracts. This list was written by a model, with Redraft's reader in view.
RARER = {"one and one-half": "1.5", "two and a half": "2.5", "one-half": "0.5", "one lakh": "100000"}


def ours(words: str) -> str:
    return re.sub(NUMBER, lambda found: str(read_number(found[0])), words, flags=re.IGNORECASE)


NUMBER_READERS: dict[str, Callable[[str], str]] = {
    "Redraft": ours,
    "text2num": lambda words: text_to_num.alpha2digit(words, "en", threshold=0),
    "number-parser": lambda words: number_parser.parse(words, language="en"),
}
SPLITTERS: dict[str, Callable[[str], list[str]]] = {
    "Redraft": split_sentences,
    "pysbd": pysbd.Segmenter(language="en", clean=False).segment,
    "sentencex": lambda text: list(sentencex.segment("en", text)),
}


def is_right(read: str, digits: str) -> bool:
    last = read.split()[-1]
    return bool(re.fullmatch(r"[\d.]+", last)) and float(last) == float(digits.replace(",", ""))


def letters(text: str) -> int:
    """A place in a text, whatever a splitter does with white space."""
    return len("".join(text.split()))


def lines_with_ends(nda: dict) -> list[tuple[str, set[int]]]:
    """Each line after its own number, and the places in it where a span ends with a full stop."""
    text, lines = nda["text"], []
    for line in re.finditer(r"(?m)^(?:\W?\w{1,4}[.)][\d.]* )?(.{80,})", text):
        ends = [end for _, end in nda["spans"] if line.start(1) < end < line.end() and "." in text[end - 3 : end]]
        lines.append((line[1], {letters(text[line.start(1) : end]) for end in ends} - {letters(line[1])}))
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the readers of number words and sentences with libraries.")
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    ndas = json.loads(read_text(data / "contractnli/dev.json"))["documents"]
    texts = [*(nda["text"] for nda in ndas), *map(read_text, sorted(data.glob("cuad/txt/*.txt")))]

    pairs = [pair for text in texts for pair in LABELLED.findall(" ".join(text.split()))]
    for name, read in NUMBER_READERS.items():
        right = sum(is_right(read(words), "".join(digits)) for words, *digits in pairs)
        rarer = sum(is_right(read(words), digits) for words, digits in RARER.items())
        print(f"{name}: {right} of {len(pairs)} number words, and {rarer} of {len(RARER)} rarer forms")

    lines = [line for nda in ndas for line in lines_with_ends(nda)]
    for name, split in SPLITTERS.items():
        start = time.process_time()
        cuts = [(set(accumulate(map(letters, split(line)))) - {letters(line)}, ends) for line, ends in lines]
        missed, false = sum(len(ends - made) for made, ends in cuts), sum(len(made - ends) for made, ends in cuts)
        total, seconds = sum(len(ends) for _, ends in lines), time.process_time() - start
        print(f"{name}: {missed} of {total} sentence ends missed, {false} false cuts, {seconds:.2f} s")


if __name__ == "__main__":
    main()
