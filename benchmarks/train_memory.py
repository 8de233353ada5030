"""Measure the peak GPU memory of OrbitNVS LoRA steps on an fp8 14B base, with and without offload.

    python benchmarks/train_memory.py --device cuda [--cap 23]

Both sides are WanView's trainer. The weights are random and are created on the GPU. The shot is the
paper's: 448x448x61 with normals. `ratio` is the time of a warm step with everything on the GPU,
over that with all blocks and their inputs offloaded to RAM. --quick runs the same code on a small
model at 64x64. A CPU reports no memory.
"""

import time
from collections.abc import Callable
from dataclasses import replace

import torch
from harness.reporting import Report, make_parser, print_comparison, print_report
from harness.workloads import WAN_14B, make_orbit_inputs
from torch import Tensor

from wanview.models import WanConfig, WanTransformer
from wanview.models.transformer.config import CLIP_DIM, CLIP_TOKENS, TEXT_TOKENS
from wanview.training.dataloading.loader import MicroBatch
from wanview.training.executor import TrainingExecutor
from wanview.training.model import BaseCheckpoint, TrainingModel
from wanview.training.optim.optimizer import MixedPrecisionOptimizer
from wanview.training.process_group import init_distributed
from wanview.training.recipe import TrainingRecipe
from wanview.training.trainer import Trainer

GIB = 2**30
FRAME_COUNT = 61
FULL_CONFIG = replace(WAN_14B, in_channels=36, uses_clip=True)
QUICK_CONFIG = replace(FULL_CONFIG, dim=256, ffn_dim=512, heads=2, blocks=4)


def make_recipe(device_type: str) -> TrainingRecipe:
    """Return a recipe whose paths are placeholders: the weights and the batch are random."""
    return TrainingRecipe.model_validate(
        {
            "model": {"family": "orbit_nvs", "base": "unused"},
            "encoders": {"vae": "unused", "text": "unused"},
            "data": {"unused": {"path": "unused"}},
            "tasks": {"orbit": {"kind": "orbit"}},
            "stages": [{"steps": 2}],
            "machine": {"device": device_type, "fp8": True, "checkpointing": "full"},
        }
    )


def make_random_weight_reader(
    wan_config: WanConfig, device: torch.device
) -> Callable[[str], Tensor]:
    with torch.device("meta"):
        meta_weights = WanTransformer(wan_config).state_dict()

    def read_weight(key: str) -> Tensor:
        weight = torch.randn_like(meta_weights[key], device=device)
        if weight.ndim > 1:
            return weight * weight[0].numel() ** -0.5
        return 0.02 * weight + (1.0 if "norm" in key else 0.0)

    return read_weight


def make_random_batch(wan_config: WanConfig, image_side: int) -> MicroBatch:
    inputs = make_orbit_inputs(FRAME_COUNT, image_side)
    text = torch.randn(1, TEXT_TOKENS, wan_config.text_dim)
    tensors = {
        "latents": torch.randn(1, *inputs.latent_shape),
        "image": torch.randn(1, CLIP_TOKENS, CLIP_DIM),
        "text": text,
        "no_text": text,
    }
    return MicroBatch(inputs.to_tensors() | tensors, stills=False)


def measure_steps(trainer: Trainer, batch: MicroBatch, prefix: str) -> Report:
    """Run two steps. Return the second one's seconds and loss, and the peak memory of both."""
    is_gpu = batch.latents.is_cuda
    if is_gpu:
        torch.cuda.reset_peak_memory_stats()
    for step in range(2):
        start_time = time.perf_counter()
        loss = trainer.train_step(step, {0: batch})[1][0].item()
    report = {f"{prefix}_s": time.perf_counter() - start_time, f"{prefix}_loss": loss}
    if is_gpu:
        report[f"{prefix}_allocated_gib"] = torch.cuda.max_memory_allocated() / GIB
        report[f"{prefix}_reserved_gib"] = torch.cuda.max_memory_reserved() / GIB
    print_report(report)
    return report


def enable_offloading(model: TrainingModel, recipe: TrainingRecipe) -> None:
    """Move all of `model`'s blocks, and from now on their inputs, to RAM."""
    blocks = model.wan.blocks
    overrides = {"swap_blocks": len(blocks), "offload_activations": True}
    machine = recipe.machine.model_copy(update=overrides)
    model.executor = TrainingExecutor(blocks, machine, model.context)
    for index in range(len(blocks)):
        model.executor.offload_block(index)
    torch.cuda.empty_cache()


def main() -> None:
    parser = make_parser(__doc__, quick_help="train 4 blocks of width 256 at 64x64")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--cap", type=float, help="GPU memory limit while offloading, in GiB")
    arguments = parser.parse_args()
    if not arguments.quick and arguments.device == "cpu":
        parser.error("the 14B model needs --device cuda; on a CPU, use --quick")
    wan_config = QUICK_CONFIG if arguments.quick else FULL_CONFIG
    image_side = 64 if arguments.quick else 448
    print_comparison(
        baseline="WanView's training step with everything on the device",
        candidate="the same step with all blocks and their inputs offloaded to RAM",
        workload=f"OrbitNVS LoRA on {wan_config.blocks} random fp8 blocks of width "
        f"{wan_config.dim}; {image_side}x{image_side}x{FRAME_COUNT}",
    )
    recipe = make_recipe(arguments.device)
    with init_distributed(recipe.machine) as context:
        base = BaseCheckpoint(wan_config, make_random_weight_reader(wan_config, context.device))
        model = TrainingModel(base, recipe.model, recipe.machine, context)
        trainer = Trainer(recipe, model, MixedPrecisionOptimizer(model, recipe.optimiser))
        batch = make_random_batch(wan_config, image_side).to(context.device)
        report = measure_steps(trainer, batch, prefix="resident")
        enable_offloading(model, recipe)
        if arguments.cap:
            _, total_bytes = torch.cuda.mem_get_info()
            torch.cuda.set_per_process_memory_fraction(arguments.cap * GIB / total_bytes)
        report |= measure_steps(trainer, batch, prefix="swapped")
    ratio = report["resident_s"] / report["swapped_s"]
    print_report(report | {"tokens": batch.inputs.token_count, "ratio": ratio})


if __name__ == "__main__":
    main()
