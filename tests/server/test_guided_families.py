"""The depth-guided and retimed families through POST /prompt, under their released key names."""

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from support.comfyui import make_model_path, save_vae
from support.golden_vectors import GoldenVectors
from support.templates import add_node
from support.tiny_models import compute_relative_error, make_lora
from wanview.comfy_client.errors import ServerError

UNI3C_FILENAME = "Wan21_Uni3C_controlnet_fp16"


@pytest.fixture(scope="module")
def guided_server(server, comfy):
    base_directory = server.base_directory
    save_vae(base_directory)
    save_file(make_lora(dim=256), make_model_path(base_directory, "loras", "guided"))
    for case in ("inspatio_photo", "spacetimepilot", "uni3c"):
        vectors = GoldenVectors(case)
        vectors.save_weights("base", make_model_path(base_directory, "diffusion_models", case))
    vectors.save_weights(
        "overlay", make_model_path(base_directory, "model_patches", UNI3C_FILENAME)
    )
    pixels = np.random.default_rng(0).integers(256, size=(32, 48, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(base_directory / "input" / "guided.png")
    ramp = np.linspace(100, 200, 32)[:, None].repeat(48, 1).astype(np.uint8)
    Image.fromarray(ramp).save(base_directory / "input" / "guided_depth.png")
    return server


def add_view_and_cameras(graph, is_clip):
    image = add_node(graph, "LoadImage", image="guided.png")
    if is_clip:
        view_inputs = {"images": add_node(graph, "RepeatImageBatch", image=image, amount=13)}
    else:
        view_inputs = {
            "images": image,
            "depth": add_node(graph, "LoadImage", image="guided_depth.png"),
        }
    view = add_node(
        graph, "WanViewView", kind="clip" if is_clip else "stills", start=0, fps=0, **view_inputs
    )
    shape = {"width": 48, "height": 32, "frames": 13, "fps": 16, "elevation_cycles": 3}
    shape |= dict.fromkeys(["elevation_amplitude", "azimuth", "pivot_x", "pivot_y", "pivot_z"], 0)
    cameras = add_node(
        graph, "WanViewOrbit", sweep=20, radius=4, focal_length=30, elevation=0, **shape
    )
    if is_clip:
        cameras = add_node(
            graph, "WanViewRetime", cameras=cameras, fps=0, freeze_at=0, freeze_frames=0, speed=-1
        )
    return {"views.view0": view, "cameras": cameras}


def make_graph(case, use_lora=False, worker_count=1, node="WanViewRender"):
    graph = {}
    family = "inspatio_world" if case == "inspatio_photo" else "auto"
    model = add_node(
        graph,
        "WanViewLoadModel",
        model_name=f"{case}.safetensors",
        weight_dtype="default",
        family=family,
    )
    inputs = add_view_and_cameras(graph, is_clip=case == "spacetimepilot")
    if case == "uni3c":
        model = add_node(
            graph, "WanViewApplyAdapter", model=model, adapter_name=f"{UNI3C_FILENAME}.safetensors"
        )
        inputs["clip_vision"] = add_node(graph, "StubCLIPVisionLoader")
    if use_lora:
        model = add_node(
            graph,
            "LoraLoaderModelOnly",
            model=model,
            lora_name="guided.safetensors",
            strength_model=1,
        )
    if worker_count > 1:
        model = add_node(
            graph,
            "WanViewMultiGPU",
            model=model,
            max_gpus=worker_count,
            split="sequence",
            weights="sharded",
        )
    prompt = add_node(
        graph, "CLIPTextEncode", text="A room.", clip=add_node(graph, "StubCLIPLoader")
    )
    vae = add_node(graph, "VAELoader", vae_name="small_vae.safetensors")
    inputs |= {"model": model, "positive": prompt, "negative": prompt, "vae": vae}
    inputs |= {"kind": "clip", "subject_distance": 0, "normals": False}
    if node == "WanViewShot":
        node_id, _ = add_node(graph, node, **inputs)
        add_node(graph, "PreviewAny", source=[node_id, 5])
        return graph
    sampling = {"seed": 0, "steps": 2, "cfg": 1, "shift": 0, "window": 0}
    frames = add_node(graph, node, normal_space="each view (OpenGL)", **inputs, **sampling)
    return graph | {"probe": {"class_type": "StubImageProbe", "inputs": {"images": frames}}}


def render_pixels(server, graph):
    return torch.tensor(server.run_workflow(graph)["probe"]["values"])


@pytest.mark.parametrize("case", ["inspatio_photo", "spacetimepilot", "uni3c"])
def test_family_renders_with_a_lora_and_on_two_workers(guided_server, case):
    plain = render_pixels(guided_server, make_graph(case))
    with_lora = render_pixels(guided_server, make_graph(case, use_lora=True))
    on_workers = render_pixels(guided_server, make_graph(case, use_lora=True, worker_count=2))
    assert compute_relative_error(with_lora, plain) > 2e-3
    assert compute_relative_error(on_workers, with_lora) < 1e-4


def test_inspatio_needs_its_family_confirmed_and_the_render_node(guided_server):
    with pytest.raises(ServerError, match=r"KSampler cannot.*WanView Render"):
        guided_server.run_workflow(make_graph("inspatio_photo", node="WanViewShot"))
    graph = make_graph("inspatio_photo")
    next(iter(graph.values()))["inputs"]["family"] = "auto"
    with pytest.raises(ServerError, match="set Load Model's family to inspatio_world"):
        guided_server.run_workflow(graph)


def test_render_guide_starts_at_the_photo_and_opens_holes(guided_server):
    graph = {}
    node_id, _ = add_node(
        graph, "WanViewRenderGuide", style="sharp", **add_view_and_cameras(graph, is_clip=False)
    )
    for name, images in (
        ("probe", [node_id, 0]),
        ("holes", add_node(graph, "MaskToImage", mask=[node_id, 1])),
    ):
        graph[name] = {"class_type": "StubImageProbe", "inputs": {"images": images}}
    outputs = guided_server.run_workflow(graph)
    with Image.open(guided_server.base_directory / "input" / "guided.png") as image:
        expected = torch.tensor(np.array(image)).flatten()[::7] / 255
    guide, holes = (torch.tensor(outputs[name]["values"]) for name in ("probe", "holes"))
    assert compute_relative_error(guide[: len(expected)], expected) < 1e-3
    assert not holes[: len(expected)].any()
    assert 0.02 < holes[-len(expected) :].mean() < 0.5
