import html
import json
import os
import shutil
import subprocess
import threading
from html.parser import HTMLParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from langgraph.store.memory import InMemoryStore

import redraft
from redraft.evaluation import calibrate, evaluate, history
from redraft.pages import calibration_page, charts, evaluation_page, run_page, stats_page
from redraft.testing import ScriptedModel, verdict

HOSTILE = "</title></pre></svg>\"'><script>document.body.id = 'ran'</script><img src=/leak>{{ 7 * 7 }}"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.attributes = set(), set()
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.add(tag)
        self.attributes.update(name for name, _ in attrs)


def run(name, drafts, inputs, **options):
    graph = getattr(redraft, f"create_{name}_graph")(ScriptedModel(drafts), **{"critic": None, **options})
    return graph.invoke(inputs)["reflection"]


@pytest.fixture
def pages():
    """Each sort, with hostile text wherever a user or a model can put any."""
    check = redraft.Check(HOSTILE, lambda draft: redraft.Finding(HOSTILE, HOSTILE, HOSTILE) if "1" in draft else None)
    options, store = {"checks": [check], "critic": None}, InMemoryStore()
    report = run(
        "marketing", [f"1 {HOSTILE}", f"2 {HOSTILE}"], {"task": HOSTILE, "banned": [f"no{HOSTILE}"]}, **options
    )
    run("reflection", ["2"], {"task": "Write."}, store=store, **options)
    model, create = ScriptedModel([f"1 {HOSTILE}", HOSTILE]), redraft.create_reflection_graph
    rows = [{"task": HOSTILE, "gold": 1}, redraft.InputError(HOSTILE)]
    evaluation = evaluate(create, model, rows, scorer=lambda *_: False, compare={HOSTILE: {}}, **options)
    rows = [{"task": "Write.", "draft": f"1 {HOSTILE}"}, {"task": "Write.", "draft": HOSTILE, "kind": HOSTILE}]
    calibration = calibrate(create, model, rows, **options)
    history.record(calibration)
    return {
        "run": run_page(report),
        "evaluation": evaluation_page(evaluation),
        "calibration": calibration_page({**calibration, "history": history.record(calibration)}),
        "stats": stats_page({**redraft.Journal(store).stats(), "graphs": {HOSTILE: 1}, "warnings": [HOSTILE]}),
    }


def test_text_stays_text_and_nothing_is_fetched(pages):
    for page in pages.values():
        tags = Tags(page)
        assert "svg" in tags.names
        assert not tags.names & {"script", "img", "link", "a", "iframe"}
        assert not tags.attributes & {"src", "href", "style"}
        assert HOSTILE in html.unescape(page)


def test_characters_that_hide_or_reorder_text_are_spelled_out():
    report = run("marketing", ["safe\u202e\x1b\x00"], {"task": "Sell \ud800.", "max_words": 9})
    assert rb"safe\u202e\x1b\x00" in run_page(report).encode()


def test_a_run_with_no_draft_and_a_store_with_no_runs_have_pages():
    page = run_page(run("marketing", [RuntimeError("It is down.")], {"task": "Sell.", "max_words": 9}))
    assert "review before trusting" in page
    assert "It is down." in page
    assert "No runs are stored" in stats_page(redraft.Journal(InMemoryStore()).stats())


@pytest.mark.parametrize(
    ("name", "draft", "inputs", "shown"),
    [
        ("marketing", "Guaranteed.", {"banned": ["guaranteed"]}, "Audit trail"),
        ("summary", "[1] Ada pays $5.", {"source": "1. Ada shall pay $5.\n2. Bo shall sing."}, "missing clause"),
        ("factcheck", "It is 40 m long.", {"source": "It is 30 m long."}, "unsupported"),
        ("plan", "1. Shop. (cost: 40)", {"budget": 10}, "Checklist"),
    ],
)
def test_a_runs_page_has_its_graphs_table(name, draft, inputs, shown):
    report = run(name, [draft], {"task": "Do it.", **inputs}, critic=ScriptedModel([verdict()]), max_iterations=1)
    assert shown in run_page(json.loads(json.dumps(report)))


def test_a_query_is_shown_with_its_result(tmp_path):
    import sqlite3

    sqlite3.connect(tmp_path / "db").executescript("CREATE TABLE t (a, b); INSERT INTO t VALUES ('<b>', NULL)")
    page = run_page(run("sql", ["SELECT a, b FROM t"], {"task": "All?"}, database=tmp_path / "db"))
    assert "<td>&lt;b&gt;</td><td>NULL</td>" in page


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed.")
def test_chromium_breaks_no_policy_on_a_page_and_the_policy_stops_what_escaping_might_miss(pages, tmp_path):
    served = {f"/{name}": page for name, page in pages.items()}
    served["/tampered"] = pages["run"].replace("</main>", f"</main>{HOSTILE}")
    served["/"] = "<link rel=icon href=data:,>" + "".join(f"<iframe src={path}></iframe>" for path in served)
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(served.get(self.path, "").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        command = [
            *(CHROMIUM, "--headless", "--disable-gpu", "--dump-dom", "--enable-logging=stderr", "--no-proxy-server"),
            *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            *(f"--user-data-dir={tmp_path}/profile", f"http://127.0.0.1:{server.server_port}/"),
        ]
        try:
            log = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True).stderr
        finally:
            server.shutdown()
    assert sorted(asked) == sorted(served)
    refusals = [line for line in log.splitlines() if "Content Security Policy" in line]
    assert all("/tampered" in line for line in refusals)
    assert any("script" in line for line in refusals)


def test_a_wrong_case_is_shown_with_its_source_and_gold():
    rows = [{"source": "We stay 3 nights.", "schema": {"type": "array"}, "gold": [3]}]
    page = evaluation_page(evaluate(redraft.create_extract_graph, ScriptedModel(["[4]"]), rows, critic=None))
    assert "We stay 3 nights." in page and "<b>gold</b> [3]" in page


def test_points_in_one_place_are_all_visible():
    point = charts.Point(1, 0.5)
    chart = charts.Chart("", "", {name: [point] for name in "abc"}, [1], 1, 1)
    assert chart.radius("a", point) < chart.radius("b", point) < chart.radius("c", point)
