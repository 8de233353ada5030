"""Workloads for the sampling benchmarks: random weights at Wan's real widths, shots and steps."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from wanview.camera import orbit
from wanview.models import (
    BlockExecutor,
    CameraControlModel,
    ModelFamily,
    Prompt,
    Shot,
    ShotInputs,
    View,
    WanConfig,
    WanTransformer,
    prepare_shot,
)
from wanview.models.latents.inputs import LatentSequence
from wanview.models.latents.spec import WAN_LATENTS
from wanview.models.ops.fp8 import Fp8Linear
from wanview.models.transformer.config import CLIP_DIM, CLIP_TOKENS, TEXT_TOKENS
from wanview.models.windowing.strategies import SlicedWindows

from .reporting import Report, print_comparison
from .timing import BenchmarkConfig, ExtrapolatingClock, StepFn, compare_timings

WAN_1_3B = WanConfig()
WAN_14B = WanConfig(dim=5120, ffn_dim=13824, heads=40, blocks=40)
CPU_BLOCK_COUNT = 4
CPU_IMAGE_SIZE = (256, 256)
QUICK_CPU_IMAGE_SIZE = (192, 192)

UNCACHED_LABEL = "WanView's own forward pass with caches and kernel fusion off"
OPTIMIZED_LABEL = "WanView's forward pass with its default, exact optimizations"


class RandomLatentCodec:
    """Encodes frames as random latents of the right shape."""

    def encode(self, frames: Tensor) -> Tensor:
        frame_count, height, width, _ = frames.shape
        return make_random_latents(WAN_LATENTS.channels, frame_count, (width, height))

    def decode(self, latents: Tensor) -> Tensor:
        raise NotImplementedError("RandomLatentCodec supports only encode().")


class _AllTokensExecutor(BlockExecutor):
    requires_all_tokens = True


def describe_transformer(name: str, block_count: int, full_block_count: int) -> str:
    """Return a label for a random-weight transformer that says whether times are extrapolated."""
    if block_count == full_block_count:
        return f"{name} with random weights, all {block_count} blocks"
    return f"{name} with random weights, {full_block_count} blocks extrapolated from {block_count}"


def describe_workload(model: CameraControlModel, shot: Shot, steps: str) -> str:
    """Return a label with the model's depth, the shot's size and `steps`."""
    full_config = _get_full_config(model)
    name = "Wan 14B" if full_config is WAN_14B else "Wan 1.3B"
    transformer = describe_transformer(name, model.config.blocks, full_config.blocks)
    width, height = shot.target.size
    return f"{model.family.title} on {transformer}; {width}x{height}x{len(shot.target)}; {steps}"


def select_image_size(family: ModelFamily, config: BenchmarkConfig) -> tuple[int, int]:
    """Return the family's trained (width, height) on a GPU, and a smaller size on a CPU."""
    if config.is_gpu:
        return family.size
    return QUICK_CPU_IMAGE_SIZE if config.quick else CPU_IMAGE_SIZE


def make_wan_config(
    family: ModelFamily, base: WanConfig, block_count: int | None = None
) -> WanConfig:
    """Return `base` with the input channels and CLIP conditioning of `family`'s base model."""
    checkpoint = family.checkpoint
    uses_clip = checkpoint.in_channels > WAN_LATENTS.channels and not checkpoint.expert_boundary
    return replace(
        base,
        in_channels=checkpoint.in_channels,
        uses_clip=uses_clip,
        blocks=block_count or base.blocks,
    )


def randomize_weights(module: nn.Module, device: torch.device, dtype: torch.dtype) -> nn.Module:
    """Materialize a meta module with nonzero weights, because GPUs multiply zeros faster."""
    module.to(dtype).to_empty(device=device).requires_grad_(False)
    for name, weight in module.named_parameters():
        if weight.ndim > 1 and not name.endswith("gamma"):
            weight.normal_(std=0.5 * weight[0].numel() ** -0.5)
        else:
            weight.normal_(mean=0.0 if name.endswith("bias") else 1.0, std=0.1)
    return module


def make_random_model(
    family: ModelFamily, wan_config: WanConfig, device: torch.device, dtype: torch.dtype
) -> CameraControlModel:
    torch.manual_seed(0)
    with torch.device("meta"):
        transformer = WanTransformer(wan_config)
        camera_layers = family.build_layers(wan_config)
    randomize_weights(transformer, device, dtype)
    randomize_weights(camera_layers, device, dtype)
    return CameraControlModel(family, wan_config, transformer, camera_layers)


def make_1_3b_model(family: ModelFamily, config: BenchmarkConfig) -> CameraControlModel:
    """Return `family` on Wan 1.3B, with all blocks on a GPU and `CPU_BLOCK_COUNT` on a CPU."""
    wan_config = make_wan_config(family, WAN_1_3B, None if config.is_gpu else CPU_BLOCK_COUNT)
    return make_random_model(family, wan_config, config.device, config.dtype)


def quantize_blocks_to_fp8(model: CameraControlModel) -> None:
    """Store the blocks' linear weights in fp8 with per-tensor scales, as ComfyUI's files do."""
    for name, layer in list(model.wan.blocks.named_modules()):
        if isinstance(layer, nn.Linear):
            scale = layer.weight.abs().max() / torch.finfo(torch.float8_e4m3fn).max
            weight = nn.Buffer((layer.weight / scale).to(torch.float8_e4m3fn))
            model.wan.blocks.set_submodule(name, Fp8Linear(weight, scale, layer.bias))
            del layer.weight


