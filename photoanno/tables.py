"""Reads the tables that users bring, as spreadsheets save them."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from photoanno.errors import UserError

MAX_TABLE_BYTES = 2**31
_SEPARATORS = "\t,;|"
_HEADER_WITHIN_LINES = 50


class Row(dict[str, str]):
    """Cells by lower-cased header name, without surrounding blanks. Every column of the header is present."""

    line: int


def read_text(path: Path) -> str:
    """A user's UTF-8 text file, with its line ends as they are."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_TABLE_BYTES >> 30} GB.")
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: “CSV UTF-8”).") from error


def read_table(path: Path, required_columns: Sequence[str]) -> Iterator[Row]:
    """The rows under the first line that names `required_columns`. Empty rows and repeated headers are left out."""
    text = read_text(path)
    skipped, separator, header = _find_header(path, text, required_columns)
    named = [name for name in header if name]
    if twice := next((name for name in named if named.count(name) > 1), None):
        raise UserError(f"{path}, line {skipped}: there are two columns named “{twice}”.")
    for line, cells in _records(path, text, skipped, separator):
        if not any(cells) or _names(cells) == header:
            continue
        if any(cells[len(header) :]):
            raise UserError(
                f"{path}, line {line}: the row has more cells than the header. "
                f"Put quotes around a cell that contains “{separator}”."
            )
        row = Row((name, cell) for name, cell in itertools.zip_longest(header, cells, fillvalue="") if name)
        row.line = line
        yield row


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, separator and names."""
    missing = list(required)
    for number, line in enumerate(text[:100_000].splitlines()[:_HEADER_WITHIN_LINES], 1):
        for separator in _SEPARATORS:
            names = _names(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
            missing = min(missing, [name for name in required if name not in names], key=len)
            if not missing:
                return number, separator, names
    raise UserError(
        f"{path} has no header row with a column named {' and one named '.join(f'“{m}”' for m in missing)}."
    )


def _records(path: Path, text: str, skipped: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on."""
    quoted = separator != "\t" or _quotes_pair_up(text)
    lines = itertools.islice(io.StringIO(text, newline=""), skipped, None)
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    start = skipped + 1
    try:
        for cells in reader:
            yield start, [cell.strip() for cell in cells]
            start = skipped + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {start}: the quotes in this row do not pair up ({error}).") from error


def _quotes_pair_up(text: str) -> bool:
    """A spreadsheet quotes some cells of tab-separated text. In a plain file a quote is a letter like any other."""
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True)
        return not any("\t" in cell and "\n" in cell for row in rows for cell in row)
    except csv.Error:
        return False
