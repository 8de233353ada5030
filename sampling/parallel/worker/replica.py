"""One worker's copy of a model, with full or FSDP-sharded weights."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor

from ....distributed.mesh import shard_weights
from ....models.ops.fp8 import Fp8Linear
from ..model_spec import ModelSpec, ScaledWeight


class ModelReplica(nn.Module):
    """A model that is loaded weight by weight, and sharded over `mesh` unless that is None.

    Weights must arrive in the order of `ModelSpec.group_weight_names`. Each FSDP unit is sharded
    as soon as it is complete, so at most one unit is unsharded during loading.
    """

    def __init__(self, spec: ModelSpec, mesh: DeviceMesh | None) -> None:
        super().__init__()
        self.model = spec.build_meta_model()
        self.mesh = mesh
        self.wan = self.model.wan
        self._last_weight_names = [unit[-1] for unit in spec.group_weight_names()]

    def forward(self, function: Callable[..., Tensor], *args: Any) -> Tensor:
        """Call `function` inside a module call, so that FSDP's forward hooks run."""
        return function(*args)

    def set_weight(self, name: str, weight: ScaledWeight) -> None:
        """Assign one weight, and shard its FSDP unit if the weight completes it."""
        root_name, _, key = name.partition(".")
        layer_name, _, parameter_name = key.rpartition(".")
        root = getattr(self.model, root_name)
        layer = root.get_submodule(layer_name)
        parameter = nn.Parameter(weight.values, requires_grad=False)
        if weight.scale is None:
            setattr(layer, parameter_name, parameter)
        else:
            fp8_layer = Fp8Linear(parameter, weight.scale, layer.bias, weight.input_scale)
            root.set_submodule(layer_name, fp8_layer)
        if name in self._last_weight_names:
            unit = self._assemble_unit(self._last_weight_names.index(name))
            if self.mesh is not None:
                shard_weights(unit, self.mesh)

    def count_weight_bytes(self) -> int:
        """Count the bytes of weight storage on this rank."""
        local_weights = (
            weight.to_local() if isinstance(weight, DTensor) else weight
            for weight in self.parameters()
        )
        return sum(
            weight.untyped_storage().nbytes() for weight in local_weights if not weight.is_meta
        )

    def _assemble_unit(self, unit_index: int) -> nn.Module:
        """Register the family's layers as children of their FSDP unit, and return the unit.

        They cannot be separate units: whether they run depends on a rank's caches, but all ranks
        must all-gather the same weights.
        """
        family_layers = dict(self.model.layers.named_children())
        family_blocks = family_layers.pop("blocks", None)
        if unit_index == len(self.wan.blocks):
            self.family_layers = nn.ModuleDict(family_layers)
            return self
        block = self.wan.blocks[unit_index]
        if family_blocks is not None:
            block.family_layers = family_blocks[unit_index]
        return block
