"""Reading a CSV file, a JSON Lines file or a directory as rows of text cells."""

import csv
import io
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..utils.filesystem import read_text_file
from .errors import BatchError

MAX_MANIFEST_BYTES = 64 * 2**20
MAX_MANIFEST_ROWS = 100_000

_MEDIA_SUFFIXES = {
    "image": (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".exr"),
    "video": (".mp4", ".mov", ".mkv", ".webm", ".avi", ".m4v", ".mts", ".mxf", ".mpg"),
}
_DELIMITERS = ",;\t"
_DELIMITER_DIRECTIVE = re.compile(r"sep=(.)\r?\n", re.IGNORECASE)  # Excel's first line; not a row


@dataclass(frozen=True)
class ManifestRow:
    """The cells of one job."""

    location: str  # such as "row 7", numbered as in a spreadsheet or text editor
    cells: dict[str, str]  # by column; blank cells are omitted


@dataclass
class BatchManifest:
    """The valid rows of a manifest, and the problems of the other rows."""

    base_directory: Path  # for relative paths in cells
    decimal_separator: str = "."  # inferred from the delimiter
    columns: list[str] = field(default_factory=list)
    rows: list[ManifestRow] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    skipped_files: list[str] = field(default_factory=list)  # of another media type, in a directory


def read_manifest(
    path: Path, encoding: str | None = None, media_type: str = "image"
) -> BatchManifest:
    """Read the manifest at `path`. A directory yields one row for each file of `media_type`."""
    manifest = _scan_directory(path, media_type) if path.is_dir() else _read_file(path, encoding)
    if len(manifest.rows) > MAX_MANIFEST_ROWS:
        raise BatchError(
            f"{path} has {len(manifest.rows):,} jobs, and the limit is {MAX_MANIFEST_ROWS:,}. "
            "Split it."
        )
    if not manifest.rows and not manifest.problems:
        raise BatchError(f"{path} has no jobs. Add a row under the header.")
    return manifest


def _scan_directory(directory: Path, media_type: str) -> BatchManifest:
    manifest = BatchManifest(directory, columns=[media_type])
    suffixes = _MEDIA_SUFFIXES[media_type]
    for path in sorted(directory.iterdir()):
        if path.name.startswith(".") or path.is_dir():
            continue
        if path.suffix.lower() in suffixes:
            manifest.rows.append(ManifestRow(path.name, {media_type: path.name}))
        else:
            manifest.skipped_files.append(path.name)
    if not manifest.rows:
        raise BatchError(
            f"{directory} contains no {media_type} ({', '.join(suffixes)}). Specify another "
            "directory."
        )
    return manifest


def _read_file(path: Path, encoding: str | None) -> BatchManifest:
    if not path.exists():
        raise BatchError(f"{path} does not exist. Specify a directory, or a .csv or .jsonl file.")
    manifest = BatchManifest(path.parent)
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv", ".txt"):
        _parse_csv(_read_text(path, encoding), manifest)
    elif suffix in (".jsonl", ".ndjson"):
        _parse_json_lines(_read_text(path, encoding), manifest)
    else:
        raise BatchError(
            f"{path} has the unsupported suffix {suffix!r}. Save it as CSV (.csv) or JSON Lines "
            "(.jsonl)."
        )
    return manifest


def _read_text(path: Path, encoding: str | None) -> str:
    if (size := path.stat().st_size) > MAX_MANIFEST_BYTES:
        raise BatchError(
            f"{path} is {size:,} bytes, and the limit is {MAX_MANIFEST_BYTES // 2**20} MiB. "
            "Split it."
        )
    try:
        return path.read_text(encoding).removeprefix("\ufeff") if encoding else read_text_file(path)
    except UnicodeError as error:
        raise BatchError(
            f'{path} is not {encoding or "UTF-8"} text. Save it as "CSV UTF-8", or '
            "specify its encoding, as in --encoding cp1252."
        ) from error
    except LookupError as error:
        raise BatchError(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from error


def _parse_csv(text: str, manifest: BatchManifest) -> None:
    directive = _DELIMITER_DIRECTIVE.match(text)
    text = text[directive.end() :] if directive else text
    delimiter = directive[1] if directive else _detect_delimiter(text)
    manifest.decimal_separator = "," if delimiter == ";" else "."
    records = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    header: list[str] = []
    row_number = 0
    try:
        for row_number, record in enumerate(records, start=1):
            cells = [cell.strip() for cell in record]
            if not any(cells):
                continue
            if header:
                _add_csv_row(f"row {row_number}", header, cells, manifest)
            else:
                header = cells
                manifest.columns = list(dict.fromkeys(filter(None, header)))
                manifest.problems += _describe_duplicate_columns(f"row {row_number}", header)
    except csv.Error as error:
        manifest.problems.append(
            f"row {row_number + 1}: The quotes are unbalanced ({error}). Quote the entire cell, "
            "and double the quotes inside it."
        )


def _detect_delimiter(text: str) -> str:
    """Return the most frequent delimiter in the header, or NUL for a single column.

    The other rows are ignored, because prompts contain many commas.
    """
    header = text.lstrip(f'{_DELIMITERS}" \n').partition("\n")[0]
    delimiter = max(_DELIMITERS, key=header.count)
    return delimiter if delimiter in header else "\0"


def _add_csv_row(
    location: str, header: list[str], cells: list[str], manifest: BatchManifest
) -> None:
    columns = dict(enumerate(header))
    filled_cells = {index: cell for index, cell in enumerate(cells) if cell}
    if extra_cells := [cell for index, cell in filled_cells.items() if not columns.get(index)]:
        manifest.problems.append(
            f"{location}: {extra_cells[0]!r} has no column name. Name the column, or quote a cell "
            "that contains the delimiter."
        )
        return
    cells_by_column = {columns[index]: cell for index, cell in filled_cells.items()}
    manifest.rows.append(ManifestRow(location, cells_by_column))


def _parse_json_lines(text: str, manifest: BatchManifest) -> None:
    for line_number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            _add_json_row(f"line {line_number}", line, manifest)
    manifest.columns = list(dict.fromkeys(name for row in manifest.rows for name in row.cells))


def _add_json_row(location: str, line: str, manifest: BatchManifest) -> None:
    try:
        # Objects become tuples of pairs, to expose duplicate keys. Numbers remain text.
        pairs: Any = json.loads(line, object_pairs_hook=tuple, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        pairs = None
    if not isinstance(pairs, tuple):
        manifest.problems.append(
            f"{location}: The line is not a JSON object. Write one {{...}} on each line."
        )
        return
    problems = _describe_duplicate_columns(location, [name for name, _ in pairs])
    problems += [
        f"{location}, {name}: The value is an array or object. Write a string, number or boolean."
        for name, value in pairs
        if isinstance(value, list | tuple)
    ]
    manifest.problems += problems
    if not problems:
        cells = {name: str(value) for name, value in pairs if value is not None}
        manifest.rows.append(ManifestRow(location, cells))


def _describe_duplicate_columns(location: str, columns: list[str]) -> list[str]:
    return [
        f"{location}: The column {name!r} is duplicated. Remove one."
        for name, count in Counter(filter(None, columns)).items()
        if count > 1
    ]
