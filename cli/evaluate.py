"""`wanview eval`: compute metrics. Every subcommand ends its output with one line of JSON."""

import argparse
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from .. import camera
from ..camera.cameras import validate_size
from ..camera.geometry.pose_errors import (
    compute_pose_errors,
    compute_scale_errors,
    find_frame_indices,
)
from ..camera.geometry.scene_estimation import get_subject_distance
from ..demo import models as demo
from ..model_loaders import load_adapter, load_model
from ..models import CameraControlModel, LatentCodec, ModelError, SamplingConfig
from ..training.data.dataset import Dataset
from ..training.encoders import EncoderLoader
from ..training.evaluation.compare_files import compare_images, compare_normals
from ..training.evaluation.contact_sheet import ContactSheet
from ..training.evaluation.demo_long_shots import evaluate_long_shots
from ..training.evaluation.demo_models import DEFAULT_SCENE_COUNT, evaluate_demo_model
from ..training.evaluation.metrics import (
    Metric,
    Scores,
    average_scores,
    compute_psnr,
    compute_ssim,
)
from ..training.evaluation.pipeline import EvaluationPipeline
from ..training.evaluation.protocols import PROTOCOLS
from ..training.evaluation.runner import EvaluationResult, ProtocolEvaluator, summarize_results
from ..training.model import ADAPTER_FILE, BASE_FILE
from ..training.process_group import DistributedContext, init_distributed
from ..training.recipe import EncodersConfig, MachineConfig
from .arguments import add_size_argument, get_specified_options, parse_positive_int

_REPORT_FILENAME = "report.json"
_SHEET_FILENAME = "sheet.png"

JsonObject = dict[str, Any]


def configure_parser(parser: argparse.ArgumentParser) -> None:
    """Add the `pictures`, `normals`, `cameras`, `model`, `demo` and `long` subcommands."""
    subparsers = parser.add_subparsers(required=True)

    def add_subcommand(
        name: str, handler: Callable[[argparse.Namespace], JsonObject], help_text: str
    ) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(name, help=help_text, description=help_text)
        subparser.set_defaults(handler=handler)
        return subparser

    frames_help = "an image, a directory of images or a video"
    images_parser = add_subcommand("pictures", _evaluate_images, "compute PSNR, SSIM and LPIPS")
    _add_comparison_arguments(images_parser, frames_help)
    _add_lpips_arguments(images_parser)

    normals_parser = add_subcommand("normals", _evaluate_normals, "compute normal angle errors")
    _add_comparison_arguments(normals_parser, frames_help)

    cameras_parser = add_subcommand("cameras", _evaluate_cameras, "compute camera pose errors")
    _add_comparison_arguments(cameras_parser, "a camera file")
    cameras_parser.add_argument(
        "--keep-scale", action="store_true", help="skip scale alignment: the units are the same"
    )
    cameras_parser.add_argument(
        "--first-number",
        type=int,
        help="the number in the first frame's image name, if the solve lost frames at an end",
    )

    model_parser = add_subcommand("model", _evaluate_model, "run a paper's protocol on a dataset")
    _add_model_arguments(model_parser)
    _add_protocol_arguments(model_parser)
    _add_lpips_arguments(model_parser)

    demo_parser = add_subcommand("demo", _evaluate_demo, "score the demo models on held-out scenes")
    _add_demo_arguments(demo_parser)
    demo_parser.add_argument("--sheet", type=Path, help="write a contact sheet to this PNG file")

    long_parser = add_subcommand("long", _evaluate_long, "score the demo models on 4-window shots")
    _add_demo_arguments(long_parser)


def run_command(args: argparse.Namespace) -> None:
    """Run the selected subcommand, and print its result."""
    print(json.dumps(args.handler(args)))


def _add_comparison_arguments(parser: argparse.ArgumentParser, help_text: str) -> None:
    parser.add_argument("actual", type=Path, help=help_text)
    parser.add_argument("expected", type=Path, help=help_text)


def _add_lpips_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--vgg", type=Path, help="VGG16 weights for LPIPS; avoids a 528 MB download")
    group.add_argument("--no-lpips", action="store_true", help="skip LPIPS")


def _add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("base", type=Path, help="a Wan checkpoint")
    add_argument("--adapter", type=Path, help="required unless the checkpoint has camera layers")
    add_argument("--low-noise", type=Path, help="the low-noise expert, if BASE is one of two")
    add_argument("--low-noise-adapter", type=Path, help="the adapter of --low-noise")
    codec_group = parser.add_mutually_exclusive_group(required=True)
    codec_group.add_argument("--vae", type=Path, help="Wan 2.1's VAE")
    codec_group.add_argument("--small-codec", type=Path, help="a small codec instead of the VAE")
    add_argument("--text", type=Path, help="the umT5 text encoder; optional with --small-codec")
    add_argument("--clip-vision", type=Path, help="CLIP ViT-H, if the base model uses it")
    add_argument("--steps", type=parse_positive_int, help="default: the model's setting")
    add_argument("--cfg", type=float, help="default: the model's setting")
    add_argument("--prompt", help="use this prompt instead of each scene's caption")
    add_argument("--seed", type=int, default=0, help="the noise seed")


