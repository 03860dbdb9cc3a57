"""Runs llama.cpp's OpenAI-compatible server inside this process, once for each model."""

import os
import secrets
import threading
from dataclasses import dataclass
from typing import Any

from redraft.models.local.weights import locate

WINDOW = 8192


@dataclass(frozen=True)
class Engine:
    model: str
    url: str
    key: str
    server: Any
    """Held because the server stops when it is collected."""


_engines: dict[str, Engine] = {}
_starting = threading.Lock()


def start(name: str) -> Engine:
    with _starting:
        if name not in _engines:
            _engines[name] = _serve(name)
        return _engines[name]


def _serve(name: str) -> Engine:
    import xllamacpp

    path = locate(name)
    key = secrets.token_urlsafe()
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.verbosity = -1
    params.warmup = False
    params.n_ctx = int(os.environ.get("REDRAFT_LOCAL_WINDOW") or WINDOW)
    params.n_parallel = 1  # On a CPU, more slots only divide the same speed.
    params.cache_ram_mib = 2048
    if threads := os.environ.get("REDRAFT_LOCAL_THREADS"):
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = int(threads)
    server = xllamacpp.Server(params)
    return Engine(path.stem, f"{server.listening_address}/v1", key, server)


def fenced_block_grammar(language: str) -> str:
    """A grammar for one fenced block and nothing else, so that no time goes on chatter."""
    # Some tokenizers write the closing backticks and the line ends after them as one token.
    return f'root ::= "```{language}\\n" ([^`] | "`" [^`] | "``" [^`])+ "```" "\\n"{{0,3}}'
