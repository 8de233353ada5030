"""The two Fun Camera workflows of `server.py`, in ComfyUI's API format."""

from dataclasses import dataclass
from typing import Any

from wanview.comfy_client.client import WorkflowGraph

SHIFT = 5.0

Link = list[Any]  # [node ID, output index]


@dataclass(frozen=True)
class GraphSettings:
    model_names: tuple[str, ...]  # one model, or two experts that also get a LoRA
    size: tuple[int, int]
    frame_count: int
    steps: int
    cfg: float
    speed: float  # of the camera; a new value makes the server run every node after it again

    @property
    def camera_filename(self) -> str:
        return f"pan_{round(100 * self.speed)}.json"


def make_builtin_graph(settings: GraphSettings) -> WorkflowGraph:
    graph = _make_shared_nodes()
    width, height = settings.size
    shape = {"width": width, "height": height, "length": settings.frame_count}
    rays = _add_node(
        graph, "WanCameraEmbedding", camera_pose="Pan Right", speed=settings.speed, **shape
    )
    clip_features = _add_node(
        graph, "CLIPVisionEncode", clip_vision=["encoders", 2], image=["image", 0], crop="none"
    )
    node_id, _ = _add_node(
        graph,
        "WanCameraImageToVideo",
        positive=["encoders", 0],
        negative=["encoders", 1],
        vae=["vae", 0],
        batch_size=1,
        start_image=["image", 0],
        camera_conditions=rays,
        **({"clip_vision_output": clip_features} if len(settings.model_names) == 1 else {}),
        **shape,
    )
    latent = [node_id, 2]
    models = _add_models(graph, settings, "UNETLoader", "unet_name")
    stage_steps = settings.steps // len(models)
    for index, model in enumerate(models):
        latent = _add_node(
            graph,
            "KSamplerAdvanced",
            model=_add_node(graph, "ModelSamplingSD3", model=model, shift=SHIFT),
            add_noise="disable" if index else "enable",
            noise_seed=0,
            steps=settings.steps,
            cfg=settings.cfg,
            sampler_name="euler",
            scheduler="simple",
            positive=[node_id, 0],
            negative=[node_id, 1],
            latent_image=latent,
            start_at_step=index * stage_steps,
            end_at_step=(index + 1) * stage_steps,
            return_with_leftover_noise="disable" if model is models[-1] else "enable",
        )
    return _add_video_output(graph, _add_node(graph, "VAEDecode", samples=latent, vae=["vae", 0]))


def make_wanview_graph(settings: GraphSettings) -> WorkflowGraph:
    graph = _make_shared_nodes()
    model, *low_noise = _add_models(graph, settings, "WanViewLoadModel", "model_name")
    cameras = _add_node(
        graph,
        "WanViewLoadCameras",
        path=settings.camera_filename,
        select="",
        camera="",
        width=settings.size[0],
        height=settings.size[1],
        frames=0,
        fps=0,
        subject_distance=0,
    )
    view = _add_node(graph, "WanViewView", images=["image", 0], kind="stills", start=0, fps=0)
    frames = _add_node(
        graph,
        "WanViewRender",
        model=model,
        positive=["encoders", 0],
        negative=["encoders", 1],
        vae=["vae", 0],
        cameras=cameras,
        kind="clip",
        subject_distance=0,
        normals=False,
        seed=0,
        steps=settings.steps,
        cfg=settings.cfg,
        shift=SHIFT,
        normal_space="each view (OpenGL)",
        window=0,
        solver="even_euler",
        **({"low_noise_model": low_noise[0]} if low_noise else {"clip_vision": ["encoders", 2]}),
        **{"views.view0": view},
    )
    return _add_video_output(graph, frames)


def _make_shared_nodes() -> WorkflowGraph:
    return {
        "encoders": {"class_type": "RandomEncoders", "inputs": {}},
        "vae": {"class_type": "VAELoader", "inputs": {"vae_name": "vae.safetensors"}},
        "image": {"class_type": "LoadImage", "inputs": {"image": "image.png"}},
    }


def _add_models(
    graph: WorkflowGraph, settings: GraphSettings, loader: str, name_input: str
) -> list[Link]:
    models = [
        _add_node(graph, loader, weight_dtype="default", **{name_input: name})
        for name in settings.model_names
    ]
    if len(models) == 1:
        return models
    lora = {"lora_name": "lora.safetensors", "strength_model": 1.0}
    return [_add_node(graph, "LoraLoaderModelOnly", model=model, **lora) for model in models]


def _add_video_output(graph: WorkflowGraph, frames: Link) -> WorkflowGraph:
    video = _add_node(graph, "CreateVideo", images=frames, fps=16)
    inputs = {"video": video, "filename_prefix": "shot", "format": "auto", "codec": "auto"}
    return graph | {"save": {"class_type": "SaveVideo", "inputs": inputs}}


def _add_node(graph: WorkflowGraph, class_type: str, /, **inputs: object) -> Link:
    node_id = str(len(graph))
    graph[node_id] = {"class_type": class_type, "inputs": inputs}
    return [node_id, 0]
