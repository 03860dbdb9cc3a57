"""Keeps two commands from doing the same work. The system frees a lock when its process ends, however that is."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from redraft.errors import InputError


@contextmanager
def alone_with(path: Path | None, refusal: str) -> Iterator[None]:
    """Raises the `refusal` if another process is working on this file. Where no lock can be made, work goes on."""
    if path is None:
        yield
        return
    lock = FileLock(f"{path}.lock", blocking=False, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(refusal) from None
    except OSError:
        pass
    try:
        yield
    finally:
        if lock.is_locked:
            with suppress(OSError):
                Path(lock.lock_file).unlink()
            lock.release()
