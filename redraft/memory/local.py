from typing import Any


def cli_options() -> dict[str, Any]:
    return {}
