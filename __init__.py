"""WanView: render any camera move on Wan video models."""

# This file must import on an unsupported Python or ComfyUI, so that it can report the version.
import logging
import re
import sys
from pathlib import Path
from typing import Any

__version__ = "0.1.0"
MIN_VERSIONS = {"ComfyUI": "0.30.0", "Python": "3.11", "torch": "2.6"}
WEB_DIRECTORY = "web"

_logger = logging.getLogger(__name__)


async def comfy_entrypoint() -> Any:
    """Return the extension. ComfyUI logs an error from here as one line, and skips the pack.

    The imports are deferred so that the library works without ComfyUI.
    """
    from comfyui_version import __version__ as comfyui_version

    if version_error := get_version_error(comfyui_version):
        raise RuntimeError(version_error)
    if directory_error := get_directory_name_error(Path(__file__).parent):
        _logger.warning(directory_error)
    try:
        from .nodes import WanViewExtension

        return WanViewExtension()
    except (ImportError, AttributeError, TypeError) as error:
        _logger.debug("WanView failed to load", exc_info=True)
        raise RuntimeError(
            f"WanView {__version__} needs something that this ComfyUI {comfyui_version} lacks "
            f"({error}). Update WanView, and install ComfyUI's requirements.txt."
        ) from error


def get_version_error(comfyui_version: str) -> str:
    """Return a message naming each of ComfyUI, Python and torch that is too old, or ""."""
    import torch

    installed_versions = {
        "ComfyUI": comfyui_version,
        "Python": sys.version.split()[0],
        "torch": torch.__version__,
    }
    return " ".join(
        f"WanView needs {name} {MIN_VERSIONS[name]} or later, and this is {version}. Update {name}."
        for name, version in installed_versions.items()
        if _parse_version(version) < _parse_version(MIN_VERSIONS[name])
    )


def get_directory_name_error(pack_directory: Path) -> str:
    """Return a message if ComfyUI's web server cannot serve `pack_directory`, or ""."""
    if pack_directory.name.isascii() and " " not in pack_directory.name:
        return ""
    return (
        f"ComfyUI cannot serve WanView's editor, help or templates from '{pack_directory.name}'. "
        "Rename that directory in plain ASCII, without spaces."
    )


def _parse_version(version: str) -> list[int]:
    return [int(component) for component in re.findall(r"\d+", version)]


# A ComfyUI that predates `comfy_entrypoint` would only log that it skipped this directory.
if {"execution", "folder_paths"} <= sys.modules.keys() and "comfy_api.latest" not in sys.modules:
    _logger.error("WanView needs ComfyUI %s or later. Update ComfyUI.", MIN_VERSIONS["ComfyUI"])
