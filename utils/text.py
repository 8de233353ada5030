"""Converting arbitrary text to portable file names that no shell or spreadsheet interprets.

The results name the job directories of a batch. If they change, finished jobs are rendered again.
"""

import re
import unicodedata

_MAX_STEM_BYTES = 80
_MAX_FILENAME_BYTES = 200
_WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def sanitize_stem(text: str, fallback: str) -> str:
    """Return the start of `text` as a file stem without dots, or `fallback` if nothing remains."""
    stem = _replace_unsafe_characters(text, allowed_punctuation="-").strip("-_")
    return stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore") or fallback


def sanitize_filename(text: str) -> str:
    """Return `text` as one path component. Truncation retains the end, which has the suffix."""
    name = _replace_unsafe_characters(text, allowed_punctuation="-.")
    name = name.encode()[-_MAX_FILENAME_BYTES:].decode(errors="ignore")
    name = name.lstrip("-.").rstrip(".")
    return f"_{name}" if not name or _WINDOWS_DEVICE_NAME.match(name) else name


def _replace_unsafe_characters(text: str, allowed_punctuation: str) -> str:
    """Replace all but Unicode letters, marks, numbers and `allowed_punctuation` with "_"."""
    characters = (
        character
        if unicodedata.category(character)[0] in "LMN" or character in allowed_punctuation
        else "_"
        for character in unicodedata.normalize("NFC", text)
    )
    return re.sub("_+", "_", "".join(characters))
