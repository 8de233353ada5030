"""A serializable description of a model without its weights, which the host sends to workers."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import torch
from pydantic import TypeAdapter
from torch import Tensor

from ...models import (
    CameraControlModel,
    ModelFamily,
    WanConfig,
    WanTransformer,
    get_family_registry,
)

DTYPES_BY_NAME = {
    str(dtype): dtype for dtype in vars(torch).values() if isinstance(dtype, torch.dtype)
}


class ScaledWeight(NamedTuple):
    """A weight, with its dequantization scale if it is scaled fp8."""

    values: Tensor
    scale: Tensor | None = None  # a scalar that multiplies `values`
    input_scale: float | None = None  # if set, the layer's matmul runs in fp8


@dataclass(frozen=True)
class ModelSpec:
    """Everything that a worker needs to build a model before it receives the weights."""

    family: ModelFamily
    config: WanConfig
    dtype: torch.dtype  # the compute dtype

    def build_meta_model(self) -> CameraControlModel:
        """Build the model on the meta device, without allocating its weights."""
        with torch.device("meta"):
            wan = WanTransformer(self.config)
            layers = self.family.build_layers(self.config)
            return CameraControlModel(self.family, self.config, wan, layers)

    def group_weight_names(self) -> list[list[str]]:
        """Group the weight names by FSDP unit: one unit per block, then one for all other weights.

        Each name has the prefix "wan." or "layers.".
        """
        model = self.build_meta_model()
        units: list[list[str]] = [[] for _ in range(self.config.blocks + 1)]
        for prefix, module in (("wan", model.wan), ("layers", model.layers)):
            for key in module.state_dict():
                path = key.split(".")
                unit_index = int(path[1]) if path[0] == "blocks" else -1
                units[unit_index].append(f"{prefix}.{key}")
        return units

    def get_storage_dtype(self, name: str, weight: Tensor) -> torch.dtype:
        """Return the dtype in which workers store the weight `name`.

        fp8 matrices stay in fp8, and the patch embedding is float32, as it is in ComfyUI.
        """
        if name.startswith("wan.patch_embedding."):
            return torch.float32
        is_fp8_matrix = weight.ndim == 2 and weight.itemsize == 1
        return weight.dtype if is_fp8_matrix else self.dtype

    def to_dict(self) -> dict[str, Any]:
        """Convert the spec to JSON-serializable values."""
        return {
            "family": {"name": self.family.name, "settings": asdict(self.family)},
            "config": asdict(self.config),
            "dtype": str(self.dtype),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "ModelSpec":
        """Rebuild a spec from the result of `to_dict`."""
        family_type = get_family_registry()[data["family"]["name"]]
        return cls(
            family=TypeAdapter(family_type).validate_python(data["family"]["settings"]),
            config=WanConfig(**data["config"]),
            dtype=DTYPES_BY_NAME[data["dtype"]],
        )
