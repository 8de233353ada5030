"""Time loading 100,000 poses from each camera format, and compare binary COLMAP with pycolmap.

    python benchmarks/camera_files.py [--quick]

Times are CPU seconds, the best of three. `ratio` is for COLMAP only; the other formats have no
baseline. pycolmap's time includes collecting its poses into an array.
"""

import json
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pycolmap
from harness.reporting import make_parser, print_comparison, print_report
from pxr import Gf, Sdf, Usd, UsdGeom

from wanview.camera import Cameras, load, orbit, save
from wanview.camera.formats.writer import WRITERS
from wanview.camera.geometry.poses import flip_opencv_opengl


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    """Return the best of three times, with garbage collection on as in normal use."""
    return min(timeit.repeat(function, "gc.enable()", time.process_time, repeat=3, number=1))


def load_with_pycolmap(directory: Path) -> np.ndarray:
    images = pycolmap.Reconstruction(directory).images.values()
    return np.stack([image.cam_from_world().inverse().matrix() for image in images])


def write_npz(cameras: Cameras, path: Path) -> None:
    np.savez(path, c2w=cameras.c2w, intrinsics=cameras.intrinsics)


def write_nerfstudio_path(cameras: Cameras, path: Path) -> None:
    matrices = flip_opencv_opengl(cameras.c2w).flatten(1).tolist()
    frames = [{"camera_to_world": matrix, "fov": 50} for matrix in matrices]
    document = {"render_width": 1920, "render_height": 1080, "camera_path": frames}
    path.write_text(json.dumps(document))


def write_recammaster(cameras: Cameras, path: Path) -> None:
    """Write Unreal Engine matrices, which are left-handed and in centimeters."""
    right, down, forward, position = cameras.c2w[:, :3].numpy().transpose(2, 0, 1) * [1, -1, 1]
    matrices = np.stack([forward, right, -down, 100 * position], axis=1).reshape(-1, 12).tolist()
    template = "[{:g} {:g} {:g} 0] " * 3 + "[{:g} {:g} {:g} 1] "
    document = {
        f"frame{index}": {"cam01": template.format(*matrix)}
        for index, matrix in enumerate(matrices)
    }
    path.write_text(json.dumps(document))


def write_usd(cameras: Cameras, path: Path) -> None:
    stage = Usd.Stage.CreateInMemory()
    transform_path = UsdGeom.Camera.Define(stage, "/Camera").AddTransformOp().GetAttr().GetPath()
    with Sdf.ChangeBlock():
        for frame, matrix in enumerate(flip_opencv_opengl(cameras.c2w).mT.tolist()):
            stage.GetRootLayer().SetTimeSample(transform_path, frame, Gf.Matrix4d(matrix))
    stage.GetRootLayer().Export(str(path))


# Formats that WanView reads but does not write: format name -> (filename, writer).
READ_ONLY_FORMATS = {
    "npz": ("poses.npz", write_npz),
    "nerfstudio": ("camera_path.json", write_nerfstudio_path),
    "recammaster": ("camera_extrinsics.json", write_recammaster),
    "usdc": ("camera.usdc", write_usd),
    "usda": ("camera.usda", write_usd),
}


def write_all_formats(cameras: Cameras, directory: Path) -> Iterator[tuple[str, Path]]:
    """Write `cameras` in each format, and yield the format's name and path."""
    for format_name, writer in WRITERS.items():
        path = directory / f"{format_name}{writer.suffix}"
        save(cameras, path, format_name)
        yield format_name, path
    for format_name, (filename, write_file) in READ_ONLY_FORMATS.items():
        write_file(cameras, directory / filename)
        yield format_name, directory / filename


def main() -> None:
    arguments = make_parser(__doc__, quick_help="load 10,000 poses").parse_args()
    pose_count = 10_000 if arguments.quick else 100_000
    print_comparison(
        baseline="pycolmap, for binary COLMAP only",
        candidate="wanview.camera.load",
        workload=f"{pose_count:,} poses in each format",
    )
    cameras = orbit(pose_count, elevation_amplitude=30)
    seconds = {}
    with tempfile.TemporaryDirectory() as directory:
        for format_name, path in write_all_formats(cameras, Path(directory)):
            assert len(load(path)) == pose_count
            seconds[format_name] = measure_cpu_seconds(partial(load, path))
            print(f"{format_name:14} {seconds[format_name]:6.2f} s", flush=True)
        colmap_directory = Path(directory, "colmap")
        pycolmap_seconds = measure_cpu_seconds(partial(load_with_pycolmap, colmap_directory))
    print_report(
        {
            "poses": pose_count,
            "seconds": seconds,
            "pycolmap_seconds": pycolmap_seconds,
            "ratio": pycolmap_seconds / seconds["colmap"],
        }
    )


if __name__ == "__main__":
    main()
