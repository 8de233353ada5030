"""Compare WanView's LoRA training step with DiffSynth-Studio's, on the same weights and tokens.

    pip install --no-deps --target .venv/baselines diffsynth==2.1.12    # as `make bench` does
    PYTHONPATH=.venv/baselines python benchmarks/train_step.py [--quick] [--device cuda]

The model is Fun Camera without CLIP, with random weights. A GPU runs Wan 1.3B at 832x480x81. A CPU
runs 2 blocks of width 512 at 416x240x81, and --quick 2 blocks of width 256 at 320x192x49. Times are
the median of three warm steps, and are not extrapolated.

Both sides train the camera layers and a rank-32 LoRA with AdamW, each with its default activation
checkpointing. WanView's step also reads its example from the cache, computes the rays and clips the
gradients; DiffSynth's inputs are already on the device. A CPU also reports WanView's peak memory on
a small dataset and on a large one.
"""

import importlib.util
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

import torch
from harness.reporting import Report, make_parser, print_comparison, print_report
from harness.timing import compute_relative_error
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import save_file
from torch import Tensor

from wanview.models import WanConfig
from wanview.models.latents.small_codec import SmallCodec
from wanview.models.latents.spec import WAN_LATENTS
from wanview.models.ops.elementwise import NORM_EPS
from wanview.models.transformer.config import TEXT_TOKENS, TIME_DIM
from wanview.training.dataloading.buckets import build_buckets
from wanview.training.dataloading.latent_cache import fill_cache
from wanview.training.dataloading.loader import MicroBatch, iterate_step_batches
from wanview.training.encoders import EncoderLoader
from wanview.training.model import BaseCheckpoint, TrainingModel
from wanview.training.optim.optimizer import MixedPrecisionOptimizer
from wanview.training.process_group import DistributedContext, init_distributed
from wanview.training.recipe import TrainingRecipe
from wanview.training.recipe_reader import read_recipe
from wanview.training.trainer import Trainer

WORKLOADS = {  # (transformer, (width, height), frame count)
    "quick": (WanConfig(dim=256, ffn_dim=1536, heads=2, blocks=2, in_channels=32), (320, 192), 49),
    "cpu": (WanConfig(dim=512, ffn_dim=3072, heads=4, blocks=2, in_channels=32), (416, 240), 81),
    "cuda": (WanConfig(in_channels=32), (832, 480), 81),
}
INSTALL_COMMAND = "pip install --no-deps --target .venv/baselines diffsynth==2.1.12"
# DiffSynth imports these downloaders and file readers, but a training step never calls them.
UNUSED_DIFFSYNTH_IMPORTS = ("modelscope", "pandas", "imageio", "imageio.v3", "ftfy")
WARMUP_STEP_COUNT = 1
TIMED_STEP_COUNT = 3
TIMING_RECIPE = """
model = { family = "fun_camera", base = "unused", lora_rank = 32 }
encoders = { small_codec = "codec.safetensors", blank_text = 512 }
data.shapes.procedural = { count = 2, size = [208, 120], frames = 81, clips = 1 }
tasks.follow = { kind = "follow", examples = 2 }
stages = [{ steps = 4 }]
machine = { cache = "cache", workers = 2 }
"""
MEMORY_RECIPE = """
model = { family = "omni_view", mode = "full", settings = { width = 8 }, scratch = { dim = 32, \
ffn_dim = 32, heads = 2, blocks = 1, text_dim = 8 } }
encoders = { small_codec = "codec.safetensors", blank_text = 1 }
data.shapes.procedural = { size = [32, 32], frames = 2, clips = 1 }
tasks.stills = { kind = "stills", views = 1, size = [32, 32] }
stages = [{ steps = 1 }]
optimiser = { batch = 32, micro_batch = 32 }
machine = { cache = "cache", workers = 0, device = "cpu", checkpointing = "off" }
"""
MEMORY_RECIPE_BATCH_SIZE = 32


