"""The small codec has the latent shape and the causality of Wan's VAE, and can be trained."""

import pytest
import torch
import torch.nn.functional as F

from support.tiny_models import make_random_images, randomize_weights
from wanview.models import ModelError, ShotError
from wanview.models.latents.small_codec import SmallCodec
from wanview.training.data.synthetic.procedural import ProceduralDataset
from wanview.training.small_codec import CodecClipDataset, main


@pytest.fixture(scope="module")
def codec():
    return randomize_weights(SmallCodec())


@pytest.mark.parametrize(("frame_count", "size"), [(1, (8, 8)), (5, (24, 40)), (13, (48, 16))])
def test_latent_shape_matches_wan_vae(codec, frame_count, size):
    width, height = size
    frames = make_random_images(frame_count, size)
    latents = codec.encode(frames)
    assert latents.shape == (16, (frame_count + 3) // 4, height // 8, width // 8)
    decoded = codec.decode(latents)
    assert decoded.shape == frames.shape
    assert decoded.min() >= 0
    assert decoded.max() <= 1


def test_encoder_and_decoder_are_causal(codec):
    frames = make_random_images(13)
    latents = codec.encode(frames)
    torch.testing.assert_close(codec.encode(frames[:5]), latents[:, :2])
    torch.testing.assert_close(codec.decode(latents[:, :2]), codec.decode(latents)[:5])


def test_batched_result_matches_single_clip(codec):
    clips = make_random_images(10).unflatten(0, (2, 5))
    latents = codec.encode(clips)
    torch.testing.assert_close(latents[1], codec.encode(clips[1]))
    torch.testing.assert_close(codec.decode(latents)[1], codec.decode(latents[1]))


def test_gradients_pass_through_clamped_pixels(codec):
    latents = (100 * codec.encode(make_random_images(1))).requires_grad_()
    decoded = codec.decode(latents)
    decoded[decoded == 1].sum().backward()
    assert latents.grad.abs().sum() > 0


@pytest.mark.parametrize(("frame_count", "size"), [(4, (16, 16)), (5, (20, 16))])
def test_unaligned_frame_count_or_size_is_rejected(codec, frame_count, size):
    with pytest.raises(ShotError, match="Pad the clip, or resize it"):
        codec.encode(make_random_images(frame_count, size))


def test_invalid_weights_file_is_rejected(tmp_path):
    (tmp_path / "other").write_text("not weights")
    with pytest.raises(ModelError, match="not a complete small codec"):
        SmallCodec.from_file(tmp_path / "other")


def test_training_writes_normalized_codec_that_beats_constant_image(tmp_path):
    codec_path = tmp_path / "codec"
    arguments = [str(codec_path), "--steps=60", "--batch=2", "--scenes=2", "--device=cpu"]
    main(arguments)
    codec = SmallCodec.from_file(codec_path)
    dataset = CodecClipDataset(ProceduralDataset(count=2, moving=0.25))
    clips = torch.cat([dataset[0], dataset[1]]) / 255
    latents = codec.encode(clips)
    assert F.mse_loss(codec.decode(latents), clips) < clips.var() / 2
    assert abs(latents.mean()) < 0.3
    assert abs(latents.std() - 1) < 0.3
    with pytest.raises(SystemExit):  # the output file exists
        main(arguments)
