"""Measures whether the loop pays on your own cases, and whether its judges can be trusted."""

from redraft.evaluation.calibration import calibrate
from redraft.evaluation.experiment import evaluate
from redraft.evaluation.langsmith import evaluators

__all__ = ["calibrate", "evaluate", "evaluators"]
