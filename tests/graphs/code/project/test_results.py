import pytest

from redraft.graphs.code.project.results import from_output

UNITTEST = f"""\
.Fs
{"=" * 70}
FAIL: test_b (t.T.test_b)
{"-" * 70}
AssertionError: 1 != 2

{"-" * 70}
Ran 3 tests in 0.001s

FAILED (failures=1, skipped=1)
"""


@pytest.mark.parametrize(
    ("output", "names"),
    [
        ("ok 1 - a\nnot ok 2 - b\n  ---\n  error: 'no'\n  ...\nok 3 - c # SKIP\n1..3", "abc"),
        ("✔ a (1.2ms)\n✖ b (0.3ms)\n﹣ c (0.1ms) # SKIP\n✖ failing tests:\n✖ b (0.3ms)", "abc"),
        ("--- PASS: a (0.00s)\n--- FAIL: b (0.00s)\n--- SKIP: c (0.00s)", "abc"),
        ("test a ... ok\ntest b ... FAILED\ntest c ... ignored", "abc"),
        ("Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 1 passed, 3 total", ""),
        (" Test Files  1 failed (1)\n      Tests  1 failed | 1 passed | 1 skipped (3)", ""),
        ("  1 passing (4ms)\n  1 pending\n  1 failing", ""),
        (UNITTEST, ""),
    ],
)
def test_each_runner_s_tests_are_counted(output, names):
    tests = from_output(output)
    assert sorted(test["status"] for test in tests) == ["failed", "passed", "skipped"]
    assert "".join(test["name"] for test in tests) == names


@pytest.mark.parametrize(
    "output", ["Success: no issues found in 3 source files", "✖ 2 problems (0 errors, 2 warnings)"]
)
def test_a_tool_that_runs_no_tests_reports_none(output):
    assert from_output(output) is None
