"""Sampling a few held-out shots during a run, to save previews and log PSNR with baselines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import torch
from einops import rearrange
from PIL import Image
from torch import Tensor

from ..camera.cameras import DEFAULT_FPS
from ..media.image_ops import to_uint8
from ..sampling.pipeline import predict_with_guidance
from ..sampling.solvers import run_solver
from ..utils.console import log_message
from .dataloading.loader import MicroBatch
from .encoders import EncoderLoader
from .losses import TIMESTEP_SCALE, decode_latents
from .metrics_logger import MetricsLogger
from .model import TrainingModel
from .recipe import ValidationConfig

_MAX_TENSORBOARD_FRAMES = 6
_SCORE_LABELS = {
    "psnr": "PSNR",
    "wrong_camera_psnr": "wrong camera",
    "copy_reference_psnr": "copied reference",
}


@dataclass(frozen=True, eq=False)
class ValidationSampler:
    """Samples the same examples from the same noise at every validation step."""

    batches: Sequence[MicroBatch]  # of one example each
    config: ValidationConfig
    encoders: EncoderLoader
    output_directory: Path
    is_held_out: bool  # False if the dataset has no held-out scene
    expert: str | None = None  # `flow.expert`

    @torch.no_grad()
    def run_validation(self, model: TrainingModel, step: int, logger: MetricsLogger) -> None:
        """Sample on every rank, since each holds a shard of the weights, and log on rank 0."""
        samples = [
            self.sample_latents(model, batch, seed) for seed, batch in enumerate(self.batches)
        ]
        model.context.run_on_main_process(lambda: self._log_samples(samples, step, logger))

    @torch.no_grad()
    def sample_latents(self, model: TrainingModel, batch: MicroBatch, seed: int) -> Tensor:
        """Sample latents [2, 16, F, h, w]: with the true cameras, then with the inverse motion."""
        batch = batch.to(model.context.device)
        # The poses are relative to the reference camera.
        inverse_poses = {"target.c2w": batch.tensors["target.c2w"].inverse()}
        wrong_batch = replace(batch, tensors=batch.tensors | inverse_poses)
        return torch.cat([self._run_solver(model, part, seed) for part in (batch, wrong_batch)])

    def _run_solver(self, model: TrainingModel, batch: MicroBatch, seed: int) -> Tensor:
        """Sample latents [1, 16, F, h, w] with the family's solver and CFG scale.

        Outside an expert's timesteps, the solver moves toward the latest estimate of the clean
        latents: the ground truth before the low-noise expert, and the high-noise one's prediction.
        """
        sampling = replace(model.family.sampling, steps=self.config.steps)
        device = model.context.device
        clean_estimate = batch.latents

        def predict_velocity(noisy: Tensor, timestep: float) -> Tensor:
            nonlocal clean_estimate
            sigma = timestep / TIMESTEP_SCALE
            if model.family.checkpoint.is_low_noise(timestep) != (self.expert == "low"):
                return (noisy - clean_estimate) / sigma

            def predict_branch(is_conditional: bool) -> Tensor:
                prompt = batch.build_prompt(torch.tensor([not is_conditional], device=device))
                return model(noisy, noisy.new_full((1,), timestep), prompt, batch.inputs)

            velocity = predict_with_guidance(predict_branch, sampling.cfg)
            clean_estimate = noisy - sigma * velocity
            return velocity

        noise = torch.randn(batch.latents.shape, generator=torch.Generator().manual_seed(seed))
        return run_solver(predict_velocity, noise.to(device), sampling)

    def _log_samples(self, samples: list[Tensor], step: int, logger: MetricsLogger) -> None:
        """Save each sample to the right of its target, with normals below, and log the scores."""
        codec = self.encoders.load_codec()
        self.output_directory.mkdir(exist_ok=True)
        rows = []
        for index, (batch, sample) in enumerate(zip(self.batches, samples, strict=True)):
            latents = torch.cat([batch.latents.to(sample), sample])
            videos = decode_latents(codec, batch, latents).clamp(0, 1).cpu()
            rows.append(_score_videos(batch, videos[1, 0], videos[2, 0]))
            pair = to_uint8(videos[:2])
            frames = rearrange(pair, "pair modality n h w c -> n (modality h) (pair w) c")
            _save_animation(frames, self.output_directory / f"{step:08d}-{index}.webp")
            stride = -(-len(frames) // _MAX_TENSORBOARD_FRAMES)
            strip = rearrange(frames[::stride], "n h w c -> c (n h) w")
            logger.log_image(step, f"validation/{index}", strip)
        self._log_scores({key: fmean(row[key] for row in rows) for key in rows[0]}, step, logger)

    def _log_scores(self, scores: dict[str, float], step: int, logger: MetricsLogger) -> None:
        group = "validation" if self.is_held_out else "training_scenes"
        logger.log_scalars(step, {f"{group}/{key}": value for key, value in scores.items()})
        scenes = "held-out scenes" if self.is_held_out else "training scenes (none is held out)"
        columns = (f"{_SCORE_LABELS[key]} {value:.2f} dB" for key, value in scores.items())
        with logger.suspend_progress_bar():
            log_message(f"Validation at step {step} on {scenes}: {', '.join(columns)}")


def _score_videos(batch: MicroBatch, sample: Tensor, wrong_camera: Tensor) -> dict[str, float]:
    """Score two videos [T, H, W, 3] on the frames of `batch` that are not references."""
    from .evaluation.baselines import compute_mean_psnr  # imports torchmetrics, which is slow

    expected = batch.tensors["validation.frames"][0] / 255
    indices = batch.tensors["validation.scored_indices"][0].tolist()
    scores = {
        "psnr": compute_mean_psnr(sample, expected, indices),
        "wrong_camera_psnr": compute_mean_psnr(wrong_camera, expected, indices),
    }
    if "validation.copy_psnr" in batch.tensors:  # text-to-video has no reference
        scores["copy_reference_psnr"] = float(batch.tensors["validation.copy_psnr"])
    return scores


def _save_animation(frames: Tensor, path: Path) -> None:
    """Save uint8 `frames` [N, H, W, 3] as an animated image."""
    first, *rest = (Image.fromarray(frame.numpy()) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=round(1000 / DEFAULT_FPS))
