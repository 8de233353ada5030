"""The entry point for USD files. The optional usd-core is imported only when a stage is read."""

from ...cameras import CameraError
from ..read_context import ReadContext, ReadResult

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")


def is_usd_file(context: ReadContext) -> bool:
    """Return whether the file has one of `USD_SUFFIXES`."""
    return context.suffix in USD_SUFFIXES


def read_usd(context: ReadContext) -> ReadResult:
    """Read the selected camera at every frame of the stage."""
    try:
        from pxr import Tf

        from .layers import open_stage
        from .sampling import sample_camera
    except ImportError as error:
        raise CameraError(
            "Reading USD requires usd-core. Run `pip install usd-core` with the Python that runs "
            "WanView, or export the camera as glTF."
        ) from error
    try:
        cameras = sample_camera(open_stage(context), context)
    except Tf.ErrorException as error:
        reason = " ".join(error.args[0].commentary.split())[:300]
        raise CameraError(
            f"The stage is truncated or corrupt ({reason}). Export it again."
        ) from None
    return ReadResult(context.settle_scene(cameras), "USD")
