"""The trainable model (a base, a family's layers and an optional LoRA) and its export."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.distributed.fsdp import FSDPModule

from ..distributed.mesh import shard_weights
from ..model_loaders import Adapter, compute_fingerprint, save_adapter, save_wan_checkpoint
from ..model_loaders.adapter import BaseModelInfo, LoraPairs, get_layer_shapes
from ..model_loaders.checkpoint import make_merged_reader, make_weight_reader
from ..model_loaders.detection import inspect_checkpoint
from ..model_loaders.overlay import resolve_adapter
from ..model_loaders.state_dict_io import filter_by_prefix
from ..models import (
    CameraControlModel,
    InferenceCache,
    ModelFamily,
    Prompt,
    ShotInputs,
    WanConfig,
    WanTransformer,
)
from ..models.families.base import zero_module
from ..models.families.validation import validate_base
from .errors import TrainingError
from .executor import TrainingExecutor, quantize_frozen_layers
from .process_group import DistributedContext
from .recipe import MachineConfig, ModelConfig

ADAPTER_FILE = "adapter.safetensors"
BASE_FILE = "base.safetensors"

# Settings that may differ from those of `model.adapter`, because no weight depends on them.
_RETRAINABLE_SETTINGS = ("sampling", "size", "frames", "frozen_context")
_LORA_TARGET_PATTERN = r"(self_attn|cross_attn)\.[qkvo]|ffn\.[02]"
_LORA_A_SUFFIX = ".lora_A.default.weight"
_LORA_B_SUFFIX = ".lora_B.default.weight"


@dataclass(frozen=True)
class BaseCheckpoint:
    """The weights that training starts from, read one tensor at a time."""

    config: WanConfig
    read_weight: Callable[[str], Tensor]
    family: ModelFamily | None = None  # whose layers the checkpoint already contains
    adapter: Adapter | None = None  # `model.adapter`, which `read_weight` does not apply


def read_base_config(config: ModelConfig, family: ModelFamily) -> WanConfig:
    """Read the base's dimensions from its header, and raise if `family` cannot train on it."""
    wan_config, base_family = (
        (config.scratch, None) if config.scratch else inspect_checkpoint(config.base or "")
    )
    validate_base(family, wan_config)
    compatible_types = (type(family), family.checkpoint.extends)
    if base_family is not None and type(base_family) not in compatible_types:
        raise TrainingError(
            f"{config.base} is a {base_family.title} model. To train {family.title}, set "
            f"model.base to {family.checkpoint.base_title}."
        )
    return wan_config


def open_base_checkpoint(config: ModelConfig) -> BaseCheckpoint:
    """Open `model.base`, or randomly initialize `model.scratch` with a zero output layer."""
    if config.scratch:
        wan = WanTransformer(config.scratch)
        zero_module(wan.head.head)
        return BaseCheckpoint(wan.config, wan.state_dict().__getitem__)
    wan_config, family = inspect_checkpoint(config.base or "")
    read_weight = make_weight_reader(config.base or "")
    if config.adapter is None:
        return BaseCheckpoint(wan_config, read_weight, family)
    fingerprint = compute_fingerprint(read_weight, wan_config.blocks)
    adapter = resolve_adapter(config.adapter, BaseModelInfo(wan_config, family, fingerprint))
    return BaseCheckpoint(wan_config, read_weight, family, adapter)


def inherit_adapter_settings(config: ModelConfig) -> ModelConfig:
    """Return `config` with the settings of `model.adapter` as defaults, and reject conflicts."""
    if config.adapter is None or (adapter := open_base_checkpoint(config).adapter) is None:
        return config
    if adapter.family.name != config.family:
        raise TrainingError(
            f"model.adapter ({config.adapter}) is {adapter.family.title}, but model.family is "
            f'"{config.family}". Set it to "{adapter.family.name}".'
        )
    settings = asdict(adapter.family)
    for name, value in config.settings.items():
        if name not in _RETRAINABLE_SETTINGS and value != settings[name]:
            raise TrainingError(
                f"model.settings.{name} is {value}, but {config.adapter} was trained with "
                f"{settings[name]}. Remove the setting."
            )
    sampling = settings["sampling"] | config.settings.get("sampling", {})
    settings |= config.settings | {"sampling": sampling}
    return config.model_copy(update={"settings": settings})


