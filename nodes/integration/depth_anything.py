"""The preprocessing of ComfyUI's Depth Anything 3 nodes."""

from ...utils.types import Size

# The choices of Run Depth Anything 3's resolution and resize method widgets.
_RESOLUTIONS = range(140, 2521, 14)
_RESIZE_METHODS = ("upper_bound_resize", "lower_bound_resize")


def list_network_sizes(image_size: Size) -> list[Size]:
    """List every size at which the network may have processed an image of `image_size`."""
    from comfy.ldm.depth_anything_3.preprocess import compute_target_size  # slow to import

    width, height = image_size
    return [
        compute_target_size(height, width, resolution, method)[::-1]
        for resolution in _RESOLUTIONS
        for method in _RESIZE_METHODS
    ]
