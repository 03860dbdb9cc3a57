"""The sheets of an Excel or OpenDocument workbook."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from redraft.files.limits import MAX_UNPACKED_BYTES, MEGABYTE, UnreadableError

Cell = str | int | float | bool | datetime.date | datetime.time | datetime.timedelta
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[Cell]]
    """From cell A1, all of one length. An empty cell, or one that shows an error such as `#N/A`, is `""`."""
    merged: list[tuple[tuple[int, int], tuple[int, int]]]
    """The first and last (row, column) of each merged range, from 0. Only the first cell holds the value."""


def read_sheets(data: bytes) -> Iterator[Sheet]:
    """Each visible sheet that holds something. A formula gives the value that was saved with it."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        if data.startswith(WORKBOOK_SIGNATURES[0]):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise UnreadableError(f"unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB. Save it as CSV.")
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                    sheet = workbook.get_sheet_by_name(about.name)
                    if rows := sheet.to_python(skip_empty_area=False):
                        yield Sheet(about.name, rows, sheet.merged_cell_ranges or [])
    except PasswordError as error:
        raise UnreadableError("is encrypted. Save a copy with no password.") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UnreadableError("is not a workbook, or is damaged or encrypted. Save it as XLSX or CSV.") from error


def cell_text(cell: Cell) -> str:
    """As a CSV file would hold it. A workbook stores 12 as 12.0, and keeps 15 digits."""
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
