"""The wheel is complete, never replaces torch or numpy, and renders from where it is installed."""

import json
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from urllib.request import ProxyHandler, build_opener

import av
import pytest
from packaging.requirements import Requirement

import wanview
from wanview.comfy_client import local_server
from wanview.utils.filesystem import PACKAGE_ROOT

EXCLUDED_DIRECTORIES = (".ci", "benchmarks", "docs", "tests")


@pytest.fixture(scope="module")
def source_files():
    """The relative paths of the files in the checkout that the build may use."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=PACKAGE_ROOT, encoding="utf-8").split("\0")
    return [
        name
        for name in names
        if (PACKAGE_ROOT / name).is_file() and not name.startswith(EXCLUDED_DIRECTORIES)
    ]


@pytest.fixture(scope="module")
def site_directory(source_files, tmp_path_factory):
    """A directory with spaces and non-ASCII characters, in which pip has installed the wheel.

    The wheel is built from a clean copy, so that stale build output cannot hide a missing file.
    """
    source_directory = tmp_path_factory.mktemp("source")
    for name in source_files:
        (source_directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(PACKAGE_ROOT / name, source_directory / name)
    directory = tmp_path_factory.mktemp("site") / "Zoë's packages 3.11"
    command = [sys.executable, "-I", "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    command += ["--no-build-isolation", "--no-compile", "--target", directory, source_directory]
    subprocess.run(command, check=True)
    return directory


@pytest.fixture(scope="module")
def distribution(site_directory):
    (installed,) = metadata.distributions(path=[str(site_directory)])
    return installed


def test_wheel_contains_every_source_and_data_file(source_files, distribution):
    expected = {name for name in source_files if "/" in name} | {"__init__.py"}
    actual = {"/".join(path.parts[1:]) for path in distribution.files if path.parts[0] == "wanview"}
    assert actual == expected, "update [tool.setuptools] in pyproject.toml"


def test_requirements_cannot_replace_torch_or_numpy(distribution):
    for requirement in map(Requirement, distribution.requires):
        assert requirement.name not in ("torch", "torchvision", "torchaudio", "xformers")
        assert not requirement.specifier, requirement


def test_base_requirements_are_subset_of_comfyui_requirements(distribution):
    lines = (local_server.find_comfyui_directory() / "requirements.txt").read_text().splitlines()
    comfyui_packages = {Requirement(line).name.lower() for line in lines if line[:1].isalpha()}
    requirements = map(Requirement, distribution.requires)
    base_packages = {requirement.name for requirement in requirements if not requirement.marker}
    transitive_packages = {"typing_extensions", "urllib3"}  # of torch and of requests
    assert base_packages <= comfyui_packages | transitive_packages


def test_pyproject_versions_match_package_constants():
    pyproject = tomllib.loads((PACKAGE_ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert pyproject["project"]["version"] == wanview.__version__
    assert pyproject["project"]["requires-python"] == ">=" + wanview.MIN_VERSIONS["Python"]
    assert pyproject["tool"]["comfy"]["requires-comfyui"] == ">=" + wanview.MIN_VERSIONS["ComfyUI"]


def test_installed_wheel_serves_web_files_and_renders(site_directory, tmp_path, monkeypatch):
    installed_root = site_directory / "wanview"
    monkeypatch.setattr(local_server, "PACKAGE_ROOT", installed_root)
    with local_server.run_local_server(tmp_path / "Zoë's ComfyUI 0.30") as server:
        link = server.base_directory / "custom_nodes" / "wanview"
        assert link.resolve().is_relative_to(site_directory)
        assert "demo_orbit" in server.request_json("/workflow_templates")["wanview"]
        assert server.request_json("/workflow_templates/wanview/demo_orbit.json")["nodes"]
        editor_url = f"{server.url}/extensions/wanview/editor/editor.mjs"
        with build_opener(ProxyHandler({})).open(editor_url) as response:
            assert "javascript" in response.headers["Content-Type"]
        template_path = installed_root / "workflows" / "api" / "demo_orbit.json"
        server.run_workflow(json.loads(template_path.read_bytes()))
    video_paths = list((server.base_directory / "output").rglob("*.mp4"))
    assert len(video_paths) == 2
    for path in video_paths:
        with av.open(path) as video:
            assert video.streams.video[0].frames == 33
