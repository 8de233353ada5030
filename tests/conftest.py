"""Fixtures and settings for the whole test suite."""

import importlib.util
import os
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from support import comfyui, stubs
from wanview.comfy_client.local_server import run_local_server

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads this when it is first imported

# Triton crashes the process if it is first imported after Mesa has loaded its own LLVM.
if importlib.util.find_spec("triton"):
    importlib.import_module("triton")

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def comfy():
    """The base directory of the real ComfyUI, which is importable in this process."""
    return comfyui.import_comfyui()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real ComfyUI server on loopback, with the stub nodes, shared by all tests."""
    base_directory = tmp_path_factory.mktemp("server")
    (base_directory / "custom_nodes").mkdir()
    (base_directory / "custom_nodes" / "stubs").symlink_to(Path(stubs.__file__).parent)
    with run_local_server(base_directory, cpu=comfyui.DEVICE == "cpu") as local_server:
        yield local_server


@pytest.fixture(scope="session")
def real_data():
    """The directory of optional real cameras and photos, which are not in the repository."""
    directory = Path(__file__).parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("needs the real sample files in ../shared/data")
    return directory


@pytest.fixture
def inference(comfy):
    """Inference mode, in which ComfyUI executes nodes."""
    with torch.inference_mode():
        yield
