"""Parsing and formatting that the JSON formats share."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic_core import from_json, to_json

from ..cameras import CameraError

MatrixRow = tuple[float, float, float, float]

_COMMENT_LINE = re.compile(r"^[ \t]*(?://|#).*", re.MULTILINE)
# A key that each JSON format has for every camera.
_POSE_KEY = re.compile(r'"(?:c2w|transform|transform_matrix|camera_to_world|img_name|frame\d+)"')
_ALWAYS_PARSED_CHARACTERS = 2**20


def may_contain_cameras(text: str) -> bool:
    """Return False for a large document without poses, which would be slow and large to parse."""
    return len(text) <= _ALWAYS_PARSED_CHARACTERS or bool(_POSE_KEY.search(text))


def parse_json(text: str) -> Any:
    """Parse `text` as JSON.

    Full-line comments, which instant-ngp allows, are ignored.
    """
    if "#" in text or "//" in text:
        text = _COMMENT_LINE.sub("", text)
    try:
        return from_json(text)
    except ValueError as error:
        raise CameraError(
            f"The JSON is invalid or truncated ({error}). Export it again."
        ) from error


def is_list_of_objects(document: Any, key: str) -> bool:
    """Return whether `document` is a list whose first item is an object with `key`."""
    first_item = document[0] if isinstance(document, list) and document else None
    return isinstance(first_item, dict) and key in first_item


def encode_frames_json(header: Mapping[str, Any], columns: Mapping[str, Iterable[Any]]) -> bytes:
    """Encode the entries of `header`, followed by a "frames" list with one frame per line.

    `columns` maps each key of a frame to its values in all frames.
    """
    header_lines = (
        b"  %b: %b,\n" % (to_json(key), to_json(value)) for key, value in header.items()
    )
    rows = zip(*columns.values(), strict=True)
    frame_lines = (b"    " + to_json(dict(zip(columns, row, strict=True))) for row in rows)
    return b'{\n%b  "frames": [\n%b\n  ]\n}\n' % (b"".join(header_lines), b",\n".join(frame_lines))
