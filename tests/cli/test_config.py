"""redraft.toml, as the command line, Python and the server's module read it."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from redraft import InputError, load_graph
from redraft.graphs import registry
from redraft.graphs.compiled import loop_of
from redraft.server.serving import served_graphs
from redraft.testing import verdict
from tests.provider_server import Answer, ProviderServer

TEAM = """
from redraft import Finding, Input, Recipe

def signed(draft):
    return None if draft.endswith("Ops") else Finding("It is unsigned.")

class NoteInput(Input, total=False):
    audience: str

class Note(Recipe[NoteInput]):
    pass
"""


def answer(request):
    return verdict() if "Criteria:" in request[-1].text else "Cheap tea. Ops"


@pytest.fixture
def team(redraft, provider, tmp_path, monkeypatch):
    """Writes the file beside the team's code, and works in a folder below it."""
    provider.script = [answer]
    (tmp_path / "team_rules.py").write_text(TEAM)
    (tmp_path / "brand.md").write_text("- Never shout.")
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    monkeypatch.delenv("REDRAFT_MODEL")
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield lambda text, encoding="utf-8": (tmp_path / "redraft.toml").write_text(text, encoding)
    sys.modules.pop("team_rules", None)


def asked(provider):
    return [request["model"] for request in provider.requests]


def test_the_producer_and_the_critic_are_on_two_servers_with_two_wire_formats(redraft, team, provider, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "dummy-team-key")
    with ProviderServer("Hello.") as writer, ProviderServer(verdict()) as judge:
        team(f"""
            model = "writer"
            critic = "judge"
            [models.writer]
            spec = "openai:house"
            base_url = "{writer.url}/v1"
            reasoning_effort = "low"
            price = {{ input = 1000, output = 10000 }}
            [models.judge]
            spec = "anthropic:house"
            base_url = "{judge.url}"
            api_key_env = "TEAM_KEY"
            price = {{ input = 1000, output = 0 }}
        """)
        report = json.loads(redraft("reflect", "Greet.", "--json").out)
    assert (report["status"], report["usage"]["cost"]) == ("verified", pytest.approx(0.4))
    assert (writer.requests[0]["reasoning_effort"], "system" in judge.requests[0]) == ("low", True)
    assert (len(writer.requests), len(judge.requests), provider.requests) == (1, 1, [])


def test_an_option_beats_the_environment_which_beats_a_graphs_table_which_beats_the_top(
    redraft, team, provider, monkeypatch
):
    team('model = "openai:top"\n[models.big]\nspec = "openai:named"\n[graphs.chat]\nmodel = "openai:table"')
    redraft("reflect", "Go.")
    redraft("chat", "Go.")
    monkeypatch.setenv("REDRAFT_MODEL", "big")
    redraft("chat", "Go.")
    redraft("chat", "Go.", "--model", "openai:option")
    assert asked(provider)[::2] == ["top", "table", "named", "option"]


def test_an_option_beats_the_file_even_at_its_default(redraft, team, provider):
    provider.script = ["SELECT n FROM t"]
    with closing(sqlite3.connect("../shop.db")) as database:
        database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (1), (2), (3)")
    team('critic = "none"\nrecord = false\n[graphs.sql]\ndatabase = "shop.db"\nmax_rows = 0')
    assert redraft("sql", "Which n?").code == 2
    assert redraft("sql", "Which n?", "--max-rows", 1000, "--record").code == 0
    assert len(json.loads(redraft("runs", "--json").out)) == 1


def test_criteria_and_checks_add_up_and_paths_start_at_the_file(redraft, team, provider):
    team("""
        criteria = [{ text = "It rhymes.", required = false, weight = 2 }]
        checks = "team_rules:signed"
        [graphs.marketing]
        guidelines = "brand.md"
        criteria = "It is warm."
    """)
    report = json.loads(redraft("marketing", "Sell tea.", "--criteria", "It is short.", "--json").out)
    assert (report["status"], "signed" in [check["name"] for check in report["checks"]]) == ("verified", True)
    for text in ("It rhymes.", "It is warm.", "It is short.", "Never shout."):
        assert text in json.dumps(provider.requests[-1])


