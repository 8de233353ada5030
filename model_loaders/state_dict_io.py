"""Reading, writing and comparing state dicts in safetensors and PyTorch files."""

import os
import pickle
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ..models import ModelError
from ..utils.filesystem import replace_atomically

StrPath = str | os.PathLike[str]
Shapes = Mapping[str, tuple[int, ...]]
_Value = TypeVar("_Value")

ADAPTER_DIRECTORY = "wanview"  # relative to ComfyUI's models directory
PICKLE_SUFFIXES = (".ckpt", ".pt", ".pth")
SHARD_PATTERN = re.compile(r"-(?P<number>\d{5})-of-(?P<count>\d{5})(?=\.safetensors$)")


def is_model_filename(filename: str) -> bool:
    """Return whether `filename` names a single-file model or the first shard of a model."""
    shard = SHARD_PATTERN.search(filename)
    if shard and int(shard["number"]) > 1:
        return False
    return filename.lower().endswith((".safetensors", ".sft", *PICKLE_SUFFIXES))


def list_shards(path: StrPath) -> list[Path]:
    """List all files of a model, given its only file or any one of its shards."""
    path = Path(path)
    shard = SHARD_PATTERN.search(path.name)
    if shard is None:
        return [path]
    shard_paths = [
        path.with_name(SHARD_PATTERN.sub(f"-{number:05}-of-{shard['count']}", path.name))
        for number in range(1, int(shard["count"]) + 1)
    ]
    for shard_path in shard_paths:
        if not shard_path.exists():
            raise ModelError(
                f"{shard_path.name} is missing. Put all {len(shard_paths)} shards in one directory."
            )
    return shard_paths


def load_state_dict_lazy(path: StrPath) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Return a model's memory-mapped tensors and its metadata. Data is read on first access."""
    return _read_model_files(path, "pt", lambda file, key: file.get_tensor(key))


def read_header(path: StrPath) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Return a model's tensors, of which only the shapes may be used, and its metadata."""

    def make_meta_tensor(file: Any, key: str) -> Tensor:
        return torch.empty(file.get_slice(key).get_shape(), device="meta")

    # The "pt" framework maps the file as writable, which can fail if it is larger than RAM.
    return _read_model_files(path, "numpy", make_meta_tensor)


@contextmanager
def open_safetensors(path: StrPath, framework: str = "pt") -> Iterator[Any]:
    """Open a safetensors file, and convert read errors to `ModelError`."""
    try:
        with safe_open(os.fspath(path), framework) as file:
            yield file
    except SafetensorError as error:
        raise ModelError(
            f"{Path(path).name} is truncated or is not a safetensors file ({error}). Download or "
            "copy it again."
        ) from error
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error}") from error


def save_safetensors(
    path: StrPath, tensors: Mapping[str, Tensor], metadata: dict[str, str]
) -> None:
    """Write a safetensors file atomically, from tensors on any device."""
    cpu_tensors = {key: tensor.detach().cpu().contiguous() for key, tensor in tensors.items()}
    with replace_atomically(Path(path)) as temporary_path:
        try:
            save_file(cpu_tensors, temporary_path, metadata)
        except SafetensorError as error:  # also raised for a full disk
            raise OSError(f"Cannot write {path}: {error}") from error


def get_shapes(tensors: Mapping[str, Tensor]) -> dict[str, tuple[int, ...]]:
    """Return the shape of each tensor, by key."""
    return {key: tuple(tensor.shape) for key, tensor in tensors.items()}


def filter_by_prefix(entries: Mapping[str, _Value], prefix: str) -> dict[str, _Value]:
    """Return the entries whose keys start with `prefix`, with the prefix removed."""
    return {
        key.removeprefix(prefix): value for key, value in entries.items() if key.startswith(prefix)
    }


def find_shape_mismatch(actual: Shapes, expected: Shapes) -> str | None:
    """Describe the first missing key, unexpected key or wrong shape, if there is one."""
    for key in sorted(actual.keys() | expected.keys()):
        if key not in actual:
            return f"{key} is missing"
        if key not in expected:
            return f"{key} is not a layer that WanView supports"
        if actual[key] != expected[key]:
            return f"the shape of {key} is {list(actual[key])}, expected {list(expected[key])}"
    return None


def _read_model_files(
    path: StrPath, framework: str, read_tensor: Callable[[Any, str], Tensor]
) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Merge the tensors and metadata of all shards. A pickled checkpoint has no metadata."""
    if Path(path).suffix.lower() in PICKLE_SUFFIXES:
        return _load_pickled_state_dict(Path(path)), {}
    tensors: dict[str, Tensor] = {}
    metadata: dict[str, str] = {}
    for shard_path in list_shards(path):
        with open_safetensors(shard_path, framework) as file:
            tensors |= {key: read_tensor(file, key) for key in file.keys()}  # noqa: SIM118
            metadata |= file.metadata() or {}
    return tensors, metadata


def _load_pickled_state_dict(path: Path) -> dict[str, Tensor]:
    """Load a PyTorch checkpoint with `weights_only`, which executes no code from the file."""
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except pickle.UnpicklingError as error:
        raise ModelError(
            f"{path.name} holds more than tensors, and loading it could execute code. Use a "
            "safetensors copy."
        ) from error
    except (RuntimeError, OSError) as error:
        raise ModelError(
            f"{path.name} is truncated or is not a PyTorch checkpoint. Download or copy it again."
        ) from error
    state_dict = checkpoint.get("state_dict", checkpoint) if isinstance(checkpoint, dict) else {}
    return {str(key): value for key, value in state_dict.items() if isinstance(value, Tensor)}
