"""The inputs that Shot and Render share."""

from comfy_api.latest import io

from ...camera import Cameras
from ...models import Shot, View
from ..image_inputs import collect_views
from ..integration.model_patching import attach_family_to_experts
from ..integration.protocols import ComfyClipVision, ComfyPatcher, ComfyVAE, Conditioning
from ..integration.shot_encoder import ShotEncoder
from ..integration.vae import ComfyVAECodec
from ..schema import CamerasSocket, make_distance_override_input, make_views_input


def make_shot_inputs() -> list[io.Input]:
    """Build the inputs that Shot and Render share, which `parse_shot_inputs` receives."""
    return [
        io.Model.Input(
            "model",
            tooltip="A camera model, or Wan with an adapter. If the model is in two parts, "
            "connect the high-noise one here.",
        ),
        io.Conditioning.Input("positive", tooltip="What the scene should show."),
        io.Conditioning.Input("negative", tooltip="What the scene should not show."),
        make_vae_input(),
        CamerasSocket.Input(
            "cameras",
            tooltip="The cameras to render. Unless their size is specified, the model's "
            "trained area is used at the input's aspect ratio.",
        ),
        io.Combo.Input(
            "kind",
            ["clip", "stills"],
            tooltip="clip: a video along the cameras. stills: one image of the same moment from "
            "each camera.",
        ),
        make_distance_override_input(
            "Distance from the camera to the subject, in the cameras' units. A smaller value "
            "makes the move larger. 0 takes it from the cameras."
        ),
        io.Boolean.Input(
            "normals",
            default=True,
            tooltip="Also renders normal maps, if the model can. This doubles what is sampled.",
        ),
        io.ClipVision.Input(
            "clip_vision",
            optional=True,
            tooltip="clip_vision_h.safetensors. Image-to-video models need it.",
        ),
        io.Model.Input(
            "low_noise_model",
            optional=True,
            tooltip="The low-noise part, for Wan 2.2 models that are in two parts.",
        ),
        make_views_input("Photos or videos of the scene. Cameras are relative to the first view."),
    ]


def make_vae_input() -> io.Input:
    """Build the `vae` input."""
    return io.Vae.Input("vae", tooltip="Wan 2.1's VAE: wan_2.1_vae.safetensors.")


def parse_shot_inputs(
    model: ComfyPatcher,
    positive: Conditioning,
    negative: Conditioning,
    vae: ComfyVAE,
    cameras: Cameras,
    kind: str = "clip",
    subject_distance: float = 0.0,
    normals: bool = True,
    clip_vision: ComfyClipVision | None = None,
    low_noise_model: ComfyPatcher | None = None,
    views: dict[str, View] | None = None,
) -> tuple[ShotEncoder, Shot]:
    """Return the models and the request in the values of `make_shot_inputs`."""
    experts = attach_family_to_experts(model, low_noise_model)
    shot = Shot(
        cameras,
        collect_views((views or {}).values()),
        stills=kind == "stills",
        subject_distance=subject_distance or None,
        normals=normals,
    )
    return ShotEncoder(experts, positive, negative, ComfyVAECodec(vae), clip_vision), shot
