"""`wanview camera`: describe, convert and preview camera files."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from ..camera import ReadResult, save
from ..camera.formats.conventions import convert_to_y_up
from ..camera.formats.timeline import rebase_timeline
from ..camera.formats.writer import WRITERS
from ..camera.geometry.intrinsics import SENSOR_WIDTH_MM
from . import camera_preview
from .camera_source import add_source_arguments, read_source


def configure_parser(parser: argparse.ArgumentParser) -> None:
    """Add the `info`, `convert` and `preview` subcommands."""
    subparsers = parser.add_subparsers(dest="action", required=True)

    info_parser = subparsers.add_parser("info", help="print a file's contents and assumptions")
    add_source_arguments(info_parser)
    info_parser.add_argument("--json", action="store_true", help="print one line of JSON")
    info_parser.set_defaults(handler=_run_info)

    convert_parser = subparsers.add_parser("convert", help="write a camera file in another format")
    _add_convert_arguments(convert_parser)
    convert_parser.set_defaults(handler=_run_convert)

    preview_parser = subparsers.add_parser("preview", help="render the path and the camera's view")
    camera_preview.configure_parser(preview_parser)
    preview_parser.set_defaults(handler=camera_preview.run_command)


def run_command(args: argparse.Namespace) -> None:
    """Run the selected subcommand."""
    args.handler(args)


def _run_info(args: argparse.Namespace) -> None:
    result = read_source(args)
    statistics = _compute_statistics(result)
    if args.json:
        print(json.dumps(statistics, ensure_ascii=False))
        return
    summary, *assumptions = result.report().split("\n")
    focal_lengths = dict.fromkeys(f"{value:.4g}" for value in statistics["focal_length_mm"])
    print(summary)
    print(f"Lens: {' to '.join(focal_lengths)} mm, full-frame")
    print("Travel: {travel:.4g}, turning {turn_degrees:.4g} degrees in all".format(**statistics))
    if statistics["subject_distance"]:
        print(f"Subject distance: {statistics['subject_distance']:.4g}")
    if assumptions:
        print("Assumed:", *assumptions, sep="\n")


def _compute_statistics(result: ReadResult) -> dict[str, Any]:
    """Return the object that `wanview camera info --json` prints."""
    cameras = result.cameras
    focal_lengths_mm = cameras.intrinsics[:, 0] * SENSOR_WIDTH_MM / max(cameras.size)
    # The chordal distance between two rotations is sqrt(8) * sin(angle / 2).
    half_angle_sines = cameras.rotations.diff(dim=0).norm(dim=(1, 2)) / math.sqrt(8)
    return {
        "format": result.format,
        "cameras": len(cameras),
        "size": cameras.size,
        "fps": cameras.fps,
        "focal_length_mm": [float(focal_lengths_mm.min()), float(focal_lengths_mm.max())],
        "travel": float(cameras.positions.diff(dim=0).norm(dim=1).sum()),
        "turn_degrees": math.degrees(2 * half_angle_sines.clamp(max=1).asin().sum()),
        "subject_distance": cameras.subject_distance,
        "assumptions": result.assumptions,
        "scene": cameras.scene.to_json(),
    }


def _add_convert_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    add_argument = parser.add_argument
    add_argument("target", type=Path, help="its suffix selects the format; no suffix means COLMAP")
    add_argument("--format", choices=WRITERS, help="override the format that the suffix selects")
    add_argument("--select", default="", help='the cameras to write, such as "0, 4-7, -1"')
    add_argument("--fps", type=float, help="space the frames evenly at this frame rate")
    add_argument("--y-up", action="store_true", help="rotate the world so that y is up")
    add_argument("--force", action="store_true", help="overwrite the target if it exists")


def _run_convert(args: argparse.Namespace) -> None:
    from ..camera.operators import select  # deferred: `info` does not need SciPy's splines

    result = read_source(args)
    cameras = select(result.cameras, result.map_selection(args.select))
    if args.fps is not None:
        cameras = rebase_timeline(cameras).with_fps(args.fps)
    if args.y_up:
        cameras = convert_to_y_up(cameras)
    notes = save(cameras, args.target, args.format, overwrite=args.force)
    print(result.report())
    print(f"Wrote {len(cameras):,} to {args.target}", *notes, sep="\n- ")
