"""`wanview doctor` on the real ComfyUI, with valid, unrelated and corrupt model files."""

import json
import math
import shlex
import shutil
import struct
import subprocess
from typing import NamedTuple

import pytest
import torch
from safetensors.torch import load_file, save_file

from support.comfyui import make_model_path, save_model
from support.golden_vectors import GoldenVectors
from support.tiny_models import FAMILIES, make_tiny_model
from wanview import __version__
from wanview.cli import main
from wanview.comfy_client.local_server import find_comfyui_directory
from wanview.model_loaders.adapter import get_base_shapes
from wanview.model_loaders.detection import describe_model_file
from wanview.models import WanConfig
from wanview.utils.filesystem import PACKAGE_ROOT


class DoctorReport(NamedTuple):
    exit_status: int
    lines: list[str]
    problems: list[str]


@pytest.fixture
def run_doctor(tmp_path, capsys):
    """A function that runs the command with `tmp_path` as ComfyUI's base directory."""

    def run_command(*options, comfyui_directory=None):
        comfyui_directory = comfyui_directory or find_comfyui_directory()
        arguments = ["--comfyui", comfyui_directory, "--base-directory", tmp_path, *options]
        exit_status = main(["doctor", *map(str, arguments)])
        lines = capsys.readouterr().out.splitlines()
        return DoctorReport(exit_status, lines, [line for line in lines if line.startswith("!")])

    (tmp_path / "custom_nodes").mkdir()
    return run_command


def install_pack(base_directory, name):
    (base_directory / "custom_nodes" / name).symlink_to(PACKAGE_ROOT)


def find_unique_line(lines, text):
    """Return the line that contains `text`, and fail unless there is exactly one."""
    (line,) = (line for line in lines if text in line)
    return line


def test_report_lists_system_and_family_of_each_model(run_doctor, tmp_path):
    install_pack(tmp_path, "ComfyUI-WanView")
    save_model(tmp_path, "fun", make_tiny_model(FAMILIES["fun"]))
    omni_model = make_tiny_model(FAMILIES["omni"])
    save_model(tmp_path / "disque é", "omni", omni_model, base_name="t2v.sft")
    overlay_path = make_model_path(tmp_path, "wanview", "re")
    GoldenVectors("redirector").save_weights("overlay", overlay_path)
    torch.save(load_file(overlay_path), overlay_path.with_suffix(".ckpt"))
    save_file({"img_in.weight": torch.ones(2)}, make_model_path(tmp_path, "unet", "flux"))
    config_path = tmp_path / "extra.yaml"
    config_path.write_text(
        "disk:\n  base_path: disque é/models\n  diffusion_models: diffusion_models\n"
        "  wanview: wanview\n",
        encoding="utf-8",
    )
    exit_status, lines, problems = run_doctor("--extra-model-paths-config", config_path)
    assert problems == []
    assert exit_status == 0
    for text in (f"WanView {__version__}", f"torch {torch.__version__}", "SageAttention:", "NCCL:"):
        find_unique_line(lines, text)
    assert "flash" in find_unique_line(lines, "Wan's 128-wide heads in float32")
    assert "flash" in find_unique_line(lines, "OmniView's 256-wide heads in float32")
    assert "ComfyUI-WanView" in find_unique_line(lines, "It loads WanView")
    assert "Fun Camera: 2 blocks" in find_unique_line(lines, "fun.safetensors")
    find_unique_line(lines, "omni.safetensors: Plain Wan")
    find_unique_line(lines, "omni.safetensors: OmniView adapter, for t2v.sft")
    find_unique_line(lines, "re.safetensors: ReDirector overlay")
    find_unique_line(lines, "re.ckpt: ReDirector overlay")
    assert find_unique_line(lines, "unet").endswith("(1 not Wan's)")


def test_each_invalid_model_file_is_one_problem(run_doctor, tmp_path):
    install_pack(tmp_path, "wanview")
    save_model(tmp_path, "good", make_tiny_model(FAMILIES["fun"]))
    valid_path = make_model_path(tmp_path, "diffusion_models", "good")
    valid_path.with_stem("short").write_bytes(valid_path.read_bytes()[:-9])
    valid_path.with_name("html.ckpt").write_text("<html>\nSign in\n</html>")
    valid_path.with_stem("dangling").symlink_to(tmp_path / "unmounted")
    shutil.copy(valid_path, valid_path.with_stem("shard-00001-of-00002"))
    save_file(load_file(valid_path), valid_path.with_stem("bad_config"), {"config": "[]"})
    newer_path = make_model_path(tmp_path, "wanview", "newer")
    save_file({}, newer_path, {"wanview_adapter": '{"version": 2}'})
    exit_status, lines, problems = run_doctor()
    assert exit_status == 1
    assert len(problems) == 6
    assert "truncated" in find_unique_line(problems, "short.safetensors")
    assert "00002-of-00002.safetensors is missing" in find_unique_line(problems, "shard-")
    assert "Update WanView" in find_unique_line(problems, "newer.safetensors")
    assert "Fun Camera" in find_unique_line(lines, "good.safetensors")


def test_suggested_command_links_pack_and_duplicate_is_reported(run_doctor, tmp_path):
    (problem,) = run_doctor().problems
    subprocess.run(shlex.split(problem.partition("Link it there: ")[2]), check=True)
    assert (tmp_path / "custom_nodes" / "wanview").resolve() == PACKAGE_ROOT
    install_pack(tmp_path, "old.disabled")
    assert run_doctor().exit_status == 0
    install_pack(tmp_path, "old")
    assert "installed 2 times" in run_doctor().problems[0]


@pytest.mark.parametrize("name", ["wanview copy", "caméra"])
def test_directory_name_that_comfyui_cannot_serve_is_reported(run_doctor, tmp_path, name):
    install_pack(tmp_path, name)
    (problem,) = run_doctor().problems
    assert f"'{name}'. Rename" in problem


def test_wrong_directory_or_invalid_config_is_one_problem(run_doctor, tmp_path):
    (problem,) = run_doctor(comfyui_directory=tmp_path).problems
    assert "There is no ComfyUI" in problem
    config_path = tmp_path / "extra.yaml"
    config_path.write_text("disk:\n\tbase_path: [")
    (problem,) = run_doctor("--extra-model-paths-config", config_path).problems
    assert "extra.yaml" in problem
    assert "line 2" in problem


def test_14b_model_is_identified_from_header_alone(tmp_path):
    """Use a sparse file that is larger than the memory of most machines."""
    config = WanConfig(5120, 13824, 40, 40, 36, uses_clip=True)
    header = {}
    data_size = 0
    for key, shape in get_base_shapes(config).items():
        offset = data_size
        data_size += 4 * math.prod(shape)
        header[key] = {"dtype": "F32", "shape": shape, "data_offsets": [offset, data_size]}
    encoded_header = json.dumps(header).encode()
    path = tmp_path / "14B.safetensors"
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(encoded_header)) + encoded_header)
        file.truncate(file.tell() + data_size)
    assert describe_model_file(path) == f"Plain Wan, for an adapter: {config}"
    path.unlink()