class TrainingModel(nn.Module):
    """The FSDP2 root module.

    It is built block by block, so that at most one block is both unsharded and unquantized. The
    attribute names `wan` and `layers` prefix checkpoint keys and `optimiser.rates` patterns.
    """

    def __init__(
        self,
        base: BaseCheckpoint,
        config: ModelConfig,
        machine: MachineConfig,
        context: DistributedContext,
    ) -> None:
        super().__init__()
        self.config = config
        self.context = context
        self.family = config.build_family()
        self.base_fingerprint = compute_fingerprint(base.read_weight, base.config.blocks)
        self._base_family_name = base.family.name if base.family else ""
        self._initial_adapter = base.adapter
        if base.adapter:
            base = replace(base, read_weight=make_merged_reader(base.read_weight, base.adapter))
        with torch.device("meta"):
            self.wan = WanTransformer(base.config)
        self.executor = TrainingExecutor(self.wan.blocks, machine, context)
        self._load_transformer(base, machine)
        self.layers = self._build_family_layers(base)
        self.camera_model = CameraControlModel(self.family, base.config, self.wan, self.layers)
        self._shard_module(self)

    def forward(
        self, noisy: Tensor, timestep: Tensor, prompt: Prompt, inputs: ShotInputs
    ) -> Tensor:
        """Predict the velocity in the training precision; return it as float32 [B, 16, F, h, w]."""
        velocity = self.camera_model.predict_velocity(
            noisy.to(self.context.dtype), timestep, prompt, inputs, InferenceCache(), self.executor
        )
        return velocity.float()

    def reshard_parameters(self) -> None:
        """Reshard the root's parameters, which a pass without gradients leaves all-gathered."""
        if isinstance(self, FSDPModule):
            self.reshard()

    def get_trainable_parameters(self) -> dict[str, nn.Parameter]:
        """Return the trainable parameters by name, sharded if there are several ranks."""
        self.reshard_parameters()
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def export_weights(self, weights: Mapping[str, Tensor], directory: Path) -> None:
        """Write the adapter, and for a run from scratch also the base, to `directory`.

        `weights` are unsharded values for the names of `get_trainable_parameters`.
        """
        wan_config = self.wan.config
        wan_weights = filter_by_prefix(weights, "wan.")
        layer_weights = filter_by_prefix(weights, "layers.")
        if self.config.scratch:
            save_wan_checkpoint(wan_config, wan_weights, directory / BASE_FILE)
            fingerprint = compute_fingerprint(wan_weights.__getitem__, wan_config.blocks)
            adapter = Adapter(self.family, wan_config, fingerprint, layer_weights)
        else:
            lora = _pop_lora_weights(wan_weights, self.config)
            if self._initial_adapter and self.config.mode != "full":  # "full" exports it merged
                lora = _add_lora_pairs(self._initial_adapter.lora, lora)
                wan_weights = self._initial_adapter.replaced
            adapter = Adapter(
                self.family,
                wan_config,
                self.base_fingerprint,
                layer_weights,
                lora=lora,
                replaced=wan_weights,
                base_name=self.config.base.name if self.config.base else "",
                base_family=self._base_family_name,
            )
        save_adapter(adapter, directory / ADAPTER_FILE)

    def _load_transformer(self, base: BaseCheckpoint, machine: MachineConfig) -> None:
        for index, block in enumerate(self.wan.blocks):
            self._load_module(block, base, prefix=f"blocks.{index}.")
            if self.config.mode == "lora":
                _inject_lora(block, self.config)
            if machine.fp8:
                quantize_frozen_layers(block)
            self.executor.offload_block(index)
            self._shard_module(block)
        for name, module in self.wan.named_children():
            if module is not self.wan.blocks:
                self._load_module(module, base, prefix=f"{name}.")

    def _load_module(self, module: nn.Module, base: BaseCheckpoint, prefix: str) -> None:
        device = self.context.device
        state_dict = {
            key: base.read_weight(prefix + key).to(device, self.context.dtype, copy=True)
            for key in module.state_dict()
        }
        module.load_state_dict(state_dict, assign=True)
        module.requires_grad_(self.config.mode == "full")

    def _build_family_layers(self, base: BaseCheckpoint) -> nn.Module:
        """Initialize the family's layers, and load those that `base` or its adapter contains."""
        layers = self.family.build_layers(base.config)
        pretrained_shapes = get_layer_shapes(base.family, base.config) if base.family else {}
        keys = {*pretrained_shapes, *(base.adapter.layers if base.adapter else ())}
        state_dict = {key: base.read_weight(key) for key in keys}
        layers.load_state_dict(state_dict, strict=False)
        return layers.to(self.context.device, self.context.dtype).requires_grad_(True)

    def _shard_module(self, module: nn.Module) -> None:
        if self.context.mesh:
            shard_weights(module, self.context.mesh)


def _inject_lora(block: nn.Module, config: ModelConfig) -> None:
    from peft import LoraConfig, inject_adapter_in_model

    lora_config = LoraConfig(
        r=config.lora_rank,
        lora_alpha=config.effective_lora_alpha,
        target_modules=_LORA_TARGET_PATTERN,
    )
    inject_adapter_in_model(lora_config, block)


def _add_lora_pairs(first: LoraPairs, second: LoraPairs) -> LoraPairs:
    """Return the LoRA whose update is the sum of both. The ranks of a shared module add."""
    pairs = first | second
    for module in first.keys() & second.keys():
        (first_a, first_b), (second_a, second_b) = first[module], second[module]
        pairs[module] = (torch.cat([first_a, second_a]), torch.cat([first_b, second_b], dim=1))
    return pairs


def _pop_lora_weights(
    weights: dict[str, Tensor], config: ModelConfig
) -> dict[str, tuple[Tensor, Tensor]]:
    """Remove the LoRA factors from `weights`; return (A, B) by module, with B scaled by alpha/r."""
    scale = config.effective_lora_alpha / config.lora_rank
    modules = [key.removesuffix(_LORA_A_SUFFIX) for key in weights if key.endswith(_LORA_A_SUFFIX)]
    return {
        module: (weights.pop(module + _LORA_A_SUFFIX), weights.pop(module + _LORA_B_SUFFIX) * scale)
        for module in modules
    }
