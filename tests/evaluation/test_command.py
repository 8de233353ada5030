"""End-to-end tests of `wanview eval`."""

import json
import math
from dataclasses import replace

import av
import numpy as np
import pytest
import torch
from PIL import Image

from support.tiny_models import FAMILIES, make_adapter, make_tiny_model, randomize_weights
from wanview.camera import orbit, save
from wanview.cli import main
from wanview.model_loaders import save_adapter, save_wan_checkpoint
from wanview.model_loaders.state_dict_io import save_safetensors
from wanview.models.latents.small_codec import SmallCodec
from wanview.training.data.dataset import write_scene
from wanview.training.data.synthetic.procedural import ProceduralDataset


@pytest.fixture
def eval_command(capsys):
    """A function that runs `wanview eval`, and returns its JSON report, or stderr if it fails."""

    def run_command(*arguments):
        status = main(["eval", *map(str, arguments)])
        stdout, stderr = capsys.readouterr()
        return stderr if status else json.loads(stdout.splitlines()[-1])

    return run_command


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """A directory with a dataset, a codec and a tiny OmniView model."""
    directory = tmp_path_factory.mktemp("model")
    for scene in ProceduralDataset(count=2, size=(48, 32), frames=12, clips=2):
        write_scene(directory / "data", scene)
    save_safetensors(directory / "codec", randomize_weights(SmallCodec()).state_dict(), {})
    model = make_tiny_model(FAMILIES["omni"])
    save_wan_checkpoint(model.config, model.wan.state_dict(), directory / "base")
    save_adapter(make_adapter(model), directory / "adapter")
    return directory


def save_solid_images(directory, colors_by_name, size=(32, 16)):
    directory.mkdir()
    for name, color in colors_by_name.items():
        Image.new("RGB", size, color).save(directory / f"{name}.png")
    return directory


def make_model_arguments(input_directory, output_directory, protocol):
    return (
        *("model", input_directory / "base", input_directory / "data"),
        *("--adapter", input_directory / "adapter", "--output", output_directory),
        *("--protocol", protocol, "--size", 32, 16, "--frames", 5, "--steps", 1, "--no-lpips"),
    )


def test_images_are_paired_in_natural_order(tmp_path, eval_command):
    actual = save_solid_images(tmp_path / "a", {"9": (51,) * 3, "10": (204,) * 3})
    expected = save_solid_images(tmp_path / "b", {"x": (0,) * 3, "y": (255,) * 3})
    report = eval_command("pictures", actual, expected, "--no-lpips")
    assert report["pictures"] == 2
    assert report["psnr"] == pytest.approx(20 * math.log10(5))


