"""Print the version and the search paths of the ComfyUI in the current directory, as JSON.

Usage: python -m wanview.cli.doctor.probe ADAPTER_DIRECTORY [ComfyUI's options]

This is a separate process because ComfyUI parses its options once, at import time. It starts no
server and does not import torch.
"""

import itertools
import json
import sys
from pathlib import Path
from typing import Any

from ...comfy_client.in_process import enable_comfyui_imports


def query_comfyui(adapter_directory: str) -> dict[str, Any]:
    """Return the fields of `ComfyInstallation`, using ComfyUI's options from `sys.argv`."""
    args = enable_comfyui_imports(Path.cwd(), parse_argv=True)
    import folder_paths
    from comfyui_version import __version__
    from utils.extra_config import load_extra_path_config

    default_configs = filter(Path.is_file, [Path("extra_model_paths.yaml")])
    for config_path in itertools.chain(default_configs, *args.extra_model_paths_config or ()):
        load_extra_path_config(str(config_path))
    default_adapter_path = Path(folder_paths.models_dir) / adapter_directory
    folder_paths.add_model_folder_path(adapter_directory, str(default_adapter_path))
    return {
        "version": __version__,
        "custom_node_directories": folder_paths.get_folder_paths("custom_nodes"),
        "model_filenames": {
            directory: sorted(folder_paths.recursive_search(directory, [".git"])[0])
            for model_type in ("diffusion_models", adapter_directory)
            for directory in folder_paths.get_folder_paths(model_type)
        },
    }


if __name__ == "__main__":
    try:
        print(json.dumps(query_comfyui(adapter_directory=sys.argv.pop(1))))
    except Exception as error:  # an invalid extra_model_paths.yaml can raise any exception
        sys.exit(" ".join(f"{type(error).__name__}: {error}".split()))
