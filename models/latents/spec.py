"""The geometry of a latent space: channels, VAE strides and the transformer's patch size."""

from dataclasses import dataclass

from ...utils.types import Size


@dataclass(frozen=True)
class LatentSpec:
    """How video frames map to latents, and latents to tokens."""

    channels: int
    spatial_stride: int  # pixels per latent pixel, along each side
    temporal_stride: int  # video frames per latent frame, after a clip's first frame
    patch_size: int  # latent pixels per token, along each side

    @property
    def token_stride(self) -> int:
        """Pixels per token, along each side."""
        return self.spatial_stride * self.patch_size

    def count_latent_frames(self, frame_count: int, clip: bool = True) -> int:
        """Return the latent length of a causally encoded clip, or of separately encoded stills."""
        return -(-(frame_count - 1) // self.temporal_stride) + 1 if clip else frame_count

    def count_video_frames(self, latent_frame_count: int) -> int:
        """Return the length of the clip that `latent_frame_count` latent frames decode to."""
        return (latent_frame_count - 1) * self.temporal_stride + 1

    def pad_frame_count(self, frame_count: int) -> int:
        """Round `frame_count` up to a length that the VAE encodes: 4n + 1 for Wan."""
        return self.count_video_frames(self.count_latent_frames(frame_count))

    def trim_frame_count(self, frame_count: int) -> int:
        """Round `frame_count` down to a length that the VAE encodes."""
        return frame_count - (frame_count - 1) % self.temporal_stride

    def get_latent_grid(self, size: Size) -> tuple[int, int]:
        """Return the latent (h, w) of an image of `size` (W, H)."""
        width, height = size
        return height // self.spatial_stride, width // self.spatial_stride


WAN_LATENTS = LatentSpec(channels=16, spatial_stride=8, temporal_stride=4, patch_size=2)