def _add_protocol_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("data", type=Path, help="a dataset directory")
    add_argument("--protocol", choices=PROTOCOLS, required=True)
    add_argument(
        "--output",
        type=Path,
        required=True,
        help=f"a new directory for {_REPORT_FILENAME} and {_SHEET_FILENAME}",
    )
    add_argument(
        "--views",
        type=parse_positive_int,
        nargs="+",
        help="the numbers of input views (default: as in the paper)",
    )
    add_argument("--scenes", type=parse_positive_int, help="the maximum number of scenes")
    add_size_argument(parser, "the render size (default: as trained)")
    add_argument(
        "--frames", type=parse_positive_int, help="the maximum clip length (default: as trained)"
    )


def _add_demo_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("--seed", type=int, default=0, help="the seed of the procedural scenes")
    add_argument("--scenes", type=parse_positive_int, default=DEFAULT_SCENE_COUNT)
    add_argument("--runs", type=Path, nargs="+", help="score these runs of the demo recipes")


def _create_metrics(args: argparse.Namespace, device: torch.device) -> dict[str, Metric]:
    metrics: dict[str, Metric] = {"psnr": compute_psnr, "ssim": compute_ssim}
    if not args.no_lpips:
        from ..training.evaluation.lpips import LPIPSMetric  # torchvision takes seconds to import

        metrics["lpips_vgg"] = LPIPSMetric(args.vgg, device)
    return metrics


def _evaluate_images(args: argparse.Namespace) -> JsonObject:
    with init_distributed(MachineConfig()) as context:
        scores = compare_images(args.actual, args.expected, _create_metrics(args, context.device))
    return {"pictures": len(scores), **average_scores(scores)}


def _evaluate_normals(args: argparse.Namespace) -> JsonObject:
    scores = compare_normals(args.actual, args.expected)
    return {"pictures": len(scores), **average_scores(scores)}


def _evaluate_cameras(args: argparse.Namespace) -> JsonObject:
    # Only poses are compared, so any size serves for a file that specifies none.
    actual = camera.load(args.actual, size=(1, 1))
    expected = camera.load(args.expected, size=(1, 1))
    indices = find_frame_indices(actual, expected, args.first_number)
    order = sorted(range(len(indices)), key=indices.__getitem__)
    lost_frames = sorted(set(range(len(expected))) - set(indices))
    actual = actual[order]
    expected = expected[sorted(indices)]
    scores = compute_pose_errors(actual, expected, fit_scale=not args.keep_scale)
    actual_distance = get_subject_distance(actual)
    expected_distance = get_subject_distance(expected)
    scale_unit = "world"
    if actual_distance and expected_distance and not args.keep_scale:
        actual = actual.scale(expected_distance / actual_distance)
        scale_unit = "subject_distance"
    scores |= compute_scale_errors(actual, expected)
    return {"cameras": len(actual), "lost_frames": lost_frames, **scores, "scale_unit": scale_unit}


def _evaluate_model(args: argparse.Namespace) -> JsonObject:
    """Run a protocol on a dataset, and write the report and the contact sheet."""
    report_path = args.output / _REPORT_FILENAME
    if report_path.exists():
        raise FileExistsError(f"{args.output} already holds a report. Use another --output.")
    dataset = Dataset(args.data)
    protocol = PROTOCOLS[args.protocol]
    protocol = replace(protocol, views=tuple(args.views or protocol.views))
    args.output.mkdir(parents=True, exist_ok=True)
    with init_distributed(MachineConfig()) as context:
        pipeline = _load_pipeline(args, context)
        metrics = _create_metrics(args, context.device)
    size = validate_size(args.size or pipeline.model.family.size)
    frame_count = args.frames or pipeline.model.family.frames
    evaluator = ProtocolEvaluator(pipeline, protocol, size, frame_count, metrics)
    scene_count = min(args.scenes or len(dataset), len(dataset))
    results, skipped = evaluator.evaluate_scenes(dataset, scene_count)

    resolved_settings = {"size": size, "frames": frame_count, "views": protocol.views}
    report = {
        "settings": _settings_to_json(args, pipeline.sampling) | resolved_settings,
        "means": summarize_results(results),
        "skipped": skipped,
        "trials": [_result_to_json(result) for result in results],
    }
    report_path.write_text(json.dumps(report, indent=1, default=str), encoding="utf-8")
    evaluator.contact_sheet.save(args.output / _SHEET_FILENAME)
    return {"means": report["means"], "skipped": len(skipped)}