def make_diffsynth_model(wan_config: WanConfig, context: DistributedContext) -> Any:
    missing_modules = [
        name
        for name in UNUSED_DIFFSYNTH_IMPORTS
        if not importlib.util.find_spec(name.partition(".")[0])
    ]
    sys.modules.update({name: MagicMock(__spec__=None) for name in missing_modules})
    from diffsynth.models.wan_video_dit import WanModel

    with context.device:
        model = WanModel(
            dim=wan_config.dim,
            in_dim=wan_config.in_channels,
            ffn_dim=wan_config.ffn_dim,
            out_dim=WAN_LATENTS.channels,
            text_dim=wan_config.text_dim,
            freq_dim=TIME_DIM,
            eps=NORM_EPS,
            patch_size=(1, WAN_LATENTS.patch_size, WAN_LATENTS.patch_size),
            num_heads=wan_config.heads,
            num_layers=wan_config.blocks,
            has_image_input=False,
            add_control_adapter=True,
        )
    return model.to(context.dtype)


def make_diffsynth_inputs(batch: MicroBatch, context: DistributedContext) -> dict[str, Tensor]:
    """Return `batch`'s conditioning as keyword arguments for DiffSynth's model function."""
    target = batch.inputs.target
    prompt = batch.build_prompt(torch.tensor([False], device=context.device))
    rays = torch.cat(list(target.iterate_rays(context.dtype)), dim=1)
    return {
        "context": prompt.text.to(context.dtype),
        "y": target.condition_latents.to(context.dtype),
        "control_camera_latents_input": rays.transpose(1, 2),
    }


@torch.no_grad()
def print_output_difference(diffsynth_model: Any, model: TrainingModel, batch: MicroBatch) -> None:
    """Print the relative error between the two models, which shows that they are equivalent."""
    from diffsynth.pipelines.wan_video import model_fn_wan_video

    context = model.context
    latents = batch.latents.to(context.dtype)
    timestep = torch.tensor([512.0], device=context.device)
    prompt = batch.build_prompt(torch.tensor([False], device=context.device))
    actual = model(latents, timestep, prompt, batch.inputs)
    expected = model_fn_wan_video(
        diffsynth_model,
        latents=latents,
        timestep=timestep.to(context.dtype),
        **make_diffsynth_inputs(batch, context),
    )
    error = compute_relative_error(actual, expected)
    print(f"Relative error between WanView's and DiffSynth's velocities: {error:.1e}")


def make_diffsynth_step(
    model: Any, batch: MicroBatch, context: DistributedContext
) -> Callable[[], None]:
    """Add a LoRA to `model`, and return one iteration of DiffSynth's `launch_training_task`."""
    from diffsynth.diffusion import FlowMatchScheduler, FlowMatchSFTLoss
    from diffsynth.pipelines.wan_video import model_fn_wan_video

    target_modules = ["q", "k", "v", "o", "ffn.0", "ffn.2"]
    inject_adapter_in_model(LoraConfig(r=32, lora_alpha=32, target_modules=target_modules), model)
    model.control_adapter.requires_grad_(True)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], lr=1e-4)
    scheduler = FlowMatchScheduler("Wan")
    scheduler.set_timesteps(1000, training=True)
    pipeline = SimpleNamespace(
        dit=model,
        model_fn=model_fn_wan_video,
        in_iteration_models=["dit"],
        scheduler=scheduler,
        device=context.device,
        torch_dtype=context.dtype,
    )
    inputs = make_diffsynth_inputs(batch, context)
    inputs["input_latents"] = batch.latents.to(context.dtype)

    def run_step() -> None:
        FlowMatchSFTLoss(pipeline, use_gradient_checkpointing=True, **inputs).backward()
        optimizer.step()
        optimizer.zero_grad()

    return run_step


def get_time(device: torch.device) -> float:
    torch.get_device_module(device).synchronize()
    return time.perf_counter()


