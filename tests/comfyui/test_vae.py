"""The frame-by-frame VAE gives the output of ComfyUI's, on the same loaded weights."""

import comfy.model_management
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from support import comfyui
from support.tiny_models import make_random_tensor
from wanview.models.vae import convolution
from wanview.nodes.integration import wan_vae
from wanview.nodes.integration.wan_vae import decode_video, encode_video

TOLERANCE = {"atol": 1e-4, "rtol": 1e-4}
IMAGES = make_random_tensor(3, 16, 24, 3).sigmoid()


@pytest.fixture(scope="module")
def shared_vae():
    return comfyui.load_vae(comfyui.import_comfyui())


@pytest.fixture
def vae():
    return comfyui.load_vae(comfyui.import_comfyui())


@pytest.fixture(params=["history", "ring"], scope="module")
def buffering(request):
    """Select how convolutions keep their inputs, which otherwise depends on the device."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(convolution, "can_fuse", lambda _: request.param == "ring")
        yield


@settings(max_examples=6)
@given(runs=st.lists(st.tuples(st.integers(0, 2), st.integers(1, 40)), min_size=1, max_size=3))
def test_encode_matches_comfyui_for_any_runs_of_equal_frames(shared_vae, buffering, runs):
    indices = [image_index for image_index, length in runs for _ in range(length)]
    frames = IMAGES[indices[: (len(indices) - 1) // 4 * 4 + 1]]
    assert_close(encode_video(shared_vae, frames), shared_vae.encode(frames), **TOLERANCE)


def test_encode_resumes_after_every_layer_has_become_constant(shared_vae, buffering):
    frames = IMAGES[[0] + [1] * 139 + [2]]
    expected = shared_vae.encode(frames)
    assert_close(expected[:, :, -2], expected[:, :, -3], **TOLERANCE)
    assert_close(encode_video(shared_vae, frames), expected, **TOLERANCE)


@pytest.mark.parametrize("length", [1, 2, 5])
def test_decode_matches_comfyui(shared_vae, buffering, length):
    latents = make_random_tensor(1, 16, length, 2, 3)
    expected = shared_vae.decode(latents)
    assert expected.std() > 0.01
    assert_close(decode_video(shared_vae, latents), expected, **TOLERANCE)


def test_gray_frames_need_under_a_third_of_the_multiplications(vae, monkeypatch):
    counts = []
    conv2d = F.conv2d

    def count_conv2d(x, kernel, **options):
        output = conv2d(x, kernel, **options)
        counts[-1] += output.numel() * kernel[0].numel()
        return output

    monkeypatch.setattr(F, "conv2d", count_conv2d)
    for indices in ([0] + [1] * 80, [0, 1] * 40 + [0]):
        counts.append(0)
        encode_video(vae, IMAGES[indices])
    assert 0 < counts[0] < counts[1] / 3


@pytest.mark.parametrize("is_offloaded", [False, True])
def test_weight_patches_apply(vae, monkeypatch, is_offloaded):
    latents = make_random_tensor(1, 16, 2, 2, 3)
    unpatched = vae.decode(latents)
    vae.patcher = vae.patcher.clone()
    vae.patcher.add_patches({"decoder.head.2.bias": ("diff", (torch.full((3,), 0.1),))})
    if is_offloaded:  # ComfyUI then patches a weight each time that it casts it
        monkeypatch.setattr(comfy.model_management, "load_models_gpu", lambda *_, **__: None)
        vae.patcher.patch_model(vae.device, lowvram_model_memory=1)
    actual = decode_video(vae, latents)
    assert_close(actual, vae.decode(latents), **TOLERANCE)
    assert (actual - unpatched).abs().max() > 0.01


def test_out_of_memory_falls_back_to_comfyui_tiling(vae, monkeypatch):
    latents = make_random_tensor(1, 16, 2, 2, 3)
    expected = vae.decode(latents)
    decode = vae.first_stage_model.decode
    failures = []

    def raise_out_of_memory(*_):
        failures.append(1)
        raise torch.OutOfMemoryError

    def decode_unless_first(_self, z):
        return raise_out_of_memory() if len(failures) < 2 else decode(z)

    monkeypatch.setattr(wan_vae, "decode_clip", raise_out_of_memory)
    monkeypatch.setattr(type(vae.first_stage_model), "decode", decode_unless_first)
    assert_close(decode_video(vae, latents), expected, **TOLERANCE)
    assert len(failures) == 2


def test_hooked_network_runs_as_comfyui_runs_it(vae):
    latents = make_random_tensor(1, 16, 1, 2, 3)
    vae.first_stage_model.decoder.head[2].register_forward_hook(lambda *args: args[2] * 0)
    assert (decode_video(vae, latents) == 0.5).all()


def test_cancel_interrupts_decode(vae):
    comfy.model_management.interrupt_current_processing()
    with pytest.raises(comfy.model_management.InterruptProcessingException):
        decode_video(vae, make_random_tensor(1, 16, 2, 2, 3))
