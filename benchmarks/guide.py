"""Compare the guide renderer with a plain scatter implementation, and measure its memory.

    python benchmarks/guide.py [--quick] [--device cuda]

Both draw InSpatio-World's guide for 81 frames of 832x480 from one image. The baseline is written
here: it projects the points, and accumulates each of the four bilinear corners with `index_put_`.
`guide_mib` is the renderer's peak memory for 81 and for 810 frames of 208x120. `inspatio_mib` is
that of a whole InSpatio-World render of 64x48 without its output frames, on a two-block model and
a narrow VAE. --quick draws 9 frames, and measures no memory.
"""

from collections import deque
from collections.abc import Iterator
from itertools import product

import torch
import torch.nn.functional as F
from harness import comfyui, workloads
from harness.reporting import MIB, Report, print_comparison, print_report
from harness.timing import BenchmarkConfig
from torch import Tensor

from wanview.camera import Cameras, orbit
from wanview.camera.geometry.point_cloud import lift_pixels
from wanview.models import Prompt, Shot, View, WanConfig, prepare_shot
from wanview.models.families.inspatio_world import GUIDE_STYLE, InSpatioWorld
from wanview.models.guides import iterate_guide
from wanview.models.shot import ResolvedView
from wanview.sampling import render

MEMORY_FRAME_COUNTS = (81, 810)


def make_scene(size: tuple[int, int], frame_count: int) -> tuple[ResolvedView, Cameras]:
    """Return an image with smooth random color and depth, and an arc that starts beside it."""
    torch.manual_seed(0)
    channels = F.interpolate(torch.rand(1, 4, 6, 10), size[::-1], mode="bilinear")
    cameras = orbit(frame_count + 1, size=size, radius=4, sweep=40)
    view = ResolvedView(channels[:, :3].movedim(1, -1), cameras[0], False, 3 + 2 * channels[:, 3])
    return view, cameras[1:]


def iterate_baseline(view: ResolvedView, target: Cameras, device: torch.device) -> Iterator[Tensor]:
    width, height = target.size
    points = lift_pixels(view.depth[0].to(device), view.cameras).flatten(0, 1)
    colors = F.pad(view.frames[0].to(device).flatten(0, 1), (0, 1), value=1)
    for c2w, intrinsics in zip(target.c2w, target.intrinsics.to(points), strict=True):
        pose = torch.linalg.solve(c2w, view.cameras.c2w[0]).to(points)
        local = points @ pose[:3, :3].T + pose[:3, 3]
        pixels = local[:, :2] / local[:, 2:] * intrinsics[:2] + intrinsics[2:] - 0.5
        log_depth = local[:, 2].clamp(0, 1000).log1p()
        weights = torch.exp(-50 * log_depth / log_depth.max()) * (local[:, 2] > 0)
        sums = points.new_zeros(height + 2, width + 2, 4)
        for offset in product((0, 1), repeat=2):
            corners = pixels.floor() + points.new_tensor(offset)
            corner_weights = weights * (1 - (pixels - corners).abs()).prod(1)
            x, y = corners.long().T
            indices = (y.clamp(-1, height) + 1, x.clamp(-1, width) + 1)
            sums.index_put_(indices, colors * corner_weights[:, None], accumulate=True)
        image = (sums[1:-1, 1:-1, :3] / sums[1:-1, 1:-1, 3:]).nan_to_num()
        yield (image * 255).floor() / 255


def iterate_wanview(view: ResolvedView, target: Cameras, device: torch.device) -> Iterator[Tensor]:
    return (frame.image for frame in iterate_guide([view], target, GUIDE_STYLE, device))


def measure_guide_mib(config: BenchmarkConfig, frame_count: int) -> float:
    view, target = make_scene((208, 120), frame_count)
    return config.measure_peak_mib(lambda: deque(iterate_wanview(view, target, config.device), 0))


def measure_inspatio_mib(config: BenchmarkConfig, frame_count: int) -> float:
    comfyui.configure_comfyui(config)
    from wanview.nodes.integration.vae import ComfyVAECodec

    family = InSpatioWorld()
    wan_config = WanConfig(dim=128, ffn_dim=256, heads=1, blocks=2, in_channels=36, text_dim=32)
    model = workloads.make_random_model(family, wan_config, config.device, config.dtype)
    codec = ComfyVAECodec(comfyui.make_random_vae(4))
    view, target = make_scene((64, 48), frame_count)
    shot = prepare_shot(family, Shot(target, (View(view.frames, view.cameras, depth=view.depth),)))
    prompt = Prompt(torch.randn(1, 8, wan_config.text_dim))
    output_bytes = 0 if config.is_gpu else len(shot.target) * view.frames.nbytes  # in host memory
    return config.measure_peak_mib(lambda: render(model, shot, codec, prompt)) - output_bytes / MIB


@torch.inference_mode()
def run_benchmark(config: BenchmarkConfig) -> Report:
    view, target = make_scene((832, 480), 9 if config.quick else 81)
    print_comparison(
        baseline="a plain index_put_ splatter, written for this benchmark",
        candidate="WanView's guide renderer in InSpatio-World's style",
        workload=f"832x480x{len(target)} from one image",
    )
    seconds = []
    last_frames = []
    for iterate in (iterate_wanview, iterate_baseline):
        next(iterate(view, target, config.device))  # warm up
        start_time = config.get_time()
        last_frames += deque(iterate(view, target, config.device), maxlen=1)
        seconds.append(config.get_time() - start_time)
    frame_counts = () if config.quick else MEMORY_FRAME_COUNTS
    return {
        "ratio": seconds[1] / seconds[0],
        "seconds": seconds[0],
        "baseline_seconds": seconds[1],
        "different_pixels": float(((last_frames[0] - last_frames[1]).abs() > 0.005).float().mean()),
        "guide_mib": [measure_guide_mib(config, count) for count in frame_counts],
        "inspatio_mib": [measure_inspatio_mib(config, count) for count in frame_counts],
    }


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