def test_a_table_takes_an_input_under_its_own_name(redraft, team, provider):
    provider.script = ["subject: Far too long a subject"]
    team('model = "openai:house"\ncritic = "none"\n[graphs.marketing]\nfields = { subject = 10 }')
    assert redraft("marketing", "Sell tea.").code == 1
    assert redraft("marketing", "Sell tea.", "--field", "subject=40").code == 0


def test_a_graph_in_the_file_is_a_command(redraft, team, provider):
    team("""
        [graphs.note]
        graph = "team_rules:notes"
        audience = { file = "brand.md" }
        [graphs.ads]
        graph = "marketing"
        banned = ["cheap"]
    """)
    with Path("../team_rules.py").open("a") as file:
        file.write("notes = Note()")
    for command in (["note"], ["run", "note"]):
        assert json.loads(redraft(*command, "Tell them.", "--json").out)["graph"] == "note"
    assert "Never shout." in json.dumps(provider.requests[0])
    assert "has no --input" in redraft("run", "ads", "Sell.", "--input", "banned=dear").err
    assert (redraft("ads", "Sell.").code, redraft("marketing", "Sell.").code) == (1, 0)


@pytest.mark.parametrize("build", [load_graph, lambda name: served_graphs()[name]])
def test_python_and_the_server_build_what_the_command_line_does(team, provider, build):
    team(
        'model = "openai:house"\nmax_iterations = 1\n[graphs.marketing]\nbanned = "cheap"\n'
        "[graphs.reflect]\nmax_words = 2"
    )
    for name, quote in (("marketing", "Cheap"), ("reflect", "")):
        report = build(name).invoke({"task": "Sell tea."})["reflection"]
        assert (report["stop_reason"], report["findings"][0]["quote"]) == ("max_iterations", quote)
    assert asked(provider) == ["house", "house"]


def test_a_server_takes_ceilings_and_offers_models_from_the_file_unless_its_variables_do(team, provider, monkeypatch):
    team("""
        ceilings = { max_iterations = 4, candidates = 2 }
        [models.big]
        spec = "openai:named"
        [models.elsewhere]
        spec = "openai:other"
        api_key_env = "NOT_SET_HERE"
    """)
    monkeypatch.setenv("REDRAFT_MAX_ITERATIONS", "6")
    graph = served_graphs()["reflect"]
    graph.invoke({"task": "Go."}, context={"model": "big", "max_iterations": 6})
    assert asked(provider) == ["named", "named"]
    with pytest.raises(InputError, match="ceiling"):
        graph.invoke({"task": "Go."}, context={"candidates": 3})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_iteration = 2", "max_iteration is not a key that can be set there. Did you mean max_iterations?"),
        ("max_iterations = 0", "max_iterations is not valid"),
        ("[graphs.marketting]", "Did you mean marketing?"),
        ('[graphs.marketing]\nguideline = "brand.md"', "graphs.marketing.guideline is not a key"),
        ('[graphs.reflect]\nsource = "absent.md"', "absent.md does not exist"),
        ('critic = "jugde"\n[models.judge]\nspec = "openai:x"', "Did you mean judge?"),
        ('[models.a]\nspec = "openai:x"\nbaseurl = "x"', "Did you mean base_url?"),
        ('[models.a]\nspec = "openai:x"\ncritic = "a"', "Move it above"),
        ('[models.a]\nspec = "openai:x"\nprice = { inputs = 1, output = 2 }', "Did you mean input?"),
        ('[models.a]\nspec = "openai:x"\napi_key = "hunter2"', "models.a.api_key holds a secret"),
        ('[models.a]\nspec = "openai:x"\ndefault_headers = { Authorization = "hunter2" }', "holds a secret"),
        ('[models.a]\nspec = "openai:x"\napi_key_env = "sk-hunter2"', "must name an environment variable"),
        ('model = "a"\n[models.a]\nspec = "openai:x"\napi_key_env = "NOT_SET_HERE"', "Set NOT_SET_HERE"),
        ('[graphs.sql]\ndb = "postgresql://ann:hunter2@127.0.0.1/shop"', "graphs.sql.db holds a password"),
        ('checks = ["team_rules:singed"]', "has nothing called singed"),
        ('criteria = [{ text = "x", weigth = 2 }]', "Did you mean weight?"),
        ('[graphs.reflect]\nsource = "C:\\Users\\a.md"', "single quotes"),
        ('model =\u00a0"local"', "no-break space"),
    ],
)
def test_a_mistake_names_the_file_and_the_key_and_never_a_secret(redraft, team, provider, tmp_path, text, message):
    team(text)
    run = redraft("reflect", "Go.")
    assert (run.code, run.err.count("\n"), provider.requests, "hunter2" in run.err) == (2, 1, [], False)
    assert message in run.err
    assert str(tmp_path) in run.err
    assert redraft("--help").code == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_and_dotenv_are_read_as_windows_saves_them(redraft, team, provider, monkeypatch, encoding):
    monkeypatch.setenv("REDRAFT_CRITIC", "")  # So that it is restored afterwards.
    monkeypatch.delenv("REDRAFT_CRITIC")
    team('model = "openai:house"\r\ncriteria = "It names the café."\r\n', encoding)
    Path(".env").write_text("REDRAFT_CRITIC=openai:judge\r\n# Für das Café\r\n", encoding)
    assert redraft("reflect", "Go.").code == 0
    assert (asked(provider), "café" in str(provider.requests[-1])) == (["house", "judge"], True)


