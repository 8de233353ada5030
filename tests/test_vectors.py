"""Each released family reproduces the golden vectors recorded from its official code."""

import itertools
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch
from einops import rearrange

from support import comfyui
from support.golden_vectors import GoldenVectorCodec, GoldenVectors, make_named_normal
from support.guided import INSPATIO_CASES, load_guided_case, use_recorded_guide
from support.tiny_models import compute_relative_error
from wanview.model_loaders import load_model
from wanview.models import Shot, View, prepare_shot
from wanview.models.families import inspatio_world, uni3c
from wanview.models.guides import iterate_guide
from wanview.models.shot import ResolvedView
from wanview.sampling import solvers
from wanview.sampling.pipeline import sample_latents
from wanview.sampling.solvers import get_timesteps

TOLERANCE = 1e-5
CASES = [
    "fun21",
    "fun22",
    "fun22 with an end frame",
    "recammaster",
    "redirector",
    "framecrafter",
    "lingbot",
    "spacetimepilot",
    "uni3c",
]
# Each family's first camera layer, and the einops pattern from its calls to the recorded layout.
CAMERA_LAYERS = {
    "recammaster": ("blocks.0.cam_encoder", "() () f k -> f k"),
    "spacetimepilot": ("blocks.0.cam_encoder", "() () f k -> f k"),
    "uni3c": ("controlnet_mask_embedding.mask_proj.0", "() () k t h w -> k t h w"),
    "framecrafter": ("rays", "f () k h w -> k f h w"),
    "lingbot": ("patch_embedding_wancamctrl", "f () (r c) (k p q) -> k f (r p) (c q)"),
}
FUN_CAMERA_LAYER = ("control_adapter", "chunk () k f h w -> k (chunk f) h w")


def load_case(case, monkeypatch):
    """Return a case's vectors, its shot in meters, and the key prefix of its expected tensors."""
    if case in ("spacetimepilot", "uni3c", *INSPATIO_CASES):
        vectors, shot = load_guided_case(case)
        if "guide" in vectors.tensors:
            use_recorded_guide(monkeypatch, case, vectors)
        return vectors, shot, ""
    vectors = GoldenVectors(case.split()[0])
    target = vectors.get_cameras()
    views = [View(vectors.frames, clip=len(vectors.frames) > 1)]
    key_prefix = ""
    if case == "fun22 with an end frame":
        views.append(View(vectors["end_frame"] / 255, target[-1]))
        key_prefix = "end_"
    elif case == "redirector":
        views = [View(vectors.frames, vectors.get_cameras("source_c2w"), clip=True)]
    elif case == "framecrafter":
        view_count = len(vectors.frames)
        views = [View(vectors.frames, target[:view_count])]
        target = target[view_count:]
    # LingBot ignores scale. With so small a distance, it rejects no path as an orbit.
    distance = 1e-3 if case == "lingbot" else 4.0
    shot = Shot(target, tuple(views), stills=case == "framecrafter", subject_distance=distance)
    return vectors, shot, key_prefix


def record_inputs(module):
    """Return a list that collects the first argument of each call to `module`."""
    recorded = []
    module.register_forward_pre_hook(lambda _, args: recorded.append(args[0]))
    return recorded


def match_recorded_length(family, shot):
    """Override the frame count of a fixed-length family, as the recording did."""
    return replace(family, frames=len(shot.target)) if family.has_fixed_length else family


@pytest.mark.parametrize("case", CASES)
def test_plain_torch_model_matches_golden_vectors(tmp_path, monkeypatch, case):
    vectors, shot, key_prefix = load_case(case, monkeypatch)
    overlay_path = None
    if vectors.metadata["overlay"]:
        overlay_path = vectors.save_weights("overlay", tmp_path / "overlay.safetensors")
    model = load_model(vectors.save_weights("base", tmp_path / "base.safetensors"), overlay_path)
    family = match_recorded_length(model.family, shot)
    model = replace(model, family=family)
    layer_name, pattern = CAMERA_LAYERS.get(case, FUN_CAMERA_LAYER)
    camera_calls = record_inputs(model.layers.get_submodule(layer_name))
    if case == "uni3c":
        branch_calls = record_inputs(model.layers.controlnet_patch_embedding)
    embedding_calls = record_inputs(model.wan.patch_embedding)

    inputs = family.encode_inputs(prepare_shot(family, shot), GoldenVectorCodec())
    noisy = vectors["noisy"][None]
    velocity = model.predict_velocity(noisy, vectors["timestep"], vectors.prompt, inputs)

    axis_sizes = {"r": inputs.target.token_grid[0], "p": 2, "q": 2} if case == "lingbot" else {}
    camera_input = rearrange(camera_calls, pattern, **axis_sizes)
    if case == "uni3c":
        camera_input = camera_input[1:, 3:]  # without the mask channel and the empty frames
        assert compute_relative_error(branch_calls[0][0], vectors["branch_input"]) < TOLERANCE
    assert list(camera_input.shape) == vectors.metadata["camera_shape"]
    actual_tensors = {
        "camera": camera_input.flatten()[:: vectors.metadata["camera_stride"]],
        f"{key_prefix}input": embedding_calls[0][0],
        f"{key_prefix}velocity": velocity[0],
        "schedule": torch.tensor(get_timesteps(family.sampling)),
    }
    for key, actual in actual_tensors.items():
        assert compute_relative_error(actual, vectors[key]) < TOLERANCE, key


