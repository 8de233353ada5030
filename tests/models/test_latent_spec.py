"""`LatentSpec` arithmetic, for Wan 2.1's latent space and for one with other strides."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.tiny_models import PoolingCodec, make_random_images
from wanview.models.latents.spec import WAN_LATENTS, LatentSpec

OTHER_LATENTS = LatentSpec(channels=48, spatial_stride=16, temporal_stride=6, patch_size=4)


@pytest.mark.parametrize(
    ("frame_count", "latent_count", "padded_count", "trimmed_count"),
    [(1, 1, 1, 1), (2, 2, 5, 1), (5, 2, 5, 5), (6, 3, 9, 5), (80, 21, 81, 77), (81, 21, 81, 81)],
)
def test_wan_frame_counts_follow_4n_plus_1(frame_count, latent_count, padded_count, trimmed_count):
    assert WAN_LATENTS.count_latent_frames(frame_count) == latent_count
    assert WAN_LATENTS.count_video_frames(latent_count) == padded_count
    assert WAN_LATENTS.pad_frame_count(frame_count) == padded_count
    assert WAN_LATENTS.trim_frame_count(frame_count) == trimmed_count


@pytest.mark.parametrize("spec", [WAN_LATENTS, OTHER_LATENTS])
@given(st.integers(1, 500))
def test_pad_and_trim_return_nearest_encodable_lengths(spec, frame_count):
    encodable_lengths = range(1, 600, spec.temporal_stride)
    expected_padded = min(length for length in encodable_lengths if length >= frame_count)
    expected_trimmed = max(length for length in encodable_lengths if length <= frame_count)
    assert spec.pad_frame_count(frame_count) == expected_padded
    assert spec.trim_frame_count(frame_count) == expected_trimmed


def test_stills_have_one_latent_frame_each():
    assert WAN_LATENTS.count_latent_frames(7, clip=False) == 7


@pytest.mark.parametrize(
    ("spec", "token_stride", "latent_grid"),
    [(WAN_LATENTS, 16, (56, 104)), (OTHER_LATENTS, 64, (28, 52))],
)
def test_spatial_sizes_follow_strides_with_height_first(spec, token_stride, latent_grid):
    assert spec.token_stride == token_stride
    assert spec.get_latent_grid((832, 448)) == latent_grid


def test_wan_spec_predicts_encoded_shape():
    size = (48, 32)
    latents = PoolingCodec().encode(make_random_images(9, size))
    assert latents.shape == (
        WAN_LATENTS.channels,
        WAN_LATENTS.count_latent_frames(9),
        *WAN_LATENTS.get_latent_grid(size),
    )
