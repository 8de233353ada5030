"""Compare WanView's packed Plücker rays with ComfyUI's WanCameraEmbedding node, for the same move.

    python benchmarks/rays.py [--quick]

The size is 832x480x81 on the CPU, and times are the best of three warm runs. Peak memory is the
RSS growth over the output's size, measured in a separate process for each side.
"""

import argparse
import resource
import subprocess
import sys
import timeit
from collections.abc import Callable

import torch
from harness.reporting import make_parser, print_comparison, print_report
from torch import Tensor

from wanview.camera import Cameras
from wanview.camera.geometry.poses import compose_poses
from wanview.comfy_client.in_process import enable_comfyui_imports
from wanview.comfy_client.local_server import find_comfyui_directory
from wanview.models.latents.inputs import pack_plucker_rays

MAX_DIFFERENCE = 1e-5

VideoShape = tuple[int, int, int]  # (width, height, frame count)
RayFn = Callable[[int, int, int], Tensor]  # Computes the packed rays for a VideoShape.


def make_pan_right_cameras(width: int, height: int, frame_count: int) -> Cameras:
    """Return ComfyUI's "Pan Right" move: a truck of 1.5, with fx and fy half of a 16:9 image."""
    frame_indices = torch.arange(frame_count, dtype=torch.float64)
    positions = frame_indices[:, None] / frame_count * torch.tensor([1.5, 0, 0])
    c2w = compose_poses(torch.eye(3).expand(frame_count, 3, 3), positions)
    scale = max(width / 16, height / 9)
    intrinsics = torch.tensor([8 * scale, 4.5 * scale, width / 2, height / 2])
    times = frame_indices / 16
    return Cameras(
        c2w, intrinsics.expand(frame_count, 4), (width, height), times, subject_distance=4
    )


def compute_wanview_rays(width: int, height: int, frame_count: int) -> Tensor:
    return pack_plucker_rays(make_pan_right_cameras(width, height, frame_count))


def load_comfyui_ray_function() -> RayFn:
    enable_comfyui_imports(find_comfyui_directory(), cpu=True)
    from comfy_extras.nodes_camera_trajectory import WanCameraEmbedding

    return lambda *shape: WanCameraEmbedding.execute("Pan Right", *shape)[0]


def measure_best_seconds(compute_rays: RayFn, shape: VideoShape) -> float:
    return min(timeit.repeat(lambda: compute_rays(*shape), repeat=3, number=1))


def measure_peak_over_output(compute_rays: RayFn, shape: VideoShape) -> float:
    """Return the growth of this process's peak RSS, as a multiple of the output's size."""
    compute_rays(64, 64, 5)  # Warm up.
    initial_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    rays = compute_rays(*shape)
    return 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - initial_kib) / rays.nbytes


def compare_with_comfyui(shape: VideoShape) -> None:
    print_comparison(
        baseline="ComfyUI's built-in WanCameraEmbedding node",
        candidate="WanView's pack_plucker_rays",
        workload="the Pan Right move at {}x{}x{}, on the CPU".format(*shape),
    )
    peaks = {
        side: float(subprocess.check_output([sys.executable, *sys.argv, "--peak", side]))
        for side in ("ours", "stock")
    }
    compute_comfyui_rays = load_comfyui_ray_function()
    difference = float((compute_wanview_rays(*shape) - compute_comfyui_rays(*shape)).abs().max())
    if difference > MAX_DIFFERENCE:
        sys.exit(f"The rays must differ by at most {MAX_DIFFERENCE}, got {difference}.")
    wanview_seconds = measure_best_seconds(compute_wanview_rays, shape)
    comfyui_seconds = measure_best_seconds(compute_comfyui_rays, shape)
    print_report(
        {
            "shape": shape,
            "ratio": comfyui_seconds / wanview_seconds,
            "seconds": wanview_seconds,
            "stock_seconds": comfyui_seconds,
            "peak_over_result": peaks["ours"],
            "stock_peak_over_result": peaks["stock"],
        }
    )


def main() -> None:
    parser = make_parser(__doc__, quick_help="compute 33 frames instead of 81")
    parser.add_argument("--peak", choices=["ours", "stock"], help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    shape = (832, 480, 33 if arguments.quick else 81)
    if arguments.peak == "ours":
        print(measure_peak_over_output(compute_wanview_rays, shape))
    elif arguments.peak == "stock":
        print(measure_peak_over_output(load_comfyui_ray_function(), shape))
    else:
        compare_with_comfyui(shape)


if __name__ == "__main__":
    main()
