"""Loading a single-file checkpoint into a diffusers or transformers module."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from ...model_loaders.state_dict_io import find_shape_mismatch, get_shapes
from ...models import ModelError

ModuleT = TypeVar("ModuleT", bound=nn.Module)


def load_frozen_weights(
    module: ModuleT,
    weights: Mapping[str, Tensor],
    path: Path,
    device: torch.device,
    dtype: torch.dtype,
) -> ModuleT:
    """Assign `weights` to a `module` on the meta device, and return it frozen, in eval mode.

    Weights that `module` does not have are ignored. `path` names their file in errors.
    """
    expected_shapes = get_shapes(module.state_dict())
    state_dict = {key: weights[key] for key in expected_shapes if key in weights}
    if mismatch := find_shape_mismatch(get_shapes(state_dict), expected_shapes):
        raise ModelError(f"{path} cannot be used: {mismatch}. Use the file from Comfy-Org.")
    state_dict = {key: tensor.to(device, dtype) for key, tensor in state_dict.items()}
    module.load_state_dict(state_dict, assign=True)
    return module.requires_grad_(False).eval()
