"""Runs a batch against loopback providers that limit it, and compares its time with the least that they allow.

python -m benchmarks.limited_batch

The clock runs at the provider, from the first request to the last answer.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from pathlib import Path

from tests.provider_server import Answer, ProviderServer

ROWS, CONCURRENCY, LATENCY = 200, 16, 0.5
COMMAND = [
    *(sys.executable, "-m", "redraft", "reflect", "--model", "openai:echo", "--critic", "none", "--min-words", "1"),
    *("--batch", "rows.csv", "--concurrency", str(CONCURRENCY), "--json"),
]


class Limit:
    """Refuses all for the first `closed` seconds, and any request over `rate` in a second. It sends no Retry-After."""

    def __init__(self, closed=0, rate=ROWS):
        self._closed, self._rate, self._lock = closed, rate, threading.Lock()
        self._recent = deque(maxlen=rate)
        self.first = self.last = None
        self.refused = 0

    def least_seconds(self):
        return self._closed + max((ROWS / self._rate - 1) + LATENCY, -(-ROWS // CONCURRENCY) * LATENCY)

    def __call__(self, turns):
        with self._lock:
            now = time.monotonic()
            self.first = self.first or now
            if now - self.first < self._closed or (len(self._recent) == self._rate and now - self._recent[0] < 1):
                self.refused += 1
                return Answer("Too many requests.", status=429)
            self._recent.append(now)
            self.last = now + LATENCY
        return Answer("Done.", delay=LATENCY)


def measure(name, limit):
    with tempfile.TemporaryDirectory() as folder, ProviderServer(limit) as provider:
        Path(folder, "rows.csv").write_text("\n".join(["task", *(f"item {n}" for n in range(ROWS))]))
        environment = os.environ | provider.environment() | {"REDRAFT_HOME": folder}
        ran = subprocess.run(COMMAND, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    finished = ran.stdout.count('"status": "verified"')
    ratio = (limit.last - limit.first) / limit.least_seconds()
    print(f"{name}: {finished} of {ROWS} rows, {ratio:.2f} times the least time, {limit.refused} requests refused")


if __name__ == "__main__":
    measure("429 for 20 s", Limit(closed=20))
    measure("5 requests a second", Limit(rate=5))
