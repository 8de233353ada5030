"""Text tables with one row of numbers per frame, including spreadsheet exports."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..cameras import CameraError, validate_camera_count
from ..geometry.poses import to_float64

TABLE_SUFFIXES = (".txt", ".csv", ".tsv")
TABLE_FORMATS_HINT = (
    "A row has 19 numbers for RealEstate10K, 12 for KITTI, or 8 for TUM. Give a Nuke camera file "
    "the suffix .chan; Nuke's plain curve exports are ambiguous, since they do not identify their "
    "columns."
)

_NUMBER = re.compile(r"[-+]?\.?\d[\d.eE+-]*")
# Semicolons, quotes and no-break spaces become spaces, and the Unicode minus becomes a hyphen.
_PUNCTUATION_TO_ASCII = str.maketrans(';"\xa0\u2212', "   -")
# These start with "#", so they must be detected before comments are stripped.
_SPREADSHEET_ERROR = re.compile(r"#(?:REF!|DIV/0!|N/A|VALUE!|NAME\?|NUM!|NULL!)")
_TRUNCATION_CHECK_LINE_COUNT = 8
_COLUMN_COUNTS = range(7, 20)  # of all table formats


class NumericTable(NamedTuple):
    """A parsed table."""

    header: str  # all text before the first row
    rows: Tensor  # [N, columns] float64


def parse_numeric_table(
    text: str, column_counts: Collection[int], format_hint: str
) -> NumericTable:
    """Parse a table whose rows all have the same one of `column_counts`.

    The header is detected by content, since it may be blank, missing or several lines long.
    `format_hint` describes the expected columns in error messages.
    """
    _require_no_spreadsheet_error(text)
    lines = text.split("\n")
    first_index = next(
        (index for index, line in enumerate(lines) if _is_data_row(line, min(column_counts))), None
    )
    if first_index is None:
        raise CameraError(f"No line contains a camera. {format_hint}")
    data_lines = _normalize_separators(lines[first_index:], column_counts)
    column_count = len(_split_fields(data_lines[0]))
    if column_count not in column_counts:
        raise CameraError(f"Line {first_index + 1} has {column_count} fields. {format_hint}")
    try:
        rows = np.loadtxt(data_lines, ndmin=2)
    except ValueError as error:
        message = _describe_invalid_line(data_lines, first_index + 1, column_count)
        raise CameraError(message) from error
    validate_camera_count(len(rows))
    if _is_last_number_truncated(data_lines):
        raise CameraError(
            f"Line {len(lines)} ends inside its last number, so the file is truncated. Copy it "
            "again or, if that number is complete, add a final newline."
        )
    return NumericTable(header=" ".join(lines[:first_index]).strip(), rows=to_float64(rows))


def count_columns(text: str) -> int:
    """Return the number of fields in the first row of numbers, or 0 if there is none."""
    lines = (match[0] for match in re.finditer(".+", text))
    line = next((line for line in lines if _is_data_row(line, min(_COLUMN_COUNTS))), "")
    return len(_split_fields(_normalize_separators([line], _COLUMN_COUNTS)[0]))


def encode_numeric_table(header: str, rows: Tensor, separator: str) -> bytes:
    """Encode `rows` [N, columns]: the first column as integers, the others at full precision."""
    lines = (separator.join([f"{first:.0f}", *map(repr, rest)]) for first, *rest in rows.tolist())
    return "\n".join([header, *lines, ""]).encode()


def _require_no_spreadsheet_error(text: str) -> None:
    if match := _SPREADSHEET_ERROR.search(text):
        line_number = text.count("\n", 0, match.start()) + 1
        raise CameraError(
            f"Line {line_number} contains the spreadsheet error {match[0]}. Correct that cell."
        )


def _split_fields(line: str) -> list[str]:
    return line.partition("#")[0].split()


def _is_data_row(line: str, min_column_count: int) -> bool:
    """Return whether `line` is mostly numbers, so that a corrupt first row is not a header."""
    fields = _split_fields(line.translate(_PUNCTUATION_TO_ASCII).replace(",", " "))
    number_count = sum(bool(_NUMBER.fullmatch(field)) for field in fields)
    return number_count >= min(min_column_count - 2, 5) and 2 * number_count > len(fields)


def _normalize_separators(lines: list[str], column_counts: Collection[int]) -> list[str]:
    """Convert to whitespace-separated fields. The first line decides what a comma means."""
    first_row = lines[0].partition("#")[0].translate(_PUNCTUATION_TO_ASCII)
    has_decimal_commas = (
        "." not in first_row and ", " not in first_row and len(first_row.split()) in column_counts
    )
    text = "\n".join(lines).translate(_PUNCTUATION_TO_ASCII)
    return text.replace(",", "." if has_decimal_commas else " ").split("\n")


def _describe_invalid_line(lines: list[str], first_line_number: int, column_count: int) -> str:
    """Return an error message for the first line that `np.loadtxt` cannot parse."""
    for line_number, fields in enumerate(map(_split_fields, lines), first_line_number):
        if fields and len(fields) != column_count:
            return (
                f"Line {line_number} is truncated or corrupt: expected {column_count} fields, got "
                f"{len(fields)}. Correct it, or comment it out with #."
            )
        for field in fields:
            try:
                np.float64(field)
            except ValueError:
                return (
                    f"Line {line_number} contains {field[:40]!r}, which is not a number. "
                    "Correct it."
                )
    return "The file contains numbers in an unsupported notation. Use ASCII decimal digits."


def _is_last_number_truncated(lines: list[str]) -> bool:
    """Detect an unterminated last line with fewer decimals than the preceding lines all have."""
    if "#" in lines[-1] or not lines[-1][-1:].strip():
        return False
    rows = filter(None, map(_split_fields, lines[-_TRUNCATION_CHECK_LINE_COUNT:]))
    *previous_counts, last_count = (len(fields[-1].partition(".")[2]) for fields in rows)
    has_fixed_precision = len(previous_counts) > 1 and len(set(previous_counts)) == 1
    return has_fixed_precision and last_count < previous_counts[0]
