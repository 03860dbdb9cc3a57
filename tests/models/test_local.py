"""The embedded engine, on a real model. Its first run downloads 270 MB."""

import asyncio
import json

import httpx
import numpy as np
import pytest
from safetensors.numpy import save_file

from redraft import create_code_graph, create_reflection_graph
from redraft.graphs.compiled import loop_of
from redraft.models.local import engine, weights
from redraft.models.local.convert import convert
from tests.invariants import assert_sound

MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(autouse=True)
def modest_engine(monkeypatch):
    # One thread, because llama.cpp's threads spin on each other while other tests hold the cores.
    monkeypatch.setenv("REDRAFT_LOCAL_THREADS", "1")
    monkeypatch.setenv("REDRAFT_LOCAL_REPLY_TOKENS", "400")


def test_the_code_loop_runs_on_a_real_model():
    graph = create_code_graph(MODEL, max_iterations=2)
    inputs = {"task": "Write add(a, b), which returns the sum.", "tests": "assert add(2, 3) == 5"}
    report = graph.invoke(inputs)["reflection"]

    assert_sound(report, max_iterations=2)
    assert (report["error"], report["models"]) == (None, {"producer": "local:SmolLM2-135M-Instruct-Q4_0"})
    assert (report["usage"]["output_tokens"] > 0, report["usage"]["cost"]) == (True, 0)
    assert "def add" in report["output"]
    assert "```" not in report["output"]


@pytest.mark.parametrize(
    ("options", "judged"),
    [({}, False), ({"critic": MODEL}, True), ({"criteria": ["It is short."]}, True), ({"tests": None}, True)],
)
def test_tested_code_goes_without_the_embedded_critic_unless_it_is_asked_for(options, judged):
    graph = create_code_graph(MODEL, **{"tests": "assert f()", "max_iterations": 1, **options})
    report = graph.invoke({"task": "Write f.", "draft": "def f(:"})["reflection"]
    assert ("critic" in [check["name"] for check in report["checks"]]) == judged
    assert any("objective checks alone" in warning for warning in report["warnings"]) != judged


def test_a_tiny_critic_is_held_to_the_schema():
    graph = create_reflection_graph(MODEL, criteria=["It is polite.", "It is short."], max_iterations=1)
    report = asyncio.run(graph.ainvoke({"task": "Greet a guest.", "draft": "Welcome!"}))["reflection"]

    assert_sound(report, max_iterations=1)
    assert (report["error"], len(report["iterations"][0]["rulings"])) == (None, 2)
    assert bool(report["warnings"]) == (report["status"] == "verified")


def test_a_prompt_beyond_the_window_is_an_error_and_keeps_the_draft():
    report = create_reflection_graph(MODEL).invoke({"task": "t", "draft": "word " * 9000})["reflection"]
    assert (report["stop_reason"], report["best_iteration"]) == ("error", 1)
    assert "context size" in report["error"]


def test_a_default_that_cannot_be_downloaded_is_an_error_and_no_other_model_runs(monkeypatch, tmp_path):
    asked = []

    def refuse(name):
        asked.append(name)
        raise OSError("403 Forbidden")

    monkeypatch.setattr(weights, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(weights, "_downloaded", refuse)
    report = create_reflection_graph("local").invoke({"task": "Greet a guest."})["reflection"]
    assert (report["stop_reason"], "403" in report["error"]) == ("error", True)
    assert all(name.startswith(weights.DEFAULT) for name in asked)


@pytest.mark.parametrize(("gigabytes", "strategy", "judged"), [(1, "fresh", False), (5, "revise", True)])
def test_a_larger_file_gets_the_defaults_of_a_hosted_model(tmp_path, gigabytes, strategy, judged):
    with (path := tmp_path / "own.gguf").open("wb") as file:
        file.write(b"GGUF")
        file.truncate(gigabytes * 10**9)
    graph = create_code_graph(f"local:{path}", tests="assert f()", max_iterations=1)
    report = graph.invoke({"task": "Write f.", "draft": "def f(:"})["reflection"]
    assert loop_of(graph).settings({}, None)["strategy"] == strategy
    assert ("critic" in [check["name"] for check in report["checks"]]) == judged


def granite_checkpoint(folder, fence_end):
    """Granite's layout in miniature, with flat weights and a tokenizer that has `fence_end` as one token."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    letters = {byte: chr(byte) for byte in printable} | {byte: chr(256 + n) for n, byte in enumerate(others)}
    tokens = ["<end>", *letters.values(), "``", "".join(letters[byte] for byte in fence_end.encode())]
    sizes = {"hidden_size": 32, "intermediate_size": 32, "vocab_size": len(tokens) + 1, "max_position_embeddings": 512}
    ones = "num_hidden_layers num_attention_heads num_key_value_heads"
    scales = "attention_multiplier embedding_multiplier residual_multiplier logits_scaling rms_norm_eps rope_theta"
    config = {"model_type": "granite", "bos_token_id": 0, "eos_token_id": 0, **sizes}
    added = [{"id": 0, "content": "<end>", "special": True}, {"id": len(tokens), "content": "<role>", "special": True}]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    files = {
        "config.json": config | dict.fromkeys(ones.split(), 1) | dict.fromkeys(scales.split(), 1.0),
        "tokenizer.json": {"added_tokens": added, "model": {"vocab": vocabulary, "merges": ["` `"]}},
        "tokenizer_config.json": {"chat_template": "{% for m in messages %}{{ m.content }}{% endfor %}<role>"},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    square = [*(f"self_attn.{x}_proj" for x in "qkvo"), *(f"mlp.{x}_proj" for x in ("gate", "up", "down"))]
    layer = dict.fromkeys(square, (32, 32)) | {"input_layernorm": 32, "post_attention_layernorm": 32}
    shards = [
        {f"layers.0.{name}": shape for name, shape in layer.items()},
        {"embed_tokens": (len(tokens) + 1, 32), "norm": 32},
    ]
    for number, shapes in enumerate(shards):
        tensors = {f"model.{name}.weight": np.zeros(shape, np.float32) for name, shape in shapes.items()}
        save_file(tensors, folder / f"{number}.safetensors")
    return vocabulary["x"], len(tokens) - 1


@pytest.mark.parametrize("fence_end", ["```", "```\n", "```\n\n"])
def test_a_fence_ends_however_the_tokenizer_writes_its_end(tmp_path, fence_end):
    filler, end = granite_checkpoint(tmp_path, fence_end)
    convert(tmp_path, tmp_path / "tiny.gguf")
    running = engine.start(str(tmp_path / "tiny.gguf"))
    # The model wants to stop, else to close the fence, else to go on.
    wishes = {"logit_bias": [[0, 30], [end, 20], [filler, 10]], "temperature": 0, "max_tokens": 40}
    body = {"messages": [{"role": "user", "content": "x"}], "grammar": engine.fenced_block_grammar("sql"), **wishes}
    headers = {"Authorization": f"Bearer {running.key}"}
    [choice] = httpx.post(f"{running.url}/chat/completions", json=body, headers=headers, trust_env=False).json()[
        "choices"
    ]
    assert (choice["message"]["content"].strip(), choice["finish_reason"]) == ("```sql\nx```", "stop")
