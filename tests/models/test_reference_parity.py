"""OrbitNVS and OmniView match the reference equations, and have the properties in their papers."""

from dataclasses import replace

import pytest
import torch

from support.reference_models import run_omni_view, run_orbit_nvs
from support.tiny_models import (
    FAMILIES,
    IMAGE_SIZE,
    PoolingCodec,
    compute_relative_error,
    make_prompt,
    make_random_images,
    make_random_tensor,
    make_shot,
    make_shot_inputs,
    make_tiny_model,
    predict_fixed_step,
)
from wanview.camera import orbit
from wanview.models import Shot, View
from wanview.models.transformer.embeddings import make_position_ids
from wanview.models.transformer.forward import TransformerInputs, run_transformer


def make_arc(frame_count, azimuth=0, fps=16):
    return orbit(
        frame_count, 3.0, 15.0, IMAGE_SIZE, sweep=70, azimuth=azimuth, elevation_cycles=0.4, fps=fps
    )


def make_stills(count, azimuth=30, start=0.0):
    return View(make_random_images(count, seed=azimuth), make_arc(count, azimuth), start=start)


def make_clip(frame_count, azimuth=30, start=0.0, fps=16):
    frames = make_random_images(frame_count, seed=azimuth)
    return View(frames, make_arc(frame_count, azimuth, fps), clip=True, start=start)


# "VxF" is the paper's notation for V views of F latent frames.
OMNI_VIEW_SHOTS = {
    "three stills to one view": Shot(make_arc(1), (make_stills(3),), stills=True),
    "three stills to three views": Shot(make_arc(3), (make_stills(3),), stills=True),
    "nine stills to one view": Shot(make_arc(1), (make_stills(9),), stills=True),
    "one still to a clip": Shot(make_arc(9), (make_stills(1, azimuth=0),)),
    "1x3 to 1x3": Shot(make_arc(9), (make_clip(9),)),
    "1x5 to 1x5": Shot(make_arc(17), (make_clip(17),)),
    "1x10 to 1x10": Shot(make_arc(37), (make_clip(37),)),
    "3x3 to 1x3": Shot(make_arc(9), tuple(make_clip(9, azimuth) for azimuth in (30, 140, 250))),
    "text only": Shot(make_arc(9)),
    "targets before the context": Shot(make_arc(5), (make_clip(5, start=1.0),)),
    "targets around the context": Shot(make_arc(13), (make_stills(1, start=0.4),)),
    "targets after the context": Shot(
        make_arc(5, fps=30), (make_clip(9, start=-1.0, fps=24), make_stills(2))
    ),
}


@pytest.mark.parametrize("family_name", ["omni", "frozen"])
@pytest.mark.parametrize("shot", OMNI_VIEW_SHOTS.values(), ids=OMNI_VIEW_SHOTS)
def test_omni_view_matches_reference(family_name, shot):
    model = make_tiny_model(FAMILIES[family_name])
    actual = predict_fixed_step(model, shot)
    noisy = make_random_tensor(*actual.shape)
    expected = run_omni_view(model, shot, PoolingCodec(), noisy, 700.0, make_prompt(model.config))
    assert compute_relative_error(actual, expected) < 1e-5


@pytest.mark.parametrize("normals", [True, False])
@pytest.mark.parametrize("view_indices", [[0], [0, 6], [7, 0, 8, 12]])
def test_orbit_nvs_matches_reference(normals, view_indices):
    model = make_tiny_model(FAMILIES["orbit"])
    path = make_arc(13)
    view = View(make_random_images(len(view_indices)), path[view_indices])
    shot = Shot(path, (view,), normals=normals)
    actual = predict_fixed_step(model, shot)
    assert actual.shape[1] == (8 if normals else 4)
    noisy = make_random_tensor(*actual.shape)
    prompt = make_prompt(model.config)
    expected = run_orbit_nvs(model, shot, view_indices, PoolingCodec(), noisy, 700.0, prompt)
    assert compute_relative_error(actual, expected) < 1e-5


@pytest.mark.parametrize("family_name", ["omni", "frozen", "orbit"])
def test_untrained_adapter_matches_plain_wan(family_name):
    model = make_tiny_model(FAMILIES[family_name])
    model = replace(model, layers=model.family.build_layers(model.config).requires_grad_(False))
    if family_name == "orbit":
        shot = replace(make_shot(model.family), normals=False)
    else:
        shot = Shot(make_arc(9))
    condition_latents = make_shot_inputs(model, shot).target.condition_latents
    latents = torch.cat([make_random_tensor(1, 16, 3, 4, 6), condition_latents], dim=1)
    position_ids = make_position_ids(torch.arange(3.0)[None], 2, 3)
    inputs = TransformerInputs(latents, position_ids, torch.tensor([[700.0]]), target_frame_count=3)
    expected = run_transformer(model.wan, inputs, make_prompt(model.config))[0]
    assert compute_relative_error(predict_fixed_step(model, shot), expected) < 1e-6


@pytest.mark.parametrize("family_name", ["omni", "frozen", "orbit"])
def test_untrained_adapter_has_gradients_for_all_parameters_by_second_step(family_name):
    model = make_tiny_model(FAMILIES[family_name])
    model = replace(model, layers=model.family.build_layers(model.config))
    optimizer = torch.optim.SGD(model.layers.parameters(), lr=1.0)
    for _ in range(2):  # zero-initialized layers block the gradients in the first step
        optimizer.zero_grad()
        predict_fixed_step(model, make_shot(model.family)).square().mean().backward()
        optimizer.step()
    parameters = model.layers.named_parameters()
    assert [name for name, parameter in parameters if not parameter.grad.any()] == []


@pytest.mark.parametrize("family_name", ["omni", "frozen"])
def test_omni_view_is_invariant_to_order_of_views_after_the_first(family_name):
    model = make_tiny_model(FAMILIES[family_name])
    other_views = [make_clip(5, 100), make_stills(2, 200), make_clip(5, 300)]

    def predict_with_views(views):
        return predict_fixed_step(model, Shot(make_arc(5), (make_stills(1), *views)))

    expected = predict_with_views(other_views)
    assert compute_relative_error(predict_with_views(other_views[::-1]), expected) < 1e-5
    assert compute_relative_error(predict_with_views(other_views[1:]), expected) > 1e-2


def test_omni_view_aligns_rope_times_of_24_and_30_fps_clips():
    shot = Shot(make_arc(21, fps=30), (make_clip(17, fps=24),))
    inputs = make_shot_inputs(make_tiny_model(FAMILIES["omni"]), shot)
    target_times = inputs.target.times[0].tolist()
    context_times = inputs.context.times[0].tolist()
    assert target_times == pytest.approx([index * 16 / 30 for index in range(6)])
    assert context_times == pytest.approx([index * 16 / 24 for index in range(5)])
    assert target_times[-1] == context_times[-1]  # both clips end at 2/3 s