@pytest.mark.parametrize("case", CASES)
def test_nodes_on_comfyui_modules_match_golden_vectors(comfy, inference, monkeypatch, case):
    from wanview.nodes.integration.attachments import WANVIEW_KEY
    from wanview.nodes.integration.vae import CodecVAEWrapper
    from wanview.nodes.model.loaders import ApplyAdapter, LoadModel
    from wanview.nodes.shot.render import ShotNode

    def load_base(name):
        path = vectors.save_weights(
            "base", comfyui.make_model_path(comfy, "diffusion_models", name)
        )
        return LoadModel.execute(path.name, "default")[0]

    vectors, shot, key_prefix = load_case(case, monkeypatch)
    prompt = vectors.prompt
    model = load_base(case)
    if vectors.metadata["overlay"]:
        path = vectors.save_weights("overlay", comfyui.make_model_path(comfy, "wanview", case))
        model = ApplyAdapter.execute(model, path.name)[0]
    attachment = model.get_attachment(WANVIEW_KEY)
    family = match_recorded_length(attachment.family, shot)
    model.set_attachments(WANVIEW_KEY, replace(attachment, family=family))
    low_noise_model = None
    if family.checkpoint.expert_boundary:  # this expert never runs, but needs different weights
        vectors.metadata["seed"] += " other"
        low_noise_model = load_base(f"{case} low")

    clip_output = SimpleNamespace(penultimate_hidden_states=prompt.image)
    model, positive, *_ = ShotNode.execute(
        model=model,
        low_noise_model=low_noise_model,
        positive=comfyui.make_conditioning(prompt.text),
        negative=comfyui.make_conditioning(prompt.text),
        vae=CodecVAEWrapper(GoldenVectorCodec()),
        clip_vision=Mock(encode_image=Mock(return_value=clip_output)),
        cameras=shot.target,
        kind="stills" if shot.stills else "clip",
        subject_distance=shot.subject_distance,
        views=dict(enumerate(shot.views)),
    ).args
    timestep = float(vectors["timestep"])
    velocity = comfyui.predict_velocity(model, positive, vectors["noisy"][None], timestep)
    assert compute_relative_error(velocity[0], vectors[f"{key_prefix}velocity"]) < TOLERANCE


def use_recorded_noise(monkeypatch, vectors):
    """Replace the solver's fresh noise. Return an iterator over each chunk's initial noise."""

    def make_noise(chunk_index, step):
        name = f"{vectors.metadata['seed']}/noise/{chunk_index}/{step}"
        return make_named_normal(name, tuple(vectors["noisy"].shape))[None].float()

    chunk_indices = itertools.count()

    def iterate_noise(_):
        chunk_index = next(chunk_indices)
        return (make_noise(chunk_index, step) for step in itertools.count(1))

    monkeypatch.setattr(solvers, "_iterate_noise", iterate_noise)
    return (make_noise(chunk_index, 0) for chunk_index in itertools.count())


@pytest.mark.parametrize("case", INSPATIO_CASES)
def test_plain_torch_sampling_loop_matches_golden_vectors(tmp_path, monkeypatch, case):
    vectors, shot, _ = load_case(case, monkeypatch)
    path = vectors.save_weights("base", tmp_path / "base.safetensors")
    model = load_model(path, family_name="inspatio_world")
    family = model.family
    noise = use_recorded_noise(monkeypatch, vectors)
    embedding_calls = record_inputs(model.wan.patch_embedding)
    velocities = []
    predict_velocity = type(model).predict_velocity

    def record_velocity(*arguments):
        velocities.append(predict_velocity(*arguments))
        return velocities[-1]

    def sample_chunk(chunk):
        return sample_latents(model, chunk, {True: vectors.prompt}, next(noise), family.sampling)

    monkeypatch.setattr(type(model), "predict_velocity", record_velocity)
    inputs = family.encode_inputs(prepare_shot(family, shot), GoldenVectorCodec())
    latents = family.window_strategy.sample_latents(inputs, sample_chunk)

    # Only a chunk's first step computes its context.
    assert [call.shape[2] for call in embedding_calls[:8]] == [6, 3, 3, 3, 9, 3, 3, 3]
    actual_tensors = {
        "source_latents": inputs.context.condition_latents[0],
        "input": embedding_calls[0][0, :, :3],
        "next_input": embedding_calls[4][0, :, :3],
        "velocity": velocities[0][0],
        "next_velocity": velocities[4][0],
        "latents": latents[0],
        "schedule": torch.tensor(get_timesteps(family.sampling)),
    }
    for key, actual in actual_tensors.items():
        assert compute_relative_error(actual, vectors[key]) < TOLERANCE, key


