"""The device on which nodes compute without a model."""

import comfy.model_management
import torch


def get_compute_device() -> torch.device:
    """Return ComfyUI's GPU if it is a CUDA device, and otherwise the CPU."""
    device = comfy.model_management.get_torch_device()
    return device if device.type == "cuda" else torch.device("cpu")
