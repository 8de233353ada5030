"""Shots, their latent inputs, the shared Wan forward pass, and the model families.

    Shot -> prepare_shot -> ResolvedShot -> encode_inputs -> ShotInputs -> predict_velocity

Shape letters, used throughout the project:

    B  batch                  T     video frames         H, W  pixels
    C  latent channels        F     latent frames        h, w  latent pixels (H / 8, W / 8)
    L  tokens                 D     model dimension      n, d  heads and head dimension
    N  cameras or images      S     prompt tokens        e     query and key dimension, e >= d
    M  key tokens             G     timestep groups
"""

from .caching.cache import InferenceCache
from .errors import ModelError, ShotError
from .families.base import ModelFamily
from .families.preparation import prepare_shot
from .families.registry import get_family_registry
from .latents.codec import LatentCodec, RenderOutput, decode_shot, encode_target
from .latents.inputs import ShotInputs
from .model import CameraControlModel
from .sampling_config import SamplingConfig
from .shot import ResolvedShot, Shot, View
from .transformer.config import WanConfig
from .transformer.executor import BlockExecutor
from .transformer.hooks import Prompt
from .transformer.modules import WanTransformer

__all__ = [
    "BlockExecutor",
    "CameraControlModel",
    "InferenceCache",
    "LatentCodec",
    "ModelError",
    "ModelFamily",
    "Prompt",
    "RenderOutput",
    "ResolvedShot",
    "SamplingConfig",
    "Shot",
    "ShotError",
    "ShotInputs",
    "View",
    "WanConfig",
    "WanTransformer",
    "decode_shot",
    "encode_target",
    "get_family_registry",
    "prepare_shot",
]
