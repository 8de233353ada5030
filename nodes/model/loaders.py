"""The Load Model and Apply Adapter nodes."""

from typing import Any

import folder_paths
import torch
from comfy_api.latest import io

from ...model_loaders.detection import list_unmarked_families
from ...model_loaders.state_dict_io import ADAPTER_DIRECTORY, is_model_filename, list_shards
from ...models import get_family_registry
from ..integration.model_patching import apply_adapter, load_model_patcher
from ..integration.protocols import ComfyPatcher
from ..schema import make_schema

_DETECT_FAMILY = "auto"
_MODEL_DIRECTORY = "diffusion_models"
# Other packs keep control branches here. Only files that are named after a family are listed.
_SHARED_ADAPTER_DIRECTORIES = ("model_patches", "controlnet")
_MODEL_OPTIONS_BY_WEIGHT_DTYPE: dict[str, dict[str, Any]] = {
    "default": {},
    "fp8_e4m3fn": {"dtype": torch.float8_e4m3fn},
    "fp8_e4m3fn_fast": {"dtype": torch.float8_e4m3fn, "fp8_optimizations": True},
    "fp8_e5m2": {"dtype": torch.float8_e5m2},
}


class LoadModel(io.ComfyNode):
    """Loads a released Wan camera model, or a plain Wan 2.1 model for Apply Adapter."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Combo.Input(
                "model_name",
                _list_model_files(_MODEL_DIRECTORY),
                tooltip="A file in models/diffusion_models. The model's family is detected "
                "automatically. For a model in numbered parts, choose the first part.",
            ),
            io.Combo.Input(
                "weight_dtype",
                list(_MODEL_OPTIONS_BY_WEIGHT_DTYPE),
                tooltip="fp8 halves the memory that the weights use, at some cost in precision.",
            ),
            io.Combo.Input(
                "family",
                [_DETECT_FAMILY, *list_unmarked_families()],
                optional=True,
                tooltip="Only for a model without camera layers, which cannot be detected.",
            ),
        ]
        return make_schema(
            cls,
            node_id="WanViewLoadModel",
            display_name="WanView Load Model",
            inputs=inputs,
            outputs=[io.Model.Output()],
        )

    @classmethod
    def fingerprint_inputs(cls, model_name: str | None = None, **_: Any) -> list[tuple[int, int]]:
        return _stat_model_files(_MODEL_DIRECTORY, model_name)

    @classmethod
    def execute(
        cls, model_name: str, weight_dtype: str, family: str = _DETECT_FAMILY
    ) -> io.NodeOutput:
        path = folder_paths.get_full_path_or_raise(_MODEL_DIRECTORY, model_name)
        options = _MODEL_OPTIONS_BY_WEIGHT_DTYPE[weight_dtype]
        family_name = None if family == _DETECT_FAMILY else family
        return io.NodeOutput(load_model_patcher(path, options, family_name))


class ApplyAdapter(io.ComfyNode):
    """Applies a camera adapter to the Wan model that it was trained on. LoRAs can go before or
    after this node."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Model.Input("model", tooltip="The adapter's base model, in any precision."),
            io.Combo.Input(
                "adapter_name",
                list(_locate_adapter_files()),
                tooltip=f"A file in models/{ADAPTER_DIRECTORY}: a released adapter, or one that "
                "you trained. A released one may also be in model_patches or controlnet.",
            ),
        ]
        return make_schema(
            cls,
            node_id="WanViewApplyAdapter",
            display_name="WanView Apply Adapter",
            inputs=inputs,
            outputs=[io.Model.Output()],
        )

    @classmethod
    def fingerprint_inputs(cls, adapter_name: str | None = None, **_: Any) -> list[tuple[int, int]]:
        return _stat_model_files(_find_adapter_directory(adapter_name), adapter_name)

    @classmethod
    def execute(cls, model: ComfyPatcher, adapter_name: str) -> io.NodeOutput:
        path = folder_paths.get_full_path_or_raise(
            _find_adapter_directory(adapter_name), adapter_name
        )
        return io.NodeOutput(apply_adapter(model, path))


def _list_model_files(directory_name: str) -> list[str]:
    return list(filter(is_model_filename, folder_paths.get_filename_list(directory_name)))


def _locate_adapter_files() -> dict[str, str]:
    """Return the name of each adapter file's directory, by filename."""
    directories = dict.fromkeys(_list_model_files(ADAPTER_DIRECTORY), ADAPTER_DIRECTORY)
    for directory_name in _SHARED_ADAPTER_DIRECTORIES:
        for filename in _list_model_files(directory_name):
            if any(name in filename.lower() for name in get_family_registry()):
                directories.setdefault(filename, directory_name)
    return directories


def _find_adapter_directory(filename: str | None) -> str:
    return _locate_adapter_files().get(filename or "", ADAPTER_DIRECTORY)


def _stat_model_files(directory_name: str, filename: str | None) -> list[tuple[int, int]]:
    """Return the size and mtime of each shard, so that an overwritten model is reloaded.

    Models are too large to hash. `filename` is None if another node supplies it.
    """
    path = filename and folder_paths.get_full_path(directory_name, filename)
    stats = [shard.stat() for shard in list_shards(path)] if path else []
    return [(stat.st_size, stat.st_mtime_ns) for stat in stats]