def make_random_latents(channels: int, frame_count: int, size: tuple[int, int]) -> Tensor:
    """Return latents [channels, F, h, w] for a clip of `frame_count` frames at (width, height)."""
    width, height = size
    stride = WAN_LATENTS.spatial_stride
    latent_frame_count = WAN_LATENTS.count_latent_frames(frame_count, clip=True)
    return torch.randn(channels, latent_frame_count, height // stride, width // stride)


def make_orbit_inputs(frame_count: int, image_side: int) -> ShotInputs:
    """Return OrbitNVS inputs for RGB and normals, with random conditioning latents."""
    size = (image_side, image_side)
    channels = WAN_LATENTS.temporal_stride + WAN_LATENTS.channels  # The frame mask, then latents.
    target = LatentSequence.from_cameras(
        orbit(frame_count, size=size),
        clip=True,
        condition_latents=make_random_latents(channels, frame_count, size),
    )
    return ShotInputs(target, modality_count=2)


def make_shot(
    family: ModelFamily, frame_count: int, size: tuple[int, int], view_count: int = 1
) -> Shot:
    """Return a slow arc from `view_count` clips or images, whichever `family` conditions on."""
    width, height = size
    target = orbit(frame_count, 3.0, 0.0, size, sweep=0.7 * frame_count)
    if not isinstance(family.window_strategy, SlicedWindows) and family.name != "omni_view":
        images = torch.rand(view_count, height, width, 3)
        return Shot(target, (View(images, target[:view_count]),))
    frames = torch.zeros(()).expand(frame_count, height, width, 3)
    source_sweep = 0 if family.name == "recam_master" else -9  # It rejects moving source cameras.
    sources = [
        orbit(frame_count, 3.0, 0.0, size, azimuth=30 * index, sweep=source_sweep)
        for index in range(view_count)
    ]
    return Shot(target, tuple(View(frames, cameras, clip=frame_count > 1) for cameras in sources))


def encode_shot(family: ModelFamily, shot: Shot, device: torch.device) -> ShotInputs:
    return family.encode_inputs(prepare_shot(family, shot), RandomLatentCodec()).to(device)


def make_optimized_step(
    model: CameraControlModel, inputs: ShotInputs, prompt_count: int = 2
) -> StepFn:
    """Return a step with every exact optimization, which is the Render node's default."""
    prompts = _make_prompts(model, prompt_count)
    dtype = prompts[0].text.dtype
    cache = model.plan_caches(inputs, dtype, prompt_count=prompt_count).create_cache()

    @torch.no_grad()
    def run_step(index: int) -> Tensor:
        latents, timestep = _make_step_inputs(model, inputs, index)
        return torch.cat(
            [model.predict_velocity(latents, timestep, prompt, inputs, cache) for prompt in prompts]
        )

    return run_step


def make_uncached_step(
    model: CameraControlModel, inputs: ShotInputs, prompt_count: int = 2
) -> StepFn:
    """Return a step of WanView's own forward pass with no caches, fusion or skipped tokens.

    This is an ablation, not an independent implementation. It still uses torch's fastest attention
    kernel. The tests compare it with an independent reference, which is too slow to be a baseline.
    """
    prompts = _make_prompts(model, prompt_count)
    executor = _AllTokensExecutor()

    @torch.enable_grad()  # Disables the fused kernels. No tensor requires a gradient.
    def run_step(index: int) -> Tensor:
        latents, timestep = _make_step_inputs(model, inputs, index)
        velocities = [
            model.predict_velocity(latents, timestep, prompt, inputs, executor=executor)
            for prompt in prompts
        ]
        return torch.cat(velocities)

    return run_step


def compare_with_uncached(model: CameraControlModel, shot: Shot, config: BenchmarkConfig) -> Report:
    """Time `make_optimized_step` against `make_uncached_step` on `shot`."""
    print_comparison(
        baseline=UNCACHED_LABEL,
        candidate=OPTIMIZED_LABEL,
        workload=describe_workload(model, shot, config.describe_steps()),
    )
    inputs = encode_shot(model.family, shot, config.device)
    report = compare_timings(
        config,
        ExtrapolatingClock(config, _get_full_config(model).blocks, model.wan),
        baseline=make_uncached_step(model, inputs),
        candidate=make_optimized_step(model, inputs),
    )
    return {"tokens": inputs.token_count} | report


def _get_full_config(model: CameraControlModel) -> WanConfig:
    return WAN_14B if model.config.dim == WAN_14B.dim else WAN_1_3B


def _make_prompts(model: CameraControlModel, count: int) -> list[Prompt]:
    generator = torch.Generator().manual_seed(1)
    weight = model.wan.head.modulation
    image = torch.randn(1, CLIP_TOKENS, CLIP_DIM, generator=generator).to(weight)
    texts = torch.randn(count, 1, TEXT_TOKENS, model.config.text_dim, generator=generator)
    uses_clip = model.family.checkpoint.uses_clip_vision(model.config)
    return [Prompt(text, image if uses_clip else None) for text in texts.to(weight)]


def _make_step_inputs(
    model: CameraControlModel, inputs: ShotInputs, index: int
) -> tuple[Tensor, Tensor]:
    """Return noisy latents [1, C, F, h, w] and a timestep [1] for step `index`."""
    weight = model.wan.head.modulation
    latents = torch.randn(1, *inputs.latent_shape, generator=torch.Generator().manual_seed(index))
    return latents.to(weight), torch.tensor([990.0 - 30 * index], device=weight.device)
