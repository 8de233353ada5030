"""Manifest reading, cell parsing and file name sanitizing, without a server."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wanview.batch.cell_parser import parse_cell
from wanview.batch.errors import BatchError
from wanview.batch.manifest import read_manifest
from wanview.batch.uploads import find_input_path
from wanview.batch.workflow import NodeInput
from wanview.utils.text import sanitize_filename, sanitize_stem

EXPECTED_ROWS = [
    {"image": "my photos/café.png", "prompt": 'a "tall" mug, glazed; matte', "seed": "7"},
    {"image": "b.png", "seed": "18446744073709551615"},
]
COMMA_CSV = (
    'image,prompt,seed\nmy photos/café.png,"a ""tall"" mug, glazed; matte",7\n'
    "b.png,,18446744073709551615\n"
)
SEMICOLON_CSV = (
    'image;prompt;seed\nmy photos/café.png;"a ""tall"" mug, glazed; matte";7\n'
    "b.png;;18446744073709551615\n"
)
JSON_LINES = (
    '{"image": "my photos/café.png", "prompt": "a \\"tall\\" mug, glazed; matte", "seed": 7}\r\n\n'
    '{"seed": 18446744073709551615, "image": "b.png", "prompt": null}'
)


def read_manifest_text(directory, text, filename="jobs.csv", file_encoding="utf-8", **options):
    """Write `text` to a file, and read it as a manifest."""
    (directory / filename).write_bytes(text.encode(file_encoding))
    return read_manifest(directory / filename, **options)


@pytest.mark.parametrize(
    ("text", "filename"),
    [
        (COMMA_CSV, "jobs.csv"),
        (COMMA_CSV.replace("\n", "\r"), "JOBS.CSV"),
        ("\ufeff" + SEMICOLON_CSV.replace("\n", "\r\n"), "jobs.csv"),
        ("sep=;\r\n" + SEMICOLON_CSV, "jobs.csv"),
        (";;;\n\n" + SEMICOLON_CSV.replace("\n", ";\n;;;\n \n"), "jobs.csv"),
        (COMMA_CSV.replace(",7", ", 7 ").replace("png,", "png, ").replace("e,p", "e , p"), "a.csv"),
        (SEMICOLON_CSV.replace(";", "\t").replace("\t matte", "; matte"), "jobs.tsv"),
        ("\ufeff" + JSON_LINES, "jobs.jsonl"),
    ],
)
def test_spreadsheet_dialects_give_identical_rows(tmp_path, text, filename):
    manifest = read_manifest_text(tmp_path, text, filename)
    assert [row.cells for row in manifest.rows] == EXPECTED_ROWS
    assert manifest.problems == []
    assert manifest.columns == ["image", "prompt", "seed"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize(("text", "filename"), [(COMMA_CSV, "a.csv"), (JSON_LINES, "a.jsonl")])
def test_byte_order_mark_selects_encoding(tmp_path, encoding, text, filename):
    for options in ({}, {"encoding": encoding}):
        manifest = read_manifest_text(tmp_path, "\ufeff" + text, filename, encoding, **options)
        assert [row.cells for row in manifest.rows] == EXPECTED_ROWS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_non_utf8_manifest_requires_explicit_encoding(tmp_path, encoding):
    with pytest.raises(BatchError, match="--encoding"):
        read_manifest_text(tmp_path, COMMA_CSV, file_encoding=encoding)
    manifest = read_manifest_text(tmp_path, COMMA_CSV, file_encoding=encoding, encoding=encoding)
    assert [row.cells for row in manifest.rows] == EXPECTED_ROWS


def test_single_column_preserves_delimiters_and_spreadsheet_row_numbers(tmp_path):
    rows = read_manifest_text(tmp_path, 'prompt\n\n"two\nlines"\nred, round; small\n').rows
    assert [(row.location, row.cells["prompt"]) for row in rows] == [
        ("row 3", "two\nlines"),
        ("row 4", "red, round; small"),
    ]


@pytest.mark.parametrize(
    ("text", "filename", "expected_message"),
    [
        ("seed,prompt\n1,a mug, red\n", "a.csv", "row 2: 'red' has no column name"),
        ('seed,prompt\n1,"a mug\n2,a cup\n', "a.csv", "row 2: The quotes are unbalanced"),
        ("seed,seed\n1,2\n", "a.csv", "row 1: The column 'seed' is duplicated"),
        ('{"seed": 1}\n{"seed": 2', "a.jsonl", "line 2: The line is not a JSON object"),
        ('{"seed": 1, "seed": 2}', "a.jsonl", "line 1: The column 'seed' is duplicated"),
        ('{"image": ["a", "b"]}', "a.jsonl", "line 1, image: The value is an array or object"),
    ],
)
def test_malformed_row_is_reported_with_its_location(tmp_path, text, filename, expected_message):
    (problem,) = read_manifest_text(tmp_path, text, filename).problems
    assert problem.startswith(expected_message)


@pytest.mark.parametrize(
    ("text", "filename", "expected_message"),
    [
        ("seed\n", "a.csv", "has no jobs"),
        ("PK", "a.xlsx", "Save it as CSV"),
        ("seed\n" + "1\n" * 100_001, "a.csv", "the limit is 100,000"),
    ],
    ids=["empty", "xlsx", "too_many_rows"],
)
def test_unusable_manifest_is_rejected(tmp_path, text, filename, expected_message):
    with pytest.raises(BatchError, match=expected_message):
        read_manifest_text(tmp_path, text, filename)


def make_input(widget_type):
    return NodeInput(
        node_id="1",
        name="x",
        node_title="Node",
        widget_type=widget_type,
        file_type=None,
        value=None,
        options={"min": -2000, "max": 2**64 - 1, "options": ["clip", "stills", 10]},
    )


@pytest.mark.parametrize(
    ("text", "widget_type", "decimal_separator", "expected"),
    [
        ("18446744073709551615", "INT", ".", 2**64 - 1),
        ("7,00", "INT", ",", 7),
        ("2,5", "FLOAT", ".", 2.5),
        ("23,976", "FLOAT", ",", 23.976),
        ("-23.976", "FLOAT", ".", -23.976),
        ("0.125", "FLOAT", ",", 0.125),
        ("\N{MINUS SIGN}\N{FULLWIDTH DIGIT FOUR}.5", "FLOAT", ".", -4.5),
        ("FALSE", "BOOLEAN", ".", False),
        ("Stills", "COMBO", ".", "stills"),
        ("10", "COMBO", ".", 10),
        ("007", "STRING", ".", "007"),
    ],
)
def test_parse_cell_converts_to_widget_type(text, widget_type, decimal_separator, expected):
    assert repr(parse_cell(text, make_input(widget_type), decimal_separator)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "widget_type", "expected_message"),
    [
        ("1.23457E+17", "INT", "A spreadsheet has rounded"),
        ("1.000", "INT", "not an integer"),
        ("-2001", "INT", "x must be between -2000 and .*, got -2001"),
        ("1,250", "FLOAT", "Write 1.250 or 1250"),
        ("nan", "FLOAT", "not a number"),
        ("maybe", "BOOLEAN", "not a boolean"),
        ("still", "COMBO", "such as: stills"),
        ("#NAME?", "STRING", "spreadsheet formula error"),
    ],
)
def test_parse_cell_rejects_invalid_or_ambiguous_text(text, widget_type, expected_message):
    with pytest.raises(BatchError, match=expected_message):
        parse_cell(text, make_input(widget_type))


def test_find_input_path_accepts_backslashes_quotes_and_either_unicode_form(tmp_path):
    path = tmp_path / "my photos" / "cafe\u0301.png"
    path.parent.mkdir()
    path.touch()
    for text in ("my photos\\café.png", '"my photos/café.png"', str(path)):
        assert find_input_path(text, tmp_path).samefile(path)


@given(
    st.text(st.characters())
    | st.sampled_from(["..", "../x", "C:\\x", "NUL.png", "-rf", "a.", "é" * 300])
)
def test_sanitized_text_is_one_safe_path_component(text):
    for name in (sanitize_filename(text), sanitize_filename(sanitize_stem(text, fallback="job"))):
        assert 0 < len(name.encode()) <= 255
        assert not set(name) & set("/\\:*?\"<>|%$`'=; \0\n")
        assert name[0] not in ".-"
        assert name[-1] != "."
        assert name.split(".")[0].upper() != "NUL"
