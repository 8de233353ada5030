"""The dimensions of a Wan transformer."""

from dataclasses import dataclass

from ..errors import ModelError
from ..latents.spec import WAN_LATENTS

CLIP_DIM = 1280
CLIP_TOKENS = 257
TEXT_TOKENS = 512
TIME_DIM = 256


@dataclass(frozen=True)
class WanConfig:
    """The architecture of a Wan transformer. The defaults are those of T2V 1.3B."""

    dim: int = 1536
    ffn_dim: int = 8960
    heads: int = 12
    blocks: int = 30
    in_channels: int = WAN_LATENTS.channels
    uses_clip: bool = False
    text_dim: int = 4096

    def __post_init__(self) -> None:
        if self.heads < 1 or self.dim % (2 * self.heads):
            raise ModelError(
                f"dim must divide into heads of even width, got dim={self.dim} and "
                f"heads={self.heads}."
            )

    def __str__(self) -> str:
        return (
            f"{self.blocks} blocks of width {self.dim} with {self.heads} heads, "
            f"{self.in_channels} input channels, {'with' if self.uses_clip else 'no'} CLIP vision"
        )