def compare_steps(
    recipe: TrainingRecipe, wan_config: WanConfig, context: DistributedContext
) -> Report:
    """Return median step times. The two sides alternate, so background load affects both."""
    family = recipe.model.build_family()
    buckets = build_buckets(recipe, family)
    encoders = EncoderLoader(recipe.encoders, context.device, context.dtype)
    empty_text = torch.randn(1, TEXT_TOKENS, wan_config.text_dim)
    batch_source = fill_cache(recipe, buckets, encoders, context, empty_text)
    step_batches = iterate_step_batches(recipe, buckets, batch_source, context, 0)
    diffsynth_model = make_diffsynth_model(wan_config, context)
    base = BaseCheckpoint(wan_config, diffsynth_model.state_dict().__getitem__, family)
    model = TrainingModel(base, recipe.model, recipe.machine, context)
    trainer = Trainer(recipe, model, MixedPrecisionOptimizer(model, recipe.optimiser))
    batch = batch_source[0, 0].to(context.device)
    print_output_difference(diffsynth_model, model, batch)
    run_diffsynth_step = make_diffsynth_step(diffsynth_model, batch, context)

    durations = []
    for step in range(WARMUP_STEP_COUNT + TIMED_STEP_COUNT):
        start_time = get_time(context.device)
        micro_batches = next(step_batches)
        load_end = get_time(context.device)
        trainer.train_step(step, micro_batches)
        step_end = get_time(context.device)
        run_diffsynth_step()
        diffsynth_end = get_time(context.device)
        durations.append((load_end - start_time, step_end - start_time, diffsynth_end - step_end))
    columns = zip(*durations[WARMUP_STEP_COUNT:], strict=True)
    load_seconds, wanview_seconds, diffsynth_seconds = map(statistics.median, columns)
    return {
        "tokens": batch.inputs.token_count,
        "diffsynth_s": diffsynth_seconds,
        "wanview_s": wanview_seconds,
        "data_wait": load_seconds / wanview_seconds,
        "ratio": diffsynth_seconds / wanview_seconds,
    }


def measure_training_peak_mib(directory: Path, scene_count: int, step_count: int) -> float:
    """Return the peak RSS of a `wanview train` process on `scene_count` scenes. Linux only."""
    (directory / "memory.toml").write_text(MEMORY_RECIPE)
    arguments = [
        "train",
        "memory.toml",
        f"--output={scene_count}",
        f"--set=data.shapes.procedural.count={scene_count}",
        f"--set=tasks.stills.examples={scene_count}",
        f"--set=stages.0.steps={step_count}",
    ]
    script = f"from wanview.cli import main; assert not main({arguments})"
    script += "; print(open('/proc/self/status').read())"
    status = subprocess.check_output([sys.executable, "-I", "-c", script], cwd=directory, text=True)
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def measure_memory_growth(directory: Path, max_scene_count: int) -> Report:
    """Train for one epoch of `max_scene_count` scenes, and for as many steps on 64 scenes."""
    step_count = max_scene_count // MEMORY_RECIPE_BATCH_SIZE
    return {
        f"peak_mib_{count}_scenes": measure_training_peak_mib(directory, count, step_count)
        for count in (64, max_scene_count)
    }


def main() -> None:
    parser = make_parser(__doc__, quick_help="train 2 blocks of width 256")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument(
        "--checkpointing", default="keep_attention", help="WanView's machine.checkpointing"
    )
    arguments = parser.parse_args()
    if not importlib.util.find_spec("diffsynth"):
        parser.error(
            f"diffsynth is not importable. Run `{INSTALL_COMMAND}` "
            "and set PYTHONPATH=.venv/baselines."
        )
    wan_config, (width, height), frame_count = WORKLOADS[
        "quick" if arguments.quick else arguments.device
    ]
    print_comparison(
        baseline="DiffSynth-Studio's training step",
        candidate="WanView's training step, including data loading",
        workload=f"Fun Camera LoRA on {wan_config.blocks} random blocks of width {wan_config.dim}; "
        f"{width}x{height}x{frame_count}",
    )
    overrides = [
        f"tasks.follow.size=[{width}, {height}]",
        f"tasks.follow.frames={frame_count}",
        f"machine.device={arguments.device}",
        f"machine.checkpointing={arguments.checkpointing}",
    ]
    with TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        save_file(SmallCodec().state_dict(), directory / "codec.safetensors")
        (directory / "timing.toml").write_text(TIMING_RECIPE)
        recipe = read_recipe(directory / "timing.toml", overrides)
        with init_distributed(recipe.machine) as context:
            report = compare_steps(recipe, wan_config, context)
        if arguments.device == "cpu":
            report = measure_memory_growth(directory, 512 if arguments.quick else 16384) | report
    print_report(report)


if __name__ == "__main__":
    main()
