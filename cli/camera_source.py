"""The arguments that select a camera file, which all `wanview camera` subcommands share."""

import argparse
from pathlib import Path

from ..camera import Options, ReadResult, read
from ..camera.formats.read_options import (
    CAMERA_AXES,
    POSE_DIRECTIONS,
    ROTATION_ORDERS,
    parse_sensor_size,
)
from .arguments import add_size_argument


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the path of a camera file, and options for the values that a file may omit."""
    add_argument = parser.add_argument
    add_argument("source", type=Path, help="a camera file, or a directory that contains one")
    add_argument("--camera", help="the camera to read, if the file has several")
    add_argument("--animation", help="the animation to read, if a glTF camera has several")
    add_size_argument(parser, "the image size, if the file has none")
    add_argument(
        "--focal-length",
        type=float,
        metavar="MM",
        help="the full-frame focal length, if the file has no intrinsics",
    )
    add_argument(
        "--rotation-order",
        type=str.upper,
        choices=ROTATION_ORDERS,
        help="the Euler angle order of a .chan file",
    )
    add_argument(
        "--sensor-size",
        default="",
        metavar="WxH",
        help="the sensor of a .chan file's camera in millimeters, or blender or nuke",
    )
    add_argument("--axes", choices=CAMERA_AXES, help="the camera axes of NumPy, TUM or KITTI poses")
    add_argument("--direction", choices=POSE_DIRECTIONS, help="the direction of those poses")
    add_argument("--subject-distance", type=float, help="override the estimated subject distance")


def read_source(args: argparse.Namespace) -> ReadResult:
    """Read the camera file that the arguments of `add_source_arguments` select."""
    options = Options(
        size=args.size,
        camera=args.camera,
        animation=args.animation,
        focal_length=args.focal_length,
        rotation_order=args.rotation_order,
        subject_distance=args.subject_distance,
        sensor_size=parse_sensor_size(args.sensor_size),
        axes=args.axes,
        direction=args.direction,
    )
    return read(args.source, options)
