import json

import pytest
from dotenv import dotenv_values

from redraft import InputError
from redraft.graphs.registry import GRAPHS
from redraft.server import environment
from redraft.variables import mapping_in
from tests.server.servers import ROOT

KEY, OTHER = "0123456789abcdef", "ZmVkY2JhOTg3NjU0MzIxMA=="


def test_laps_time_tokens_and_input_have_ceilings_when_the_operator_sets_none():
    options = environment.options()
    assert [name for name, ceiling in options["ceilings"].items() if ceiling is None] == ["cost_budget"]
    assert options["max_input_chars"] == 500_000


def test_the_operator_moves_a_ceiling(monkeypatch):
    monkeypatch.setenv("REDRAFT_MAX_ITERATIONS", " 2 ")
    monkeypatch.setenv("REDRAFT_MAX_COST_BUDGET", "0.25")
    monkeypatch.setenv("REDRAFT_MAX_CANDIDATES", "")
    ceilings = environment.options()["ceilings"]
    assert (ceilings["max_iterations"], ceilings["cost_budget"], ceilings["candidates"]) == (2, 0.25, 4)


@pytest.mark.parametrize("text", ["0", "-1", "nan", "inf", "ten"])
def test_a_ceiling_that_is_not_a_positive_number_is_refused_by_its_name(monkeypatch, text):
    monkeypatch.setenv("REDRAFT_MAX_TIME_BUDGET", text)
    with pytest.raises(InputError, match=r"^REDRAFT_MAX_TIME_BUDGET is not valid"):
        environment.options()


@pytest.mark.parametrize("between", [",", ", ", "\n", ",\r\n  "])
def test_a_path_or_url_may_hold_commas_and_equals_signs(monkeypatch, between):
    path, url = "Sales, 2025.db", "postgresql://reader@one:5432,two:5432/shop?sslmode=require"
    monkeypatch.setenv("REDRAFT_DATABASES", f"sales = {path}{between}shop={url}{between}")
    assert mapping_in("REDRAFT_DATABASES") == {"sales": path, "shop": url}


@pytest.mark.parametrize("text", ["postgresql://reader:hunter2@host/shop?sslmode=require", "shop=", "a=hunter2,a=b"])
def test_a_bad_list_is_refused_without_showing_it(monkeypatch, text):
    monkeypatch.setenv("REDRAFT_DATABASES", text)
    with pytest.raises(InputError, match="REDRAFT_DATABASES") as refused:
        mapping_in("REDRAFT_DATABASES")
    assert "hunter2" not in str(refused.value)


def test_a_user_may_have_several_keys(monkeypatch):
    monkeypatch.setenv("REDRAFT_API_KEYS", f"ann={KEY}, ann={OTHER}")
    assert environment.users_by_key() == {KEY: "ann", OTHER: "ann"}


@pytest.mark.parametrize(
    "text",
    [
        " ",
        KEY,
        OTHER,
        "ann=short",
        f"ann={KEY} bob={KEY}0",
        f"ann={KEY},bob={KEY}",
        f"ann.lee={KEY}",
        f"system={KEY}",
        f"local={KEY}",
    ],
)
def test_keys_that_would_not_keep_users_apart_are_refused_without_showing_them(monkeypatch, text):
    monkeypatch.setenv("REDRAFT_API_KEYS", text)
    with pytest.raises(InputError, match="REDRAFT_API_KEYS") as refused:
        environment.users_by_key()
    assert KEY not in str(refused.value)
    assert OTHER.rstrip("=") not in str(refused.value)


@pytest.mark.parametrize("name", ["langgraph.json", "langgraph.deploy.json"])
def test_a_config_serves_every_graph_and_calls_no_webhook(name):
    config = json.loads((ROOT / name).read_text())
    assert {graph: entry["path"].rpartition(":")[2] for graph, entry in config["graphs"].items()} == {
        graph: graph for graph in GRAPHS
    }
    assert config["http"]["disable_webhooks"]


def test_a_plain_copy_of_the_example_sets_nothing():
    assert not dotenv_values(ROOT / ".env.example")
