"""Checks and readings of a report that the tests of the loop share."""

from redraft import Check


def needs(word):
    return Check(word, lambda draft: None if word in draft else f"It lacks {word}.")


def distinct(draft):
    return f"Fault in {' '.join(draft.split())}."


def outcomes(report):
    return {check["name"]: check["outcome"] for check in report["checks"]}
