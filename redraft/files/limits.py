"""How much a file may hold. Each limit is tested before the work that it bounds."""

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_XML_BYTES = 30 * MEGABYTE
MAX_PAGES = 1_000
MAX_CHARACTERS = 5_000_000


class UnreadableError(Exception):
    """Why a file cannot be read, worded to follow its name: "is a scan. Run OCR on it first." """
