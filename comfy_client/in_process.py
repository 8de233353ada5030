"""Importing ComfyUI into the current process, without starting its server."""

import argparse
import importlib
import sys
from pathlib import Path


def enable_comfyui_imports(
    comfyui_directory: Path, *, parse_argv: bool = False, **options: object
) -> argparse.Namespace:
    """Put `comfyui_directory` on `sys.path`, and return ComfyUI's command-line options.

    Call this before importing any ComfyUI module, because they read their options at import time.
    The options come from `sys.argv` if `parse_argv` is set, and are ComfyUI's defaults otherwise.
    `options` override them by attribute name, as in `cpu=True` or `base_directory="path"`.
    """
    sys.path.insert(0, str(comfyui_directory))
    importlib.import_module("comfy.options").enable_args_parsing(parse_argv)
    arguments: argparse.Namespace = importlib.import_module("comfy.cli_args").args
    vars(arguments).update(options)
    return arguments