def _settings_to_json(args: argparse.Namespace, sampling: SamplingConfig) -> JsonObject:
    """Return the "settings" object of report.json."""
    return {
        "base": args.base,
        "data": args.data,
        "adapter": args.adapter,
        "low_noise": args.low_noise,
        "low_noise_adapter": args.low_noise_adapter,
        "protocol": args.protocol,
        "output": args.output,
        "vae": args.vae,
        "small_codec": args.small_codec,
        "text": args.text,
        "clip_vision": args.clip_vision,
        "views": args.views,
        "scenes": args.scenes,
        "size": args.size,
        "frames": args.frames,
        "steps": sampling.steps,
        "cfg": sampling.cfg,
        "prompt": args.prompt,
        "seed": args.seed,
        "vgg": args.vgg,
        "no_lpips": args.no_lpips,
        "shift": sampling.shift,
        "solver": sampling.solver,
    }


def _result_to_json(result: EvaluationResult) -> JsonObject:
    """Return one item of the "trials" array of report.json."""
    return {
        "scene": result.scene,
        "group": result.group,
        "views": result.views,
        "scores": result.scores,
    }


def _load_pipeline(args: argparse.Namespace, context: DistributedContext) -> EvaluationPipeline:
    """Load the model, and check that the specified encoders are the ones that it needs."""
    if args.vae and not args.text:
        raise ModelError("--vae requires a text encoder. Specify the umT5 file with --text.")
    encoders_config = EncodersConfig(
        vae=args.vae,
        small_codec=args.small_codec,
        text=args.text,
        clip_vision=args.clip_vision,
        blank_text=None if args.text else 1,
    )
    encoders = EncoderLoader(encoders_config, context.device, context.dtype)
    model = load_model(args.base, args.adapter, context.dtype, context.device)
    family = model.family
    uses_clip_vision = family.checkpoint.uses_clip_vision(model.config)
    if uses_clip_vision and not args.clip_vision:
        raise ModelError(f"This {family.title} model uses CLIP vision. Specify --clip-vision.")
    if args.clip_vision and not uses_clip_vision:
        raise ModelError(f"This {family.title} model does not use CLIP. Remove --clip-vision.")
    encoders.validate_files(model.config, family)
    sampling = replace(family.sampling, **get_specified_options(args, "steps", "cfg"))
    low_noise = _load_low_noise_expert(args, model, context)
    return EvaluationPipeline(model, encoders, sampling, args.seed, args.prompt, low_noise)


def _load_low_noise_expert(
    args: argparse.Namespace, model: CameraControlModel, context: DistributedContext
) -> CameraControlModel | None:
    """Load the second expert of `model`, or return None if its family is a single model."""
    title = model.family.title
    if not model.family.checkpoint.expert_boundary:
        if args.low_noise or args.low_noise_adapter:
            raise ModelError(f"{title} is one model. Remove --low-noise and --low-noise-adapter.")
        return None
    if not args.low_noise:
        raise ModelError(
            f"{title} is two models. Specify the high-noise one as BASE, and the other with "
            "--low-noise."
        )
    expert = load_model(args.low_noise, args.low_noise_adapter, context.dtype, context.device)
    if (expert.family.name, expert.config) != (model.family.name, model.config):
        raise ModelError(
            f"--low-noise {args.low_noise} is {expert.family.title} ({expert.config}), but BASE is "
            f"{title} ({model.config}). Specify the two experts of one model."
        )
    return expert


def _evaluate_demo(args: argparse.Namespace) -> JsonObject:
    sheet = ContactSheet()
    report = _score_demo_models(args, partial(evaluate_demo_model, sheet=sheet))
    if args.sheet:
        sheet.save(args.sheet)
    return report


def _evaluate_long(args: argparse.Namespace) -> JsonObject:
    return _score_demo_models(args, evaluate_long_shots)


def _score_demo_models(
    args: argparse.Namespace,
    score_model: Callable[[CameraControlModel, LatentCodec, int, int], Scores],
) -> JsonObject:
    """Apply `score_model` to each bundled model, or to each training run in `--runs`."""
    model_paths = {name: demo.files(name) for name in demo.MODEL_NAMES}
    if args.runs:
        model_paths = {str(run): (run / BASE_FILE, run / ADAPTER_FILE) for run in args.runs}
    models = {
        name: load_model(base_path, load_adapter(adapter_path))
        for name, (base_path, adapter_path) in model_paths.items()
    }
    codec = demo.codec()
    report = {"seed": args.seed, "scenes": args.scenes}
    for name, model in models.items():
        scores = score_model(model, codec, args.seed, args.scenes)
        report[name] = {metric: round(value, 3) for metric, value in scores.items()}
    return report
