"""Finds the GGUF file that a `local` spec names."""

import logging
import re
from pathlib import Path

from platformdirs import user_cache_path

from redraft.errors import InputError

DEFAULT = "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf"
FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_HUB_FILE = re.compile(r"(\w[\w.-]*/[\w.-]+)/(.+\.gguf)", re.IGNORECASE)
_CONVERTIBLE = re.compile(r"HuggingFaceTB/SmolLM2-[\w.]+-Instruct")

log = logging.getLogger("redraft")


def validate(name: str) -> None:
    """Refuse a name that cannot work, without touching the network."""
    path = Path(name).expanduser()
    if path.is_file():
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise InputError(f"{name} is not a GGUF file. Name a model in that format.")
    elif name and not (_HUB_FILE.fullmatch(name) or _CONVERTIBLE.fullmatch(name)):
        raise InputError(f"There is no model file {name}. Use local:PATH.gguf or local:OWNER/REPO/FILE.gguf.")


def locate(name: str) -> Path:
    """The file on disk, downloaded and converted first if need be."""
    if not name:
        return _default()
    if (path := Path(name).expanduser()).is_file():
        return path
    return _converted(name) if _CONVERTIBLE.fullmatch(name) else _downloaded(name)


def _default() -> Path:
    try:
        return _downloaded(DEFAULT)
    except Exception:  # The hub's client raises many unrelated types for "not to be had".
        log.warning("The hub does not serve %s here; using %s.", Path(DEFAULT).stem, Path(FALLBACK).name)
        return _converted(FALLBACK)


def _downloaded(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    owner, repository, file = name.split("/", 2)
    cached = try_to_load_from_cache(f"{owner}/{repository}", file)
    return Path(cached if isinstance(cached, str) else hf_hub_download(f"{owner}/{repository}", file))


def _converted(repository: str) -> Path:
    target = user_cache_path("redraft") / f"{Path(repository).name}-Q4_0.gguf"
    if target.exists():
        return target

    from filelock import FileLock

    from redraft.models.local.convert import FILES, convert

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            files = {file: _downloaded(f"{repository}/{file}") for file in FILES}
            log.warning("Converting %s to GGUF. This happens once.", repository)
            partial = target.with_suffix(".partial")
            convert(files["config.json"].parent, partial)
            partial.replace(target)
    return target
