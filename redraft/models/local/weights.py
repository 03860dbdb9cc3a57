"""Finds the GGUF file that a `local` spec names."""

import logging
import re
from pathlib import Path

from platformdirs import user_cache_path

from redraft.errors import InputError

DEFAULT = "ibm-granite/granite-3.3-2b-instruct"
SMALL_BYTES = 2 * 10**9
"""About three billion parameters, at four bits each."""

_HUB_FILE = re.compile(r"(\w[\w.-]*/[\w.-]+)/(.+\.gguf)", re.IGNORECASE)
_CONVERTIBLE = re.compile(rf"{re.escape(DEFAULT)}|HuggingFaceTB/SmolLM2-[\w.]+-Instruct")
_SPLIT = re.compile(r"-00001-of-\d{5}\.gguf$")
_WEIGHTS = {DEFAULT: ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")}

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
        return _converted(DEFAULT)
    if (path := Path(name).expanduser()).is_file():
        return path
    return _converted(name) if _CONVERTIBLE.fullmatch(name) else _downloaded(name)


def is_small(name: str) -> bool:
    """Whether the model is too weak to revise or to judge. A file that is not here yet is taken to be."""
    if not name or _CONVERTIBLE.fullmatch(name):
        return True
    path = Path(name).expanduser()
    found = path if path.is_file() else _cached(name)
    # The first file of a split model may hold little more than the header.
    return not _SPLIT.search(name) and (found is None or found.stat().st_size < SMALL_BYTES)


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    owner, repository, file = name.split("/", 2)
    cached = try_to_load_from_cache(f"{owner}/{repository}", file)
    return Path(cached) if isinstance(cached, str) else None


def _downloaded(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    owner, repository, file = name.split("/", 2)
    return _cached(name) or Path(hf_hub_download(f"{owner}/{repository}", file))


def _converted(repository: str) -> Path:
    target = user_cache_path("redraft") / f"{Path(repository).name}-Q4_0.gguf"
    if target.exists():
        return target

    from filelock import FileLock

    from redraft.models.local.convert import FILES, convert

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            wanted = (*FILES, *_WEIGHTS.get(repository, ["model.safetensors"]))
            files = {file: _downloaded(f"{repository}/{file}") for file in wanted}
            log.warning("Converting %s to GGUF. This happens once.", repository)
            partial = target.with_suffix(".partial")
            convert(files["config.json"].parent, partial)
            partial.replace(target)
    return target
