"""Compare WanView's Fun Camera graph with ComfyUI's built-in nodes, on the same model and move.

    python benchmarks/fun_camera.py [--quick] [--device cuda]

Each graph computes its rays, encodes the image, runs KSampler for 30 CFG steps of Wan 1.3B with
random weights, and decodes. Loading, umT5 and CLIP are identical in both and are excluded. WanView
runs first, and its time includes compiling its kernels. Peak memory is from a separate one-step
run, so that neither timed run is profiled.

A GPU runs all 30 blocks at 832x480x81. A CPU runs 4 blocks at 256x256x9, and its times are
extrapolated to 30 blocks. --quick times the first step and one warm step of each side (two on a
GPU), and extrapolates to 30 steps. On a CPU it also narrows the VAE and renders five frames.
"""

import importlib
import statistics
from collections.abc import Callable
from typing import Any

import torch
from harness import comfyui, workloads
from harness.reporting import Report, print_comparison, print_report
from harness.timing import (
    SAMPLING_STEPS,
    BenchmarkConfig,
    Clock,
    ExtrapolatingClock,
    compute_relative_error,
)
from rays import make_pan_right_cameras
from torch import Tensor

from wanview.models import View
from wanview.models.families.fun_camera import FunCamera

# Takes an image [1, H, W, 3] and a step count. Returns the frames and the warm steps' durations.
GraphFn = Callable[[Tensor, int], tuple[Tensor, list[float]]]


class FunCameraGraphs:
    """The two graphs, with a shared model, VAE and prompts. `shape` is (width, height, frames)."""

    def __init__(self, model: Any, vae: Any, shape: tuple[int, int, int], clock: Clock) -> None:
        self._model = model
        self._vae = vae
        self._shape = shape
        self._clock = clock
        self._clip_vision = comfyui.RandomClipVision()
        self._positive = comfyui.make_random_conditioning(0)
        self._negative = comfyui.make_random_conditioning(1)
        # Imported here so that no import is timed. ComfyUI must already be configured.
        self._shot_nodes = importlib.import_module("wanview.nodes.shot.render")
        self._core_nodes = importlib.import_module("nodes")
        self._camera_nodes = importlib.import_module("comfy_extras.nodes_camera_trajectory")
        self._wan_nodes = importlib.import_module("comfy_extras.nodes_wan")

    def run_wanview(self, image: Tensor, steps: int) -> tuple[Tensor, list[float]]:
        sampler_inputs = self._shot_nodes.ShotNode.execute(
            model=self._model,
            positive=self._positive,
            negative=self._negative,
            vae=self._vae,
            clip_vision=self._clip_vision,
            cameras=make_pan_right_cameras(*self._shape),
            views={"view0": View(image)},
        ).args[:4]
        latent, durations = comfyui.run_ksampler(*sampler_inputs, steps=steps, clock=self._clock)
        return self._shot_nodes.Decode.execute(latent, self._vae)[0], durations

    def run_builtin(self, image: Tensor, steps: int) -> tuple[Tensor, list[float]]:
        rays = self._camera_nodes.WanCameraEmbedding.execute("Pan Right", *self._shape)[0]
        sampler_inputs = self._wan_nodes.WanCameraImageToVideo.execute(
            self._positive,
            self._negative,
            self._vae,
            *self._shape,
            batch_size=1,
            start_image=image,
            clip_vision_output=self._clip_vision.encode_image(image),
            camera_conditions=rays,
        ).args
        latent, durations = comfyui.run_ksampler(
            self._model, *sampler_inputs, steps=steps, clock=self._clock
        )
        return self._core_nodes.VAEDecode().decode(self._vae, latent)[0], durations


def measure_graph(
    run_graph: GraphFn, image: Tensor, config: BenchmarkConfig, clock: Clock
) -> tuple[Report, Tensor]:
    """Return the graph's times and peak memory, and its frames."""
    start_time = clock()
    frames, durations = run_graph(image, config.timed_step_count)
    measured_seconds = clock() - start_time
    step_seconds = statistics.mean(durations)
    new_image = torch.rand_like(image)  # WanView would reuse its cached encoding of `image`.
    report = {
        "seconds": measured_seconds + (SAMPLING_STEPS - config.timed_step_count) * step_seconds,
        "step_seconds": step_seconds,
        "peak_mib": config.measure_peak_mib(lambda: run_graph(new_image, 1)),
    }
    return report, frames


def load_model(config: BenchmarkConfig) -> Any:
    """Return Fun Camera 1.3B as a MODEL with a shift of 5."""
    from comfy_extras.nodes_model_advanced import ModelSamplingSD3

    patcher = comfyui.model_to_patcher(workloads.make_1_3b_model(FunCamera(), config))
    return ModelSamplingSD3().patch(patcher, 5)[0]


@torch.inference_mode()
def run_benchmark(config: BenchmarkConfig) -> Report:
    comfyui.configure_comfyui(config)
    from comfy.model_management import load_models_gpu

    is_reduced = config.quick and not config.is_gpu
    vae_width = 16 if is_reduced else comfyui.WAN_VAE_WIDTH
    shape = (832, 480, 81) if config.is_gpu else (*workloads.CPU_IMAGE_SIZE, 5 if is_reduced else 9)
    width, height, frame_count = shape
    model = load_model(config)
    vae = comfyui.make_random_vae(vae_width)
    transformer = model.model.diffusion_model
    full_block_count = workloads.WAN_1_3B.blocks
    label = workloads.describe_transformer("Wan 1.3B", len(transformer.blocks), full_block_count)
    print_comparison(
        baseline="ComfyUI's built-in Fun Camera nodes, from rays to decoded frames",
        candidate="WanView's Shot and Decode nodes, with the same KSampler",
        workload=f"{label}; {width}x{height}x{frame_count}; {config.describe_steps()}; "
        f"VAE width {vae_width} of {comfyui.WAN_VAE_WIDTH}",
    )
    image = torch.rand(1, height, width, 3)
    load_models_gpu([model, vae.patcher])
    # Warm up the VAE. Its first run builds cuDNN plans, which only the first graph would pay for.
    vae.decode(vae.encode(image).repeat(1, 1, 3 if config.is_gpu else 1, 1, 1))

    clock = ExtrapolatingClock(config, full_block_count, transformer)
    graphs = FunCameraGraphs(model, vae, shape, clock)
    report, actual = measure_graph(graphs.run_wanview, image, config, clock)
    baseline_report, expected = measure_graph(graphs.run_builtin, image, config, clock)
    return {
        "ratio": baseline_report["seconds"] / report["seconds"],
        **report,
        **{f"baseline_{key}": value for key, value in baseline_report.items()},
        "difference": compute_relative_error(actual, expected),
    }


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
