"""Lazy access to NumPy files without pickle. Each header is validated before any data is read."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy_format
from torch import Tensor

from ...cameras import CameraError
from ...geometry.poses import to_float64

MAX_ARRAY_ELEMENTS = 2**27  # 1 GiB as float64

# What NumPy and zipfile raise for a corrupt file.
_CORRUPTION_ERRORS = (
    EOFError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class LazyArray:
    """The array in an .npy file, or in `member` of an .npz file, which is read on demand."""

    path: Path
    member: str | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape in the array's header."""
        with self._open_stream() as stream:
            shape, _ = _read_header(stream)
            return shape

    def read_values(self) -> Tensor:
        """Read the full array as float64."""
        element_count = math.prod(self.shape)
        if element_count > MAX_ARRAY_ELEMENTS:
            raise CameraError(
                f"An array has {element_count:,} elements, and the limit is "
                f"{MAX_ARRAY_ELEMENTS:,}. Save a smaller array."
            )
        with self._open_stream() as stream:
            return to_float64(npy_format.read_array(stream, allow_pickle=False))

    def read_prefix(self, max_count: int) -> Tensor:
        """Read up to `max_count` elements in storage order, as a flat float64 tensor."""
        with self._open_stream() as stream:
            _, dtype = _read_header(stream)
            return to_float64(np.frombuffer(stream.read(max_count * dtype.itemsize), dtype))

    @contextmanager
    def _open_stream(self) -> Iterator[IO[bytes]]:
        with _convert_corruption_errors():
            if self.member is None:
                with self.path.open("rb") as stream:
                    yield stream
            else:
                with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as stream:
                    yield stream


def list_npz_arrays(path: Path) -> dict[str, LazyArray]:
    """Return the arrays of an .npz file by key, without reading them."""
    with _convert_corruption_errors(), zipfile.ZipFile(path) as archive:
        return {name.removesuffix(".npy"): LazyArray(path, name) for name in archive.namelist()}


def _read_header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    """Return the shape and dtype of a numeric array, and leave `stream` at its data."""
    if npy_format.read_magic(stream) == (1, 0):
        shape, _, dtype = npy_format.read_array_header_1_0(stream)
    else:
        shape, _, dtype = npy_format.read_array_header_2_0(stream)
    if dtype.kind not in "fiub":
        raise CameraError(
            f"An array has the dtype {dtype.name}, but WanView never loads pickled objects or "
            "text. Save real numbers, with numpy.savez(path, c2w=..., intrinsics=...)."
        )
    return shape, dtype


@contextmanager
def _convert_corruption_errors() -> Iterator[None]:
    try:
        yield
    except CameraError:  # a subclass of ValueError
        raise
    except _CORRUPTION_ERRORS as error:
        raise CameraError(
            f"The file is truncated, corrupt or not a numeric array ({error}). Export it again."
        ) from error
