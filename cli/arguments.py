"""Argument types and helpers that several subcommands share. This module does not import torch."""

import argparse
import math
import os
import re
from collections.abc import Sequence
from typing import Any

from ..utils.types import Size

_SIZE_FLAGS = ("--size", "--siz", "--si")  # argparse accepts abbreviations
_SIZE_PATTERN = re.compile(r"(\d+)(?:[xX\N{MULTIPLICATION SIGN}](\d*))?")


def add_size_argument(parser: argparse.ArgumentParser, help_text: str) -> None:
    """Add `--size`, which accepts "WxH", "W H", and "W" for a square."""
    parser.add_argument("--size", type=parse_size, metavar="W[xH]", help=help_text)


def join_size_arguments(arguments: Sequence[str], *, prefer_paths: bool = False) -> list[str]:
    """Rewrite `--size W H` as `--size WxH`.

    argparse's `nargs="+"` would also consume a positional argument that follows the size. With
    `prefer_paths`, an H that names an existing path remains a positional argument.
    """
    joined: list[str] = []
    for argument in arguments:
        follows_width = len(joined) >= 2 and joined[-2] in _SIZE_FLAGS and joined[-1].isdecimal()
        is_path = prefer_paths and os.path.lexists(argument)
        if follows_width and argument.isdecimal() and not is_path:
            joined[-1] += f"x{argument}"
        else:
            joined.append(argument)
    return joined


def parse_size(text: str) -> Size:
    """Parse "WxH", or "W" for a square, as (width, height)."""
    match = _SIZE_PATTERN.fullmatch(text.strip())
    if not match:
        raise argparse.ArgumentTypeError(f"expected a size such as 1920x1080 or 448, got {text!r}")
    return parse_positive_int(match[1]), parse_positive_int(match[2] or match[1])


def parse_positive_int(text: str) -> int:
    """Parse an integer of at least 1."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected an integer of at least 1, got {text!r}")
    return int(text)


def parse_positive_float(text: str) -> float:
    """Parse a finite number greater than 0."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"expected a positive number, got {text!r}")
    return value


def get_specified_options(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return the options among `names` that are not None, for use as keyword arguments."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}
