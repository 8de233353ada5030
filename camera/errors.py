"""The exception of the camera package."""

import math


class CameraError(ValueError):
    """An invalid camera or camera file. The message includes a remedy."""


def require_positive(name: str, value: float) -> None:
    """Raise `CameraError` unless `value`, the parameter `name`, is positive and finite."""
    if not 0 < value < math.inf:
        raise CameraError(f"{name} must be positive and finite, got {value}.")
