"""An unsupported ComfyUI logs one line, and starts without the node pack."""

import asyncio
import logging
import runpy
import sys
from types import SimpleNamespace

import pytest

from wanview.utils.filesystem import PACKAGE_ROOT


@pytest.fixture
def capture_load_error(comfy, tmp_path, caplog, monkeypatch):
    """A function that expects ComfyUI's loader to reject the pack, and returns the logged line."""
    import nodes

    def load_pack():
        (tmp_path / "pack").symlink_to(PACKAGE_ROOT)
        original_nodes = dict(nodes.NODE_CLASS_MAPPINGS)
        with caplog.at_level(logging.WARNING):
            assert not asyncio.run(nodes.load_custom_node(str(tmp_path / "pack")))
        assert original_nodes == nodes.NODE_CLASS_MAPPINGS
        (line,) = caplog.text.splitlines()
        return line

    monkeypatch.setattr(nodes, "EXTENSION_WEB_DIRS", {})
    monkeypatch.setattr(nodes, "LOADED_MODULE_DIRS", {})
    return load_pack


@pytest.mark.parametrize(
    ("attribute", "version", "expected_message"),
    [
        ("comfyui_version.__version__", "0.3.75", "ComfyUI 0.30.0 or later, and this is 0.3.75"),
        ("sys.version", "3.10.14 (main)", "Python 3.11 or later, and this is 3.10.14"),
        ("torch.__version__", "2.5.1+cu124", "torch 2.6 or later, and this is 2.5.1+cu124"),
    ],
)
def test_outdated_dependency_is_logged_with_both_versions(
    capture_load_error, monkeypatch, attribute, version, expected_message
):
    monkeypatch.setattr(attribute, version)
    assert f"WanView needs {expected_message}. Update" in capture_load_error()


@pytest.mark.parametrize(
    "attribute", ["comfy.quant_ops.QuantizedTensor", "comfy_api.latest.io.Autogrow"]
)
def test_missing_comfyui_api_is_logged_by_name(capture_load_error, monkeypatch, attribute):
    monkeypatch.delattr(attribute)
    line = capture_load_error()
    assert attribute.rpartition(".")[2] in line
    assert "Update WanView" in line


def test_comfyui_without_entrypoint_support_logs_minimum_version(monkeypatch, caplog):
    for name in ("execution", "folder_paths"):
        monkeypatch.setitem(sys.modules, name, SimpleNamespace())
    monkeypatch.delitem(sys.modules, "comfy_api.latest", raising=False)
    runpy.run_path(str(PACKAGE_ROOT / "__init__.py"))
    assert caplog.messages == ["WanView needs ComfyUI 0.30.0 or later. Update ComfyUI."]
