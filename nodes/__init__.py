"""The ComfyUI nodes. They convert their inputs and delegate to the library.

`camera`, `model` and `shot` hold the node classes, and `integration` holds all use of ComfyUI's
model patcher, sampler wrappers and model management.
"""

from comfy_api.latest import ComfyExtension, io

from .camera.check import CheckCameras
from .camera.conversions import CameraEmbedding, CamerasFrom3D, CamerasFromDepth
from .camera.edit_path import EditPath
from .camera.export_3d import CamerasTo3D, FuseViews
from .camera.load import LoadCameras, LoadPhotos
from .camera.moves import Move, Orbit
from .camera.operators import (
    Chain,
    Layer,
    LookAt,
    Loop,
    Resample,
    Rescale,
    Retime,
    Reverse,
    Select,
    Smooth,
)
from .camera.preview import PreviewCameras
from .camera.save import SaveCameras
from .camera.save_dataset import SaveDataset
from .model.demo import DemoModel, DemoPhotos
from .model.loaders import ApplyAdapter, LoadModel
from .model.multi_gpu import MultiGPU
from .model.preset import PresetSwitch
from .model.reuse_context import ReuseContext
from .paths import register_adapter_directory
from .routes import register_routes
from .shot.clip import ClipNode, ConformVideo
from .shot.guide import RenderGuide
from .shot.photo import PhotoNode
from .shot.prepare_subject import PrepareSubject
from .shot.render import Decode, Render, ShotNode
from .shot.view import ViewNode

NODE_CLASSES: tuple[type[io.ComfyNode], ...] = (
    # Models
    LoadModel,
    ApplyAdapter,
    MultiGPU,
    ReuseContext,
    PresetSwitch,
    DemoModel,
    DemoPhotos,
    # Camera sources
    Orbit,
    Move,
    EditPath,
    LoadCameras,
    LoadPhotos,
    CamerasFrom3D,
    CamerasFromDepth,
    # Camera operators
    Chain,
    Layer,
    Reverse,
    Loop,
    Retime,
    Resample,
    Select,
    LookAt,
    Smooth,
    Rescale,
    # Camera outputs
    PreviewCameras,
    CameraEmbedding,
    SaveCameras,
    SaveDataset,
    CheckCameras,
    CamerasTo3D,
    FuseViews,
    # Shots
    PhotoNode,
    ClipNode,
    ViewNode,
    PrepareSubject,
    RenderGuide,
    ShotNode,
    Decode,
    Render,
    ConformVideo,
)


class WanViewExtension(ComfyExtension):
    """Registers the nodes, the adapter directory and the HTTP routes with ComfyUI."""

    def __init__(self) -> None:
        """Build every schema, so that a missing ComfyUI API fails before any node is registered."""
        register_adapter_directory()
        for node_class in NODE_CLASSES:
            node_class.define_schema()

    async def on_load(self) -> None:
        register_routes()

    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        return list(NODE_CLASSES)
