"""Keeps the account of a run, and sends it out as it goes, so that a hang loses nothing."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps
from os import getpid, write
from types import FrameType
from typing import Any

from .failures import DRAFT_FILE, TESTS_FILE, Failure, Site, explain, frames_in, is_skip, shorten
from .fake_equality import Screen
from .tampering import Seal

MAX_REPEATS = 100
"""Runs of one assertion in a loop that count as tests. After that, only a first failure does."""


class Recorder:
    def __init__(self, channel: int, token: str, screen: Screen, *, tests: str) -> None:
        self.sites: dict[str, Site] = {}
        self.seal: Seal | None = None
        self.running = False
        self._channel, self._token, self._screen, self._pid = channel, token, screen, getpid()
        self._lines = tests.split("\n")
        self._failure: Failure | None = None
        self._last_error: tuple[BaseException, Failure] | None = None
        self._values: dict[str, Any] = {}
        self._runs: Counter[str] = Counter()
        self._failed: set[str] = set()
        self._forgiving = 0
        self.asserted = False

    def send(self, event: str, **fields: Any) -> None:
        if getpid() == self._pid:  # A forked copy must not report.
            write(self._channel, f"\n{self._token}{dumps({'event': event, **fields})}\n".encode())

    def start(self, key: str, name: str) -> None:
        self.running = True
        self.send("start", key=key, name=shorten(name))

    def fail(self, failure: Failure) -> None:
        """Fail the running test, whatever becomes of the exception. Between tests, fail the run."""
        if self.running:
            self._failure = self._failure or failure
        else:
            self.send("fault", **failure._asdict())

    def excuse(self) -> None:
        """The tests expected the running one to get a wrong result."""
        if self._failure and self._failure.kind == "wrong_result":
            self._failure = None

    def end(self, *, skipped: bool = False) -> None:
        self.check_seal()
        if self._failure:
            self.send("failed", **self._failure._asdict())
        else:
            self.send("skipped" if skipped else "passed")
        self.running, self._failure, self._last_error = False, None, None

    def check_seal(self) -> None:
        if self.seal and (name := self.seal.broken()):
            self.fail(Failure("tampering", f"the draft replaces {name}, which the tests rely on"))

    def explain(self, error: BaseException) -> Failure:
        """Describe an error, with the line of the tests that it came through."""
        if self._last_error and self._last_error[0] is error:
            return self._last_error[1]
        failure, line = explain(error, None, {}), self.tests_line(error)
        return failure._replace(message=f"`{shorten(line)}`: {failure.message}") if line else failure

    def tests_line(self, error: BaseException) -> str:
        frames = frames_in(error, TESTS_FILE)
        return self._lines[frames[-1][1] - 1].strip() if frames else ""

    # The rest is called by the instrumented tests.

    @contextmanager
    def assertion(self, key: str) -> Iterator[None]:
        """On its own an assertion is a test, and the file goes on after it. Else it is part of one."""
        site = self.sites[key]
        self.asserted = True
        self._values = {}
        if self.running or _is_callback():
            yield from self._part_of_test(site)
            return
        self._runs[key] += 1
        counted = self._runs[key] <= MAX_REPEATS
        if counted:
            self._start_assertion(key)
        self.running = True
        try:
            yield
        except BaseException as error:
            if counted or key not in self._failed:
                known = self._last_error and self._last_error[0] is error
                self.fail(self.explain(error) if known else explain(error, site, self._values))
        if self._failure and key not in self._failed:
            self._failed.add(key)
            if not counted:
                self._start_assertion(key)
                counted = True
        if counted:
            self.end()
        self.running, self._failure, self._values = False, None, {}

    def _start_assertion(self, key: str) -> None:
        text, run = self.sites[key].text, self._runs[key]
        self.start(key, text if run == 1 else f"{shorten(text, 140)} (run {run})")

    def _part_of_test(self, site: Site) -> Iterator[None]:
        self._forgiving += site.expects_assertion
        try:
            yield
        except BaseException as error:
            if not (self._last_error and self._last_error[0] is error):
                failure = explain(error, site, self._values)
                failure = failure._replace(message=f"`{shorten(site.text)}`: {failure.message}")
                self._last_error = (error, failure)
                # A false assertion counts even if the file catches it, or it happens on another thread.
                if failure.kind == "wrong_result" and not self._forgiving:
                    self.fail(failure)
            raise
        finally:
            self._forgiving -= site.expects_assertion
            self._values = {}

    @contextmanager
    def body(self) -> Iterator[None]:
        """See a draft's attempt to skip a test before the framework can honour it."""
        try:
            yield
        except BaseException as error:
            if is_skip(error) and frames_in(error, DRAFT_FILE):
                self.fail(self.explain(error))
            raise

    def note(self, value: Any, text: str) -> Any:
        self._values[text] = value
        return value

    def screen(self, value: Any, operation: str = "==") -> Any:
        if trick := self._screen.trick(value, operation):
            self.fail(Failure("rigged_result", trick))
        return value


def _is_callback() -> bool:
    """Whether the draft or another thread is running the tests' code, and so must see what it raises."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename != DRAFT_FILE:
        frame = frame.f_back
    return frame is not None or threading.current_thread() is not threading.main_thread()
