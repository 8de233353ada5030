"""The switch for GPU code that has not yet run on a GPU."""

import os

EXPERIMENTAL_GPU_VARIABLE = "WANVIEW_EXPERIMENTAL_GPU"


def is_experimental_gpu_enabled() -> bool:
    """Return whether the user has opted in to the paths that docs/performance.md lists."""
    return os.environ.get(EXPERIMENTAL_GPU_VARIABLE) == "1"
