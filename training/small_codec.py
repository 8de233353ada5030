"""Train the small codec on procedural scenes: `python -m wanview.training.small_codec FILE`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils.data import DataLoader
from tqdm import trange

from ..media.image_ops import to_uint8
from ..model_loaders.state_dict_io import save_safetensors
from ..models.latents.small_codec import SmallCodec
from ..models.latents.spec import WAN_LATENTS
from .data.synthetic.procedural import ProceduralDataset

_CLIP_LENGTH = WAN_LATENTS.count_video_frames(3)
_PEAK_LEARNING_RATE = 2e-3
_MAX_GRADIENT_NORM = 0.1
_MAX_NOISE_STD = 1.0  # added to normalized latents, so that the decoder tolerates model errors
_STATISTICS_BATCH_COUNT = 16


class CodecClipDataset(torch.utils.data.Dataset[Tensor]):
    """For each scene, uint8 [3, T, H, W, 3]: an RGB clip, its normals, and a masked clip."""

    def __init__(self, scenes: ProceduralDataset) -> None:
        self.scenes = scenes

    def __len__(self) -> int:
        return len(self.scenes)

    def __getitem__(self, index: int) -> Tensor:
        rng = Random(index)
        cameras = self.scenes.sample_trajectory(index, 0)
        start = rng.randrange(len(cameras) - _CLIP_LENGTH + 1)
        frames = self.scenes.render_scene(index, cameras[start : start + _CLIP_LENGTH])
        assert frames.normals is not None
        normals = frames.normals @ cameras.rotations[0].float() / 2 + 0.5
        # OrbitNVS's conditioning: gray frames, with one reference image in each latent frame.
        masked = torch.full_like(frames.rgb, 0.5)
        boundary = WAN_LATENTS.count_video_frames(2)
        references = [0, rng.randrange(1, boundary), rng.randrange(boundary, _CLIP_LENGTH)]
        masked[references] = frames.rgb[references]
        return to_uint8(torch.stack([frames.rgb, normals, masked]))


def train_codec(clips: Tensor, steps: int, batch_size: int) -> SmallCodec:
    """Train a codec on uint8 `clips` [N, T, H, W, 3], on their device."""
    codec = SmallCodec().to(clips.device)
    optimizer = torch.optim.AdamW(codec.parameters(), betas=(0.9, 0.98), fused=True)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        max_lr=_PEAK_LEARNING_RATE,
        total_steps=steps,
        pct_start=0.05,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for step in (progress_bar := trange(steps, mininterval=2)):
        frames = _sample_clips(clips, batch_size)
        with torch.autocast(clips.device.type, torch.bfloat16, enabled=clips.is_cuda):
            loss = _compute_reconstruction_loss(codec, frames)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(codec.parameters(), _MAX_GRADIENT_NORM)
        optimizer.step()
        scheduler.step()
        if step % 200 == 0:
            progress_bar.set_postfix(loss=loss.item(), refresh=False)
    codec.requires_grad_(False)
    latents = codec.encode(_sample_clips(clips, _STATISTICS_BATCH_COUNT * batch_size))
    std, mean = _compute_channel_statistics(latents)
    codec.std = std[0, :, 0]
    codec.mean = mean[0, :, 0]
    return codec


def _sample_clips(clips: Tensor, count: int) -> Tensor:
    """Sample `count` of the uint8 `clips` with replacement, as floats in [0, 1]."""
    return clips[torch.randint(len(clips), (count,), device=clips.device)] / 255


def _compute_reconstruction_loss(codec: SmallCodec, frames: Tensor) -> Tensor:
    """Reconstruct `frames` [B, T, H, W, 3] from normalized, noisy latents, and return the loss."""
    latents = codec.encode(frames)
    std, mean = _compute_channel_statistics(latents)
    noise_std = _MAX_NOISE_STD * torch.rand_like(latents[:, :1, :1, :1, :1])
    decoded = codec.decode((latents - mean) / std + noise_std * torch.randn_like(latents))
    return F.smooth_l1_loss(decoded, frames, beta=0.1)


def _compute_channel_statistics(latents: Tensor) -> tuple[Tensor, Tensor]:
    """Return the standard deviation and mean [1, 16, 1, 1, 1] of `latents` [B, 16, F, h, w]."""
    return torch.std_mean(latents, dim=(0, 2, 3, 4), keepdim=True)


def _parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the safetensors file to write")
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--scenes", type=int, default=12_000)
    parser.add_argument("--kinds", nargs="+", default=ProceduralDataset.kinds, help="shape types")
    parser.add_argument("--workers", type=int, default=0, help="processes that render the scenes")
    parser.add_argument("--device", default=torch.accelerator.current_accelerator(True) or "cpu")
    args = parser.parse_args(argv)
    if args.file.exists():
        parser.error(f"{args.file} exists. Remove it, or name another file.")
    for name in ("steps", "batch", "scenes"):
        if (value := getattr(args, name)) < 1:
            parser.error(f"--{name} must be at least 1, got {value}.")
    return args


def main(argv: Sequence[str] | None = None) -> None:
    """Render the scenes, train a codec on them, and save it in float16."""
    args = _parse_arguments(argv)
    args.file.parent.mkdir(parents=True, exist_ok=True)  # fails before training, not after it
    torch.manual_seed(0)
    scenes = ProceduralDataset(count=args.scenes, moving=0.25, kinds=tuple(args.kinds))
    loader = DataLoader(CodecClipDataset(scenes), batch_size=50, num_workers=args.workers)
    clips = torch.cat([batch.to(args.device).flatten(0, 1) for batch in loader])
    codec = train_codec(clips, args.steps, args.batch)
    save_safetensors(args.file, codec.half().state_dict(), {})


if __name__ == "__main__":
    main()