def test_doctor_says_what_came_from_where_and_calls_each_role_only_if_asked(redraft, team, provider, monkeypatch):
    team(
        'model = "openai:file"\ncritic = "judge"\n[models.judge]\nspec = "openai:j"\n'
        '[graphs.plan]\nconstraints = "Cheap."'
    )
    monkeypatch.setenv("REDRAFT_MODEL", "openai:env")
    run = redraft("doctor")
    assert (run.code, provider.requests) == (0, [])
    assert "openai:env (from REDRAFT_MODEL in the environment, which beats redraft.toml)" in run.out
    assert ("judge (from redraft.toml)" in run.out, "constraint = Cheap." in run.out) == (True, True)

    provider.script = ["ready", Answer("Bad key.", status=401)]
    run = redraft("doctor", "--call")
    assert (run.code, asked(provider)) == (3, ["env", "j"])
    assert ("openai:env answered" in run.out, "Bad key." in run.out) == (True, True)


def test_several_critics_make_a_panel_with_a_quorum(redraft, provider, monkeypatch):
    with ProviderServer(verdict("Cold.")) as strict:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", strict.url)
        provider.script = [answer]
        panel = ["reflect", "Go.", "--max-iterations", 1, "--critic", "openai:mild", "--critic", "anthropic:strict"]
        failed = redraft(*panel)
        assert (failed.code, "Cold. (raised by anthropic:strict)" in failed.err) == (1, True)
        assert redraft(*panel, "--quorum", 1).code == 0


@pytest.mark.parametrize("name", registry.GRAPHS)
def test_every_graph_takes_the_files_checks_and_criteria(team, name):
    team('model = "openai:house"\nchecks = "team_rules:signed"\ncriteria = "It is warm."')
    options = loop_of(load_graph(name)).options
    assert ("signed" in [check.__name__ for check in options["checks"]], options["criteria"]) == (True, ["It is warm."])


def test_a_server_keeps_its_databases_when_the_file_sets_an_option_of_sql(team, provider, tmp_path, monkeypatch):
    provider.script = ["SELECT n FROM t"]
    for number, name in enumerate(["live", "trial"]):
        with closing(sqlite3.connect(f"../{name}.db")) as database:
            database.executescript(f"CREATE TABLE t (n); INSERT INTO t VALUES ({number})")
    monkeypatch.setenv("REDRAFT_DATABASES", f"live={tmp_path / 'live.db'}")
    team("""
        model = "openai:house"
        critic = "none"
        [graphs.sql]
        max_rows = 5
        [graphs.trial]
        graph = "sql"
        db = "trial.db"
    """)
    served = served_graphs()
    graphs = [served["sql"], served["trial"], load_graph("sql", database="../trial.db")]
    rows = [graph.invoke({"task": "Which n?"})["reflection"]["details"]["preview"] for graph in graphs]
    assert rows == [[[0]], [[1]], [[1]]]
