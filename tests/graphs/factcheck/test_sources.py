import json

import pytest
from langchain_core.messages import AIMessage

from redraft import InputError, create_factcheck_graph
from redraft.graphs.factcheck.sources import PASSAGE_CHARS, passages, search
from redraft.testing import ScriptedModel, verdict

OPENED, STEEL = "The bridge opened in 1932", "It is made of steel"
SOURCES = {"history.pdf": f"{OPENED}.", "survey.docx": f"{STEEL}."}
FILLER = "".join(f"The council met on item {number} and adjourned. " for number in range(1500))
FERRY = "The last ferry sailed on 4 June 1932"


def check(draft, ruling, inputs, **options):
    critic = ScriptedModel([ruling])
    graph = create_factcheck_graph(ScriptedModel(["unused"]), critic=critic, max_iterations=1, **options)
    return graph.invoke({"draft": draft, **inputs})["reflection"], critic


def prompt(model):
    return "\n".join(message.text for message in model.requests[0])


def test_each_claim_is_credited_to_the_source_that_holds_its_quote():
    ruling = verdict(quotes={1: STEEL, 2: OPENED, 3: f"{OPENED} ... {STEEL}"})
    report, critic = check("It is steel. It dates from 1932. It is old steel.", ruling, {"sources": SOURCES})
    assert report["status"] == "verified"
    assert [claim["source"] for claim in report["details"]["claims"]] == [
        "survey.docx",
        "history.pdf",
        "history.pdf, survey.docx",
    ]
    assert all(name in prompt(critic) for name in SOURCES)


def test_a_quote_cannot_run_from_one_source_into_the_next():
    report, _ = check("It is steel.", verdict(quotes={1: "in 1932. It is made"}), {"sources": SOURCES})
    assert report["status"] == "unverified"


def test_markup_supports_no_figure():
    page = '<html><table style="width:100%"><tr><td>Most riders are happy.</td></tr></table></html>'
    graph = create_factcheck_graph(ScriptedModel(["unused"]), critic=None, max_iterations=1)
    report = graph.invoke({"draft": "100% of riders are happy.", "source": page})["reflection"]
    assert [finding["kind"] for finding in report["findings"]] == ["unsourced_figure"]


def test_a_long_source_is_searched_for_each_claim():
    sources = {"minutes": f"{FILLER}{FERRY}. {FILLER}", **SOURCES}
    ruling = verdict(quotes={1: FERRY, 2: STEEL})
    report, critic = check("Ferries stopped sailing in June 1932. It is steel.", ruling, {"sources": sources})
    assert report["status"] == "verified"
    assert [claim["source"] for claim in report["details"]["claims"]] == ["minutes", "survey.docx"]
    assert FERRY in prompt(critic) and STEEL in prompt(critic) and len(prompt(critic)) < 30_000
    assert "searched" in report["caveats"][0]


def test_a_claim_for_which_the_search_finds_nothing_is_doubted():
    graph = create_factcheck_graph(ScriptedModel(["unused"]), critic=None, source_chars=4000, max_iterations=1)
    report = graph.invoke({"draft": "The council met. Penguins fly.", "source": FILLER[:5000]})["reflection"]
    assert [(finding["quote"], finding["suspicion"]) for finding in report["findings"]] == [("Penguins fly.", True)]


def test_the_critic_can_search_for_other_words():
    asking = AIMessage("", tool_calls=[{"name": "search_sources", "args": {"words": "ferry"}, "id": "1"}])
    critic = ScriptedModel([asking, verdict(quotes={1: FERRY})])
    graph = create_factcheck_graph(critic, source=f"{FILLER[:30_000]}. {FERRY}.", source_chars=4000, max_iterations=1)
    assert graph.invoke({"draft": "Boats stopped, and council met."})["reflection"]["status"] == "verified"
    assert FERRY not in prompt(critic) and FERRY in critic.requests[1][-1].text


def test_the_writer_gets_the_passages_about_its_task():
    writer = ScriptedModel(["It sailed on 4 June 1932."])
    graph = create_factcheck_graph(writer, critic=None, source=f"{FILLER}{FERRY}. {FILLER}", source_chars=8000)
    assert graph.invoke({"task": "When did the ferry stop?"})["reflection"]["status"] == "verified"
    assert FERRY in prompt(writer) and len(prompt(writer)) < 8000


@pytest.mark.parametrize("text", ["x" * 5000, "One. " * 900, "橋は鋼でできている。" * 400])
def test_passages_are_short_and_lose_nothing(text):
    cut = [passage.text for passage in passages({"a": text})]
    assert max(map(len, cut)) <= PASSAGE_CHARS
    assert "".join("".join(cut).split()) == "".join(text.split())


@pytest.mark.parametrize(("query", "found"), [('steel" OR NEAR(', ["b"]), ("橋", ["a"]), ("?!", [])])
def test_a_query_is_only_words(query, found):
    [ranking] = search({"a": "この橋は古い。", "b": "Steel."}, [query], 3)
    assert [passage.source for passage in ranking] == found


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"sources": {"a": " "}}, "'a' is blank"),
        ({"sources": {" ": "Text."}}, "no name"),
        ({"source": "One.", "sources": {"source": "Two."}}, "Rename"),
    ],
)
def test_bad_sources_are_refused(inputs, cause):
    with pytest.raises(InputError, match=cause):
        check("It is steel.", verdict(), inputs)


def test_the_command_takes_several_sources(redraft, provider, tmp_path):
    for name, text in {
        "a.txt": "It opened in 1932.",
        "b.txt": "It cost $9.",
        "draft.txt": "In 1932 it cost $9.",
    }.items():
        (tmp_path / name).write_text(text)
    options = ["--draft", "draft.txt", "--critic", "none", "--max-iterations", 1, "--json"]
    both = redraft("factcheck", "--source", "a.txt", "--source", "b.txt", *options)
    assert json.loads(both.out)["status"] == "verified"
    assert redraft("factcheck", "--source", "b.txt", *options).code == 1
