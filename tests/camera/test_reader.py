"""Format detection, and the text and error handling that all readers share."""

import re
import subprocess
import sys
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from support.camera_files import make_random_cameras, save_in_format
from wanview.camera import CameraError, load
from wanview.camera.formats.writer import WRITERS

CAMERAS = make_random_cameras(0, centered=True)
DATA_ROW = re.compile(r"^\d.*", re.MULTILINE)


def list_files(path):
    """Return the files of a saved model's directory, or the single file `path`."""
    return sorted(path.iterdir()) if path.is_dir() else [path]


def replace_separators(text, separator):
    return DATA_ROW.sub(lambda row: separator.join(row[0].split()), text)


def quote_fields(text):
    return DATA_ROW.sub(r'"\g<0>"', replace_separators(text, '","'))


def use_decimal_commas(text):
    return DATA_ROW.sub(lambda row: ";".join(row[0].split()).replace(".", ","), text)


TEXT_REWRITES = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \t\n"),
    "comments": lambda text: "# take 2\n" + text.replace("\n", "\n  # 1 2 3 4 5 6 7 8\n"),
    "no final newline": str.rstrip,
}
TABLE_REWRITES = {
    "tabs": partial(replace_separators, separator="\t"),
    "commas": partial(replace_separators, separator=","),
    "commas and spaces": partial(replace_separators, separator=", "),
    "title and column names": lambda text: f"Shot 12, take 3\nframe tx ty tz rx ry rz\n{text}",
}
SPREADSHEET_REWRITES = {"quotes": quote_fields, "decimal commas": use_decimal_commas}
ALL_REWRITES = TEXT_REWRITES | TABLE_REWRITES | SPREADSHEET_REWRITES


@pytest.mark.parametrize(
    ("format", "rewrite_name"),
    [
        *((format, name) for format in ("json", "transforms", "gltf") for name in TEXT_REWRITES),
        *(("colmap-text", name) for name in TEXT_REWRITES | TABLE_REWRITES),
        *((format, name) for format in ("realestate10k", "chan") for name in ALL_REWRITES),
    ],
)
def test_load_ignores_text_formatting_and_name_case(tmp_path, format, rewrite_name):
    path = save_in_format(tmp_path, CAMERAS, format)
    expected = load(path)
    for file_path in list_files(path):
        file_path.write_bytes(ALL_REWRITES[rewrite_name](file_path.read_text()).encode())
        file_path.rename(file_path.with_name(file_path.name.upper()))
    actual = load(path if path.is_dir() else path.with_name(path.name.upper()))
    for field in ("c2w", "intrinsics", "times"):
        assert torch.equal(getattr(actual, field), getattr(expected, field))


@pytest.mark.parametrize("format", WRITERS)
@given(
    offset_fraction=st.floats(0, 0.999),
    new_byte=st.none() | st.integers(0, 255),  # None truncates the file
    file_index=st.integers(0, 1),
)
def test_load_corrupt_file_raises_only_camera_error(
    tmp_path_factory, format, offset_fraction, new_byte, file_index
):
    path = save_in_format(tmp_path_factory.mktemp("corrupt"), CAMERAS, format)
    file_paths = list_files(path)
    file_path = file_paths[file_index % len(file_paths)]
    data = file_path.read_bytes()
    offset = int(offset_fraction * len(data))
    tail = b"" if new_byte is None else bytes([new_byte]) + data[offset + 1 :]
    file_path.write_bytes(data[:offset] + tail)
    try:
        assert len(load(path)) >= 1
    except CameraError as error:
        assert str(error).startswith((path.name, "images"))


@pytest.mark.parametrize("format", WRITERS)
def test_load_rejects_truncated_file(tmp_path, format):
    path = save_in_format(tmp_path, CAMERAS, format)
    file_path = next(path.glob("images.*")) if path.is_dir() else path
    file_path.write_bytes(file_path.read_bytes()[:-70])
    with pytest.raises(CameraError, match="truncated"):
        load(path)


def test_load_rejects_table_truncated_inside_last_number(tmp_path):
    rows = "".join(f"{frame} 0.000 0.000 0.000 0.000 0.000 0.000 45.125\n" for frame in range(4))
    path = tmp_path / "shot.chan"
    path.write_text(rows[:-3])
    with pytest.raises(CameraError, match="Line 4 ends inside"):
        load(path)


def test_load_reports_why_path_is_not_a_camera_file(tmp_path):
    cases = {
        "workflow.json": (b'{"nodes": []}', "not a camera file"),
        "list.json": (b"[1, 2]", "not a camera file"),
        "camera.fbx": (b"Kaydara", "not a camera file"),
        "curves.txt": (b"0.5 1 2 3 4 5 6\n" * 3, "ambiguous"),
        "empty.chan": (b"", "No line contains a camera"),
        "latin1.txt": ("é 1 2 3".encode("latin-1"), "not UTF-8"),
    }
    for name, (data, expected_message) in cases.items():
        (tmp_path / name).write_bytes(data)
        with pytest.raises(CameraError, match=f"{name}: .*{expected_message}"):
            load(tmp_path / name)
    with pytest.raises(CameraError, match=r"several files.*curves\.txt, empty\.chan"):
        load(tmp_path)
    with pytest.raises(CameraError, match="does not exist"):
        load(tmp_path / "absent.json")


def test_load_rejects_camera_option_for_single_camera_file(tmp_path):
    with pytest.raises(CameraError, match="camera is 'left', but the file contains only one"):
        load(save_in_format(tmp_path, CAMERAS, "chan"), camera="left")


def test_load_reads_every_real_file(real_data):
    directories = [path for path in (real_data / "cameras").iterdir() if path.name.islower()]
    paths = [path for directory in directories for path in directory.rglob("*") if path.is_file()]
    counts = {len(load(path, camera=1 if "recammaster" in path.parts else None)) for path in paths}
    assert counts == {4, 16, 81, 96, 100, 140, 184, 481, 561}


def test_importing_camera_package_skips_optional_dependencies():
    code = "import sys, wanview.camera; print({'pxr', 'pycolmap', 'kornia'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-I", "-c", code], text=True) == "set()\n"
