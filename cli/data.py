"""`wanview data`: fetch, render, import, caption and check training data."""

import argparse
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ..training.data import captions, objaverse
from ..training.data.builder import SOURCE_ERRORS, SceneBuildJob, log_scene_problem, run_jobs
from ..training.data.dataset import Dataset
from ..training.data.importers import IMPORTERS, ImportOptions, create_import_jobs
from ..training.data.integrity import check_scene, find_ignored_directories
from ..training.data.scene import DataError
from ..training.data.synthetic.procedural import ProceduralDataset
from ..training.data.synthetic.trajectories import EVALUATION_FRAMES, MOTION_TYPES
from .arguments import (
    add_size_argument,
    get_specified_options,
    parse_positive_float,
    parse_positive_int,
)

# The keys of the JSON line that `check` prints, and of the line that the other subcommands print.
_CHECK_COUNT_KEYS = (
    *("scenes", "clips", "frames"),
    *("moving", "metric", "captioned", "with_normals", "failed"),
)
_WRITE_COUNT_KEYS = ("written", "kept", "failed")
_COMMON_RENDER_OPTIONS = ("size", "frames", "clips", "seed")


def configure_parser(parser: argparse.ArgumentParser) -> None:
    """Add the `fetch`, `render`, `import`, `caption` and `check` subcommands."""
    subparsers = parser.add_subparsers(dest="action", required=True)
    for name, help_text, add_arguments, handler in (
        ("fetch", "download Objaverse objects", _add_fetch_arguments, _run_fetch),
        ("render", "render meshes or procedural scenes", _add_render_arguments, _run_render),
        ("import", "import posed images or video", _add_import_arguments, _run_import),
        ("caption", "caption with a vision-language model", _add_caption_arguments, _run_caption),
        ("check", "read a dataset and report its errors", _add_check_arguments, _run_check),
    ):
        subparser = subparsers.add_parser(name, help=help_text, description=help_text)
        add_arguments(subparser)
        subparser.add_argument(
            "--shard",
            type=_parse_shard,
            default=slice(None),
            metavar="I/N",
            help="process every Nth scene, starting at index I, to split the work among processes",
        )
        subparser.set_defaults(handler=handler)


def run_command(args: argparse.Namespace) -> int:
    """Run the subcommand and print its counts as JSON. The exit status is 1 if a scene failed."""
    counts = args.handler(args)
    keys = _CHECK_COUNT_KEYS if args.action == "check" else _WRITE_COUNT_KEYS
    print(json.dumps({key: counts[key] for key in keys}))
    return int(counts["failed"] > 0)


def _add_fetch_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("count", type=parse_positive_int, metavar="COUNT", help="the number of objects")
    add_argument("--out", type=Path, required=True, help="the directory to download to")
    add_argument(
        "--licenses",
        nargs="+",
        choices=objaverse.LICENSES,
        default=objaverse.DEFAULT_LICENSES,
        help=f"the accepted licenses (default: {' '.join(objaverse.DEFAULT_LICENSES)})",
    )


def _run_fetch(args: argparse.Namespace) -> Counter[str]:
    objects = objaverse.select_objects(args.count, args.licenses, args.out)
    return objaverse.download_objects(objects[args.shard], args.out)


def _add_render_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("meshes", nargs="*", type=Path, help="GLB, glTF or OBJ files, or directories")
    add_argument("--out", type=Path, required=True, help="the dataset directory to add to")
    add_argument(
        "--procedural",
        type=parse_positive_int,
        metavar="COUNT",
        help="render this many scenes of simple shapes instead of meshes",
    )
    add_argument(
        "--motion",
        choices=("mixed", *MOTION_TYPES, "evaluation"),
        help="the camera motion for meshes (default: mixed, which samples either training motion)",
    )
    add_size_argument(parser, "the frame size (default: 448; procedural 64)")
    add_argument(
        "--frames",
        type=parse_positive_int,
        help="frames per clip (default: 129; evaluation 61; procedural 33)",
    )
    add_argument(
        "--clips", type=parse_positive_int, help="camera paths per scene (default: 1; procedural 4)"
    )
    add_argument("--seed", type=int, default=0)
    add_argument("--up", choices=("y", "z"), help="the meshes' up axis (default: y, as in glTF)")
    add_argument(
        "--moving",
        type=float,
        metavar="FRACTION",
        help="the fraction of procedural scenes with moving shapes (default: 0)",
    )
    add_argument(
        "--held-out",
        action="store_true",
        default=None,
        help="use the evaluation split of the procedural scenes",
    )


def _run_render(args: argparse.Namespace) -> Counter[str]:
    if bool(args.meshes) == bool(args.procedural):
        received = "both" if args.meshes else "neither"
        raise DataError(f"Specify either meshes or --procedural COUNT, got {received}.")
    return _render_procedural_scenes(args) if args.procedural else _render_meshes(args)


def _render_procedural_scenes(args: argparse.Namespace) -> Counter[str]:
    _reject_options(args, "motion", "up", context="procedural scenes")
    options = get_specified_options(args, *_COMMON_RENDER_OPTIONS, "moving", "held_out")
    dataset = ProceduralDataset(count=args.procedural, **options)
    indices = range(len(dataset))[args.shard]
    scenes = (dataset[index] for index in indices)
    jobs = (
        SceneBuildJob(scene.name, [], scene.version, partial(replace, scene)) for scene in scenes
    )
    return run_jobs(jobs, args.out, total=len(indices))


