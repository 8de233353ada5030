"""Wan checkpoint detection and loading, and the adapter file format."""

from .adapter import Adapter, load_adapter, save_adapter
from .checkpoint import load_model, save_wan_checkpoint
from .detection import detect_family, infer_config
from .fingerprint import compute_fingerprint

__all__ = [
    "Adapter",
    "compute_fingerprint",
    "detect_family",
    "infer_config",
    "load_adapter",
    "load_model",
    "save_adapter",
    "save_wan_checkpoint",
]