@pytest.mark.parametrize("case", INSPATIO_CASES)
def test_render_node_sampling_loop_matches_golden_vectors(comfy, inference, monkeypatch, case):
    from wanview.nodes.integration.vae import CodecVAEWrapper
    from wanview.nodes.model.loaders import LoadModel
    from wanview.nodes.shot.render import Render

    vectors, shot, _ = load_case(case, monkeypatch)
    path = vectors.save_weights("base", comfyui.make_model_path(comfy, "diffusion_models", case))
    noise = use_recorded_noise(monkeypatch, vectors)
    monkeypatch.setattr("comfy.sample.prepare_noise", lambda *_: next(noise))
    codec = GoldenVectorCodec()
    codec.decode = Mock(return_value=torch.zeros(vectors.metadata["padded_frames"], 1, 1, 3))
    frames, *_ = Render.execute(
        model=LoadModel.execute(path.name, "default", "inspatio_world")[0],
        positive=comfyui.make_conditioning(vectors.prompt.text),
        negative=comfyui.make_conditioning(vectors.prompt.text),
        vae=CodecVAEWrapper(codec),
        cameras=shot.target,
        subject_distance=shot.subject_distance,
        views=dict(enumerate(shot.views)),
    ).args
    assert len(frames) == len(shot.target)
    assert compute_relative_error(codec.decode.call_args.args[0], vectors["latents"]) < TOLERANCE


def draw_guide(view, target, style):
    """Return the guide as uint8 [T, H, W, 3], its coverage, and each source's pixel counts."""
    resolved = ResolvedView(view.frames, view.cameras, view.clip, view.depth)
    images, coverage, counts = map(
        torch.stack, zip(*iterate_guide([resolved], target, style), strict=True)
    )
    return (images * 255).round().byte(), coverage, counts


@pytest.mark.parametrize("case", INSPATIO_CASES)
def test_depth_weighted_guide_matches_golden_vectors(case):
    vectors, shot = load_guided_case(case)
    images, coverage, counts = draw_guide(shot.views[0], shot.target, inspatio_world.GUIDE_STYLE)
    is_wrong = (images.int() - vectors["guide"]).abs().amax(-1) > 1
    is_wrong |= coverage != vectors["mask"]
    is_wrong[vectors.metadata["unstable_frames"]] = False
    assert is_wrong.float().mean() < 5e-4
    if case == "inspatio_photos":
        padded = counts[torch.arange(vectors.metadata["padded_frames"]).clamp(max=len(counts) - 1)]
        assert inspatio_world.assign_source_images(padded)[::4] == vectors["source_views"].tolist()


@pytest.mark.parametrize("case", ["uni3c"])
def test_disc_guide_and_its_velocity_match_golden_vectors(tmp_path, monkeypatch, case):
    vectors, shot = load_guided_case(case)
    (view,) = shot.views
    metadata = vectors.metadata
    style = replace(uni3c.GUIDE_STYLE, disc_radius=metadata["point_radius"] / metadata["height"])
    images, coverage, _ = draw_guide(view, shot.target[1:], style)
    assert compute_relative_error(images / 127.5 - 1, vectors["guide"][1:] / 127.5 - 1) < 1e-3
    assert (coverage == vectors["mask"][1:]).sum() <= 2

    monkeypatch.setattr(uni3c.Uni3C, "guide_style", style)
    paths = (
        vectors.save_weights(part, tmp_path / f"{part}.safetensors") for part in ("base", "overlay")
    )
    model = load_model(*paths)
    inputs = model.family.encode_inputs(prepare_shot(model.family, shot), GoldenVectorCodec())
    velocity = model.predict_velocity(
        vectors["noisy"][None], vectors["timestep"], vectors.prompt, inputs
    )
    assert compute_relative_error(velocity[0], vectors["velocity"]) < 1e-4


@pytest.mark.parametrize("case", ["uni3c"])
def test_default_disc_radius_matches_golden_vectors(case):
    vectors, shot = load_guided_case(case)
    (view,) = shot.views
    scale = vectors.metadata["large_scale"]
    stride = vectors.metadata["large_stride"]
    frames, depth = (
        part.repeat_interleave(scale, 1).repeat_interleave(scale, 2)
        for part in (view.frames, view.depth)
    )
    cameras = shot.target.resize((frames.shape[2], frames.shape[1]))
    large_view = View(frames, cameras[0], depth=depth)
    images, coverage, _ = draw_guide(large_view, cameras[-1], uni3c.GUIDE_STYLE)
    actual = images.flatten(0, 2)[::stride] / 127.5 - 1
    assert compute_relative_error(actual, vectors["large_guide"] / 127.5 - 1) < 1e-3
    assert (coverage.flatten()[::stride] == vectors["large_mask"]).sum() <= 2
