"""Shot, Render and Decode on a real server, whose output cache must not hide an error."""

import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from support.comfyui import make_model_path
from support.videos import write_video
from wanview.comfy_client.client import ServerError


def make_node(class_type, **inputs):
    return {"class_type": class_type, "inputs": inputs}


def make_default_node(server, class_type, **inputs):
    """Return a node whose required widgets have the values that the front end gives them."""
    required = server.request_json(f"/object_info/{class_type}")[class_type]["input"]["required"]
    defaults = {
        name: options.get("default", options.get("options", [None])[0])
        for name, (_, options) in required.items()
    }
    widgets = {name: value for name, value in defaults.items() if value is not None}
    return make_node(class_type, **widgets | inputs)


def make_photo_graph(server, class_type, **inputs):
    """Return Load Image, View and a default Orbit, connected to the node "shot"."""
    Image.new("RGB", (300, 400), "red").save(server.base_directory / "input" / "portrait.png")
    links = {"model": ["demo", 0], "positive": ["demo", 1], "negative": ["demo", 1]}
    links |= {"vae": ["demo", 2], "cameras": ["orbit", 0], "views.view0": ["view", 0]}
    return {
        "demo": make_node("WanViewDemoModel", name="omni"),
        "photo": make_node("LoadImage", image="portrait.png"),
        "view": make_default_node(server, "WanViewView", images=["photo", 0]),
        "orbit": make_default_node(server, "WanViewOrbit"),
        "shot": make_default_node(server, class_type, **links, **inputs),
        "frames": make_node("PreviewImage", images=["shot", 0]),
    }


def add_sampler_and_decode(server, graph):
    names = ("model", "positive", "negative", "latent_image")
    links = {name: ["shot", index] for index, name in enumerate(names)}
    options = {"sampler_name": "euler", "scheduler": "simple", "denoise": 1}
    graph["sampler"] = make_node("KSampler", seed=0, steps=1, cfg=1, **options, **links)
    graph["decode"] = make_default_node(
        server, "WanViewDecode", samples=["sampler", 0], vae=["demo", 2]
    )
    graph["frames"]["inputs"]["images"] = ["decode", 0]


def read_first_image(server, output):
    return Image.open(server.base_directory / "temp" / output["images"][0]["filename"])


def test_default_graph_follows_the_photo_and_a_draft_decodes_with_a_tiny_vae(server, comfy):
    from comfy.taesd.taehv import TAEHV

    graph = make_photo_graph(server, "WanViewRender", steps=1, cfg=1)
    final = server.run_workflow(graph)
    assert read_first_image(server, final["frames"]).size == (48, 64)
    assert "Size: 48x64 (the trained area)" in final["shot"]["text"][0]

    generator = torch.Generator().manual_seed(0)
    weights = TAEHV(latent_channels=16).state_dict()
    weights = {key: 0.03 * torch.randn(w.shape, generator=generator) for key, w in weights.items()}
    path = make_model_path(server.base_directory, "vae", "tiny_decoder")
    save_file(weights, path)
    graph["tiny"] = make_node("VAELoader", vae_name=path.name)
    graph["shot"]["inputs"] |= {"preset": "distilled", "steps": 0, "decode_vae": ["tiny", 0]}
    draft = server.run_workflow(graph)
    assert "4 steps of even_euler at CFG 1" in draft["shot"]["text"][0]
    assert len(draft["frames"]["images"]) == len(final["frames"]["images"])
    assert read_first_image(server, draft["frames"]).size == (48, 64)


def test_connected_normals_of_a_model_without_them_fail_on_every_run(server):
    graph = make_photo_graph(server, "WanViewRender", steps=1, cfg=1, seed=7)
    with_normals = graph | {"normals": make_node("PreviewImage", images=["shot", 1])}
    for _ in range(2):
        with pytest.raises(ServerError, match=r"WanViewRender.*has no normals"):
            server.run_workflow(with_normals)
    server.run_workflow(graph | {"unused": make_node("ImageInvert", image=["shot", 1])})
    for _ in range(2):  # Render's outputs are now cached
        with pytest.raises(ServerError, match="has no normals"):
            server.run_workflow(with_normals)


def test_decode_refuses_a_cached_shots_latent_that_bypasses_its_sampler(server):
    graph = make_photo_graph(server, "WanViewShot")
    add_sampler_and_decode(server, graph)
    assert "Size: 48x64" in server.run_workflow(graph)["shot"]["text"][0]
    graph["decode"]["inputs"]["samples"] = ["shot", 3]
    with pytest.raises(ServerError, match="not sampled with its shot"):
        server.run_workflow(graph)


def test_shot_refuses_decodes_missing_normals_before_sampling(server):
    graph = make_photo_graph(server, "WanViewShot", subject_distance=3)
    add_sampler_and_decode(server, graph)
    graph["normals"] = make_node("PreviewImage", images=["decode", 1])
    for _ in range(2):
        with pytest.raises(ServerError, match=r"WanViewShot.*has no normals"):
            server.run_workflow(graph)


@pytest.mark.parametrize("class_type", ["WanViewRender", "WanViewShot"])
def test_wrong_length_for_conform_video_is_refused_before_sampling(server, class_type):
    write_video(server.base_directory / "input" / "thirty_frames.mp4")
    graph = make_photo_graph(server, class_type)
    if class_type == "WanViewShot":
        add_sampler_and_decode(server, graph)
    graph["orbit"]["inputs"]["frames"] = 9
    graph["video"] = make_node("LoadVideo", file="thirty_frames.mp4")
    graph["view"] = make_default_node(server, "WanViewClip", video=["video", 0])
    links = {"images": graph["frames"]["inputs"]["images"], "source": ["video", 0]}
    graph["conform"] = make_default_node(server, "WanViewConformVideo", **links)
    graph["frames"] = make_node("PreviewAny", source=["conform", 0])
    with pytest.raises(ServerError, match=rf"{class_type}.*has 9 frames, but source has 30"):
        server.run_workflow(graph)
