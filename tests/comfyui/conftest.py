"""These tests import the real ComfyUI, and run in inference mode as its nodes do."""

import pytest

from support import comfyui

comfyui.import_comfyui()


@pytest.fixture(autouse=True)
def _inference_mode(inference):
    """Apply the `inference` fixture to every test in this directory."""
