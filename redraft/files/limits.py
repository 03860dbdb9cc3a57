"""How much a file may hold. Each limit is tested before the work that it bounds."""

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_XML_BYTES = 30 * MEGABYTE
MAX_PAGES = 1_000
MAX_CHARACTERS = 5_000_000
MAX_ROWS = 100_000
MAX_DEPTH = 100


class UnreadableError(Exception):
    """Why a file cannot be read, worded to follow its name: "is a scan. Run OCR on it first." """


def too_deep(value: object) -> bool:
    """Whether lists and objects nest past `MAX_DEPTH`. Checkpoints and validators recurse, and would crash."""
    level = [value]
    for _ in range(MAX_DEPTH):
        holders = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        if not (level := [inner for holder in holders for inner in holder]):
            return False
    return any(isinstance(item, dict | list) for item in level)
