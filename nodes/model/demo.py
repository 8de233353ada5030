"""The Demo Model and Demo Photos nodes, with which a graph runs without any download."""

from pathlib import Path

import numpy as np
import torch
from comfy_api.latest import io
from PIL import Image

from ...camera import load
from ...demo import models as demo_models
from ..integration.attachments import get_family_attachment
from ..integration.model_patching import apply_adapter, load_model_patcher
from ..integration.vae import CodecVAEWrapper
from ..schema import CamerasSocket, make_schema

_PHOTO_DIRECTORY = Path(demo_models.__file__).parent / "photos"


class DemoModel(io.ComfyNode):
    """A tiny model included with WanView. It only knows simple shapes, and ignores the prompt."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        name_input = io.Combo.Input(
            "name",
            list(demo_models.MODEL_NAMES),
            tooltip="orbit: OrbitNVS, with normals. omni: OmniView.",
        )
        outputs = [
            io.Model.Output(),
            io.Conditioning.Output(tooltip="Connect it to both positive and negative."),
            io.Vae.Output(tooltip="The demo models' VAE. Wan's VAE does not work with them."),
        ]
        return make_schema(
            cls,
            node_id="WanViewDemoModel",
            display_name="WanView Demo Model",
            inputs=[name_input],
            outputs=outputs,
        )

    @classmethod
    def execute(cls, name: str) -> io.NodeOutput:
        base_path, adapter_path = demo_models.files(name)
        patcher = apply_adapter(load_model_patcher(base_path, model_options={}), adapter_path)
        text_embedding = demo_models.text(get_family_attachment(patcher).config)
        conditioning = [[text_embedding, {}]]
        return io.NodeOutput(patcher, conditioning, CodecVAEWrapper(demo_models.codec()))


class DemoPhotos(io.ComfyNode):
    """Photos and cameras of a scene that the demo models were not trained on."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        count_input = io.Int.Input(
            "count",
            default=3,
            min=1,
            max=3,
            tooltip="How many photos. Their cameras are far apart.",
        )
        return make_schema(
            cls,
            node_id="WanViewDemoPhotos",
            display_name="WanView Demo Photos",
            inputs=[count_input],
            outputs=[io.Image.Output("images"), CamerasSocket.Output("cameras")],
        )

    @classmethod
    def execute(cls, count: int) -> io.NodeOutput:
        cameras = load(_PHOTO_DIRECTORY)[:count]
        images = [np.array(Image.open(_PHOTO_DIRECTORY / name)) for name in cameras.names or ()]
        return io.NodeOutput(torch.from_numpy(np.stack(images)) / 255, cameras)
