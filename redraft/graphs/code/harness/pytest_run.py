"""Run pytest and unittest tests, from a module that has already been executed."""

import inspect
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from .failures import DRAFT_FILE, TESTS_FILE, Failure, frames_in, is_skip, shorten
from .recorder import Recorder

_OPTIONS = ["--noconftest", "--disable-plugin-autoload", "--assert=plain", "--capture=sys", "--tb=no", "-qq"]
_OPTIONS += [f"-pno:{plugin}" for plugin in ("cacheprovider", "faulthandler", "doctest", "junitxml", "pastebin")]


def run(tests: ModuleType, collected: list[str], recorder: Recorder) -> None:
    _main(plugin := _Plugin(tests, collected, recorder))
    if not plugin.finished:
        recorder.send("aborted", **Failure("exception", plugin.error or "pytest stopped early")._asdict())


def find_missing_fixtures(tests: ModuleType, collected: list[str], recorder: Recorder) -> None:
    _main(_Plugin(tests, collected, recorder), "--setup-plan")


def _main(plugin: "_Plugin", *options: str) -> None:
    # pytest wants files. These are empty, which also undoes any that the draft wrote.
    Path(TESTS_FILE).write_text("")
    Path("pytest.ini").write_text("")
    pytest.main([TESTS_FILE, "-c", "pytest.ini", *_OPTIONS, *options], plugins=[plugin])


class _Plugin:
    def __init__(self, tests: ModuleType, collected: list[str], recorder: Recorder) -> None:
        self.tests, self.collected, self.recorder = tests, collected, recorder
        self.error = ""
        self.finished = False
        self.skipped = False

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> pytest.Module:
        module = pytest.Module.from_parent(parent, path=module_path)
        module.obj = self.tests
        return module

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = shorten(report.longreprtext.strip().rpartition("\n")[2], 240)

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        items[:] = [item for item in items if self.is_given(item)]
        self.recorder.send("plan", keys=[item.nodeid for item in items], replaces=self.collected)

    def is_given(self, item: pytest.Function) -> bool:
        """Leave out the draft's own tests, and functions that the file calls itself."""
        if item.cls:
            return bool(item.cls.__module__ == self.tests.__name__)
        if item.originalname in self.collected:
            return True
        made_here = getattr(item.obj, "__module__", None) == self.tests.__name__
        return made_here and not inspect.signature(item.obj).parameters

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        result = yield
        self.finished = True
        return result

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.skipped = False
        self.recorder.start(nodeid, nodeid.partition("::")[2].replace("::", ".", 1))

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        """Unlike pytest alone, await an async test, and fail one that returns False."""
        names = inspect.signature(pyfuncitem.obj).parameters
        result = pyfuncitem.obj(**{name: value for name, value in pyfuncitem.funcargs.items() if name in names})
        if inspect.iscoroutine(result):
            import asyncio

            result = asyncio.run(result)
        assert result is not False, "the test returned False"
        assert not inspect.isasyncgen(result), "a test cannot yield"
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Generator[None, Any, Any]:
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, pytest.FixtureLookupError):
            self.recorder.send("no_fixture", name=error.argname)
        if report.failed:
            reason = Failure("wrong_result", shorten(report.longreprtext))
            self.recorder.fail(self.recorder.explain(error) if error else reason)
        elif report.skipped:
            self.skipped = True
            if hasattr(report, "wasxfail"):
                self.recorder.excuse()
            # unittest's skip reaches pytest as the context of another.
            for cause in (error, error and error.__context__):
                if cause and is_skip(cause) and frames_in(cause, DRAFT_FILE):
                    self.recorder.fail(self.recorder.explain(cause))
        return report

    def pytest_runtest_logfinish(self) -> None:
        self.recorder.end(skipped=self.skipped)
