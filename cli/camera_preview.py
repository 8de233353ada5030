"""`wanview camera preview`: an overview image of a camera path, and a video of its view."""

import argparse
from pathlib import Path

from torch import Tensor

from ..camera import CameraError
from ..media.image_io import decode_image, open_image
from .camera_source import add_source_arguments, read_source


def configure_parser(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `wanview camera preview`."""
    add_source_arguments(parser)
    add_argument = parser.add_argument
    add_argument("output", type=Path, help="NAME.mp4; the overview image is saved as NAME.png")
    add_argument("--select", default="", help='the cameras to show, such as "0, 4-7, -1"')
    add_argument("--frames", type=int, help="resample the path to this frame count")
    add_argument("--photo", type=Path, help="the image from the first camera")
    add_argument("--depth", type=Path, help="the depth map of --photo, in which near is white")
    add_argument(
        "--resolution",
        type=int,
        help="the longer side in pixels; 0 uses the file's size",
    )
    add_argument("--force", action="store_true", help="overwrite the video and the image")


def run_command(args: argparse.Namespace) -> None:
    """Render the preview, and write its video and its overview image."""
    # Deferred, because every `wanview camera` command imports this module for its arguments.
    from ..camera.operators import resample, select
    from ..camera.plates import image_to_depth, plates
    from ..camera.previews import DEFAULT_RESOLUTION, preview

    video_path = args.output
    overview_path = video_path.with_suffix(".png")
    if video_path.suffix.lower() != ".mp4":
        raise CameraError(
            f"output must end in .mp4, got {video_path}. Use {video_path.with_suffix('.mp4')}."
        )
    for path in (video_path, overview_path):
        if path.exists() and not args.force:
            raise CameraError(f"{path} exists. Choose another name, or pass --force.")
    if args.depth and not args.photo:
        raise CameraError(f"--depth {args.depth} requires its image. Pass --photo as well.")

    source = read_source(args)
    cameras = select(source.cameras, source.map_selection(args.select))
    if args.frames is not None:
        cameras = resample(cameras, args.frames)
    depth = image_to_depth(_load_image(args.depth)) if args.depth else None
    reference_images = plates(_load_image(args.photo), depth=depth) if args.photo else []
    resolution = DEFAULT_RESOLUTION if args.resolution is None else args.resolution
    result = preview(cameras, reference_images, resolution)
    video_path.parent.mkdir(parents=True, exist_ok=True)
    result.save_video(video_path)
    result.save_picture(overview_path)
    print(f"Wrote {video_path} ({len(cameras)} frames) and {overview_path}.")


def _load_image(path: Path) -> Tensor:
    """Return the image as [1, H, W, 3 or 4], with values in [0, 1]."""
    with open_image(path, CameraError) as image:
        return decode_image(image)[None] / 255
