import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from redraft import InputError
from redraft.cli.app import app

RULES = "--model openai:any --critic none --banned guaranteed"


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch, provider):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("task,draft\nSell it.,Save today.\n")


def redraft(command):
    return CliRunner().invoke(app, command, catch_exceptions=False)


def test_planted_defects_are_caught_and_each_calibration_is_tracked(provider):
    first = redraft(f"calibrate marketing rows.csv {RULES}")
    assert first.exit_code == 0
    assert "Sound: the judges caught 1 of 1 bad drafts and refused 0 of 1 good ones." in first.stdout
    second = redraft(f"calibrate marketing rows.csv {RULES} --no-plant --json --html out.html")
    assert second.exit_code == 1
    assert [past["verdict"] for past in json.loads(second.stdout)["history"]] == ["sound", None]
    assert "Over time" in Path("out.html").read_text()
    assert not provider.requests


def test_corrections_are_judged_again(provider):
    with pytest.raises(InputError, match="nothing to judge"):
        redraft(f"calibrate marketing {RULES}")
    provider.script = ["You cannot lose."]
    run_id = json.loads(redraft(f"marketing Sell. {RULES} --json").stdout)["run_id"]
    Path("right.txt").write_text("You may gain.")
    redraft(f"feedback {run_id} --correct right.txt")

    def calibration(options):
        return json.loads(redraft(f"calibrate marketing rows.csv {RULES} --json {options}").stdout)

    assert calibration("")["by_kind"]["correction"]["catch_rate"]["value"] == 0
    assert "correction" not in calibration("--no-corrections")["by_kind"]


def test_a_correction_whose_source_was_not_kept_is_said_to_be_left_out(provider):
    provider.script = ["It opened in 1932."]
    Path("source.txt").write_text("It closed in 1932.")
    options = "--model openai:any --critic none --source source.txt"
    run_id = json.loads(redraft(f"factcheck When? {options} --json").stdout)["run_id"]
    assert "KEEP_DATA" in redraft(f"feedback {run_id}").stderr
    assert "1 of the corrections are left out" in redraft(f"calibrate factcheck rows.csv {options}").stderr


def test_with_no_graph_the_choices_are_listed():
    with pytest.raises(InputError, match="Choose among: reflect"):
        redraft("calibrate")