def test_lossless_video_scores_perfectly_against_its_frames(tmp_path, eval_command):
    colors = {index: (index, 7 * index, 200) for index in range(35)}
    with av.open(str(tmp_path / "clip.mkv"), "w") as container:
        stream = container.add_stream("ffv1", 16, width=32, height=16, pix_fmt="bgr0")
        for color in colors.values():
            pixels = np.full((16, 32, 3), color, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        container.mux(stream.encode())
    frame_directory = save_solid_images(tmp_path / "frames", colors)
    report = eval_command("pictures", tmp_path / "clip.mkv", frame_directory, "--no-lpips")
    assert report == pytest.approx({"pictures": 35, "psnr": 100, "ssim": 1})


def test_normals_ignores_background_and_requires_foreground(tmp_path, eval_command):
    actual = save_solid_images(tmp_path / "a", {"0": (191, 128, 238), "1": (255, 128, 128)})
    expected = save_solid_images(tmp_path / "b", {"0": (128, 128, 255), "1": (128, 128, 128)})
    report = eval_command("normals", actual, expected)
    assert report["normal_error_deg"] == pytest.approx(30, abs=0.5)
    assert "has no valid normals" in eval_command("normals", actual / "1.png", expected / "1.png")


@pytest.mark.parametrize(
    ("colors", "size", "expected_message"),
    [
        ({}, (32, 16), "contains no images"),
        ({"0": "red", "1": "red"}, (32, 16), "has 2 frames"),
        ({"0": "red"}, (16, 16), "Frame 0 is 16x16"),
    ],
)
def test_mismatched_images_are_rejected(tmp_path, eval_command, colors, size, expected_message):
    actual = save_solid_images(tmp_path / "a", colors, size)
    expected = save_solid_images(tmp_path / "b", {"0": "red"})
    assert expected_message in eval_command("pictures", actual, expected, "--no-lpips")


def test_cameras_accepts_files_without_image_size(tmp_path, eval_command):
    paths = (tmp_path / "a.json", tmp_path / "b.json")
    for path, distance in zip(paths, (1, 3), strict=True):
        poses = np.stack([np.eye(4)] * 2)
        poses[1, 0, 3] = distance
        frames = [{"transform_matrix": pose} for pose in poses.tolist()]
        path.write_text(json.dumps({"camera_angle_x": 1, "frames": frames}))
    assert eval_command("cameras", *paths)["scale"] == pytest.approx(3)
    assert eval_command("cameras", *paths, "--keep-scale")["translation_error"] == pytest.approx(2)


@pytest.mark.parametrize("solve_scale", [1, 7])
def test_cameras_reports_scale_error_of_short_dolly(tmp_path, eval_command, solve_scale):
    expected = orbit(5, sweep=0)
    forward_steps = torch.zeros(5, 4, 4, dtype=torch.float64)
    forward_steps[:, :3, 3] = torch.arange(5)[:, None] * expected.rotations[:, :, 2] / 2
    actual = replace(expected, c2w=expected.c2w + forward_steps / 40).scale(solve_scale)
    save(actual, tmp_path / "actual.json")
    save(replace(expected, c2w=expected.c2w + forward_steps), tmp_path / "expected.json")
    scores = eval_command("cameras", tmp_path / "actual.json", tmp_path / "expected.json")
    assert scores["scale_error"] == pytest.approx(39 / 40)
    assert scores["scale_unit"] == "subject_distance"


@pytest.mark.parametrize(
    ("indices", "first_number", "options"),
    [([0, 1, 3, 4], 0, ()), ([1, 2, 4], 1, ()), ([1, 2, 3], 1, ("--first-number", "1"))],
)
def test_cameras_pairs_solve_with_lost_frames(
    tmp_path, eval_command, indices, first_number, options
):
    expected = orbit(5, sweep=80)
    names = tuple(f"frame_{index + first_number:04d}.png" for index in indices)
    save(replace(expected[indices], names=names).scale(3), tmp_path / "solve", "colmap")
    save(expected, tmp_path / "expected.json")
    arguments = ("cameras", tmp_path / "solve", tmp_path / "expected.json")
    scores = eval_command(*arguments, *options)
    assert scores["lost_frames"] == sorted({0, 1, 2, 3, 4} - set(indices))
    assert scores["rotation_error_deg"] + scores["translation_error"] + scores["scale_error"] < 1e-6
    if options:
        assert "--first-number" in eval_command(*arguments)


@pytest.mark.parametrize(
    ("protocol", "sample_counts"),
    [("orbit", [2] * 6), ("photos", [8] * 3), ("follow", [4]), ("reshoot", [2])],
)
def test_model_writes_report_and_contact_sheet(
    input_directory, tmp_path, eval_command, protocol, sample_counts
):
    arguments = make_model_arguments(input_directory, tmp_path, protocol)
    arguments += ("--small-codec", input_directory / "codec")
    summary = eval_command(*arguments)
    report = json.loads((tmp_path / "report.json").read_text())
    assert summary["means"] == report["means"]
    assert [row["trials"] for row in summary["means"]] == sample_counts
    assert len(report["trials"]) == sum(sample_counts)
    assert report["settings"]["steps"] == 1
    assert Image.open(tmp_path / "sheet.png").height > 3 * 16 * sum(sample_counts) // 2
    assert "already holds a report" in eval_command(*arguments)


def test_model_reports_missing_and_unused_encoders(input_directory, tmp_path, eval_command):
    arguments = make_model_arguments(input_directory, tmp_path, "orbit")
    codec = input_directory / "codec"
    assert "with --text" in eval_command(*arguments, "--vae", codec)
    assert "wan_2.1_vae" in eval_command(*arguments, "--vae", codec, "--text", codec)
    unused_clip_vision = ("--small-codec", codec, "--clip-vision", codec)
    assert "Remove --clip-vision" in eval_command(*arguments, *unused_clip_vision)


def test_model_runs_both_experts_and_reports_baselines(input_directory, tmp_path, eval_command):
    for seed, name in enumerate(("high", "low")):
        model = make_tiny_model(FAMILIES["fun22"], seed=10 * seed)
        weights = model.wan.state_dict() | model.layers.state_dict()
        save_wan_checkpoint(model.config, weights, tmp_path / name)

    def evaluate_experts(output_name, *options):
        return eval_command(
            *("model", tmp_path / "high", input_directory / "data", "--protocol", "follow"),
            *("--small-codec", input_directory / "codec", "--output", tmp_path / output_name),
            *("--size", 32, 16, "--frames", 5, "--steps", 2, "--scenes", 1, "--no-lpips", *options),
        )

    assert "with --low-noise" in evaluate_experts("missing")
    (both,) = evaluate_experts("both", "--low-noise", tmp_path / "low")["means"]
    (high_only,) = evaluate_experts("high_only", "--low-noise", tmp_path / "high")["means"]
    assert both["wrong_camera_psnr"] != both["psnr"] != high_only["psnr"]
    assert both["copy_reference_psnr"] == high_only["copy_reference_psnr"]