def _render_meshes(args: argparse.Namespace) -> Counter[str]:
    # Imported here, because only meshes need trimesh and OpenGL.
    from ..training.data.synthetic.mesh_scenes import MeshRenderConfig, create_mesh_jobs

    _reject_options(args, "moving", "held_out", context="meshes")
    options = get_specified_options(args, *_COMMON_RENDER_OPTIONS, "motion", "up")
    if args.motion == "evaluation":
        _reject_options(args, "clips", context="the three evaluation orbits")
        options.setdefault("frames", EVALUATION_FRAMES)
    jobs = create_mesh_jobs(args.meshes, MeshRenderConfig(**options))
    return run_jobs(jobs[args.shard], args.out)


def _add_import_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("kind", choices=IMPORTERS)
    add_argument("source", type=Path, help="one scene's file or directory, or a parent directory")
    add_argument("--out", type=Path, required=True, help="the dataset directory to add to")
    add_argument("--media", type=Path, help="the images or videos, if not stored with the cameras")
    add_argument(
        "--max-side",
        type=parse_positive_int,
        help=f"downscale larger frames (default: {ImportOptions.max_side})",
    )
    add_argument(
        "--metres-per-unit", type=parse_positive_float, metavar="M", help="the scale of every scene"
    )
    add_argument("--scales", type=Path, metavar="JSON", help="meters per unit, by scene name")
    add_argument(
        "--subject-distance", type=parse_positive_float, metavar="D", help="in the source's units"
    )
    add_argument("--fps", type=parse_positive_float, help="a capture's frame rate (default: 16)")
    add_argument(
        "--focal-length",
        type=parse_positive_float,
        metavar="MM",
        help="for multicam, if no directory name specifies it",
    )
    add_argument("--static", action="store_true", default=None, help="mark videos as static scenes")
    add_argument("--moving", action="store_true", default=None, help="mark captures as dynamic")


def _run_import(args: argparse.Namespace) -> Counter[str]:
    _reject_options(args, *IMPORTERS[args.kind].unused_options, context=f"the kind {args.kind}")
    option_names = (field.name for field in fields(ImportOptions))
    options = ImportOptions(**get_specified_options(args, *option_names))
    jobs = create_import_jobs(args.kind, args.source, options)
    return run_jobs(jobs[args.shard], args.out, jpeg=True)


def _add_caption_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("dataset", type=Path)
    add_argument(
        "--model",
        default=captions.DEFAULT_MODEL,
        help="a model name or directory (default: %(default)s)",
    )
    add_argument("--prompt", help="the instruction for the model")
    add_argument("--views", type=parse_positive_int, help="input frames per scene (default: 4)")
    add_argument("--max-tokens", type=parse_positive_int, help="default: 160")
    add_argument("--device", help="default: the GPU, if there is one")
    add_argument("--replace", action="store_true", help="overwrite existing captions")


def _run_caption(args: argparse.Namespace) -> Counter[str]:
    dataset = Dataset(args.dataset)
    options = get_specified_options(args, "prompt", "views", "max_tokens")
    captioner: captions.SceneCaptioner | None = None  # loaded when a scene first needs it
    counts: Counter[str] = Counter()
    for index in _iterate_shard(dataset, args.shard):
        scene_directory = dataset.get_scene_directory(index)
        if captions.has_caption(scene_directory) and not args.replace:
            counts["kept"] += 1
            continue
        captioner = captioner or captions.SceneCaptioner(args.model, args.device)
        try:
            caption = captioner.generate_caption(dataset[index], **options)
            captions.write_caption(scene_directory, caption)
            counts["written"] += 1
        except DataError as error:
            log_scene_problem(scene_directory.name, error)
            counts["failed"] += 1
    return counts


def _add_check_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--quick", action="store_true", help="decode only four frames of each clip")


def _run_check(args: argparse.Namespace) -> Counter[str]:
    dataset = Dataset(args.dataset)
    for name, reason in find_ignored_directories(dataset.root):
        log_scene_problem(name, reason)
    counts: Counter[str] = Counter()
    for index in _iterate_shard(dataset, args.shard):
        try:
            counts.update(check_scene(dataset[index], quick=args.quick))
        except SOURCE_ERRORS as error:
            log_scene_problem(dataset.get_scene_directory(index).name, error)
            counts["failed"] += 1
    return counts


def _iterate_shard(dataset: Dataset, shard: slice) -> Iterable[int]:
    """Iterate over the scene indices in `shard`, with a progress bar."""
    return tqdm(range(len(dataset))[shard], unit="scene", disable=None)


def _reject_options(args: argparse.Namespace, *names: str, context: str) -> None:
    """Raise if any of the options `names` is specified, since it has no effect on `context`."""
    for name in get_specified_options(args, *names):
        raise DataError(f"--{name.replace('_', '-')} does not apply to {context}. Remove it.")


def _parse_shard(text: str) -> slice:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) < int(count)):
        raise argparse.ArgumentTypeError(f"expected I/N with I < N, such as 0/8, got {text!r}")
    return slice(int(index), None, int(count))
