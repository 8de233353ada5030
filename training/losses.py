"""The flow-matching loss and the pixel loss.

As in sampling, x = (1 - sigma) * data + sigma * noise, and the velocity is noise - data.
"""

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor

from ..models import LatentCodec, ModelFamily
from ..sampling.solvers import shift_sigmas
from .dataloading.loader import MicroBatch
from .model import TrainingModel
from .recipe import FlowConfig, StageConfig

TIMESTEP_SCALE = 1000  # the timestep at sigma 1


def compute_losses(
    model: TrainingModel,
    batch: MicroBatch,
    flow: FlowConfig,
    stage: StageConfig,
    codec: LatentCodec | None,
    generator: torch.Generator,
) -> Tensor:
    """Return [2]: the latent loss, and the pixel loss or zero. Only `generator` is random."""
    data = batch.latents
    batch_size = len(data)
    noise = torch.empty_like(data).normal_(generator=generator)
    sigmas = sample_sigmas(batch_size, flow, model.family, generator)
    drop_text = data.new_empty(batch_size).uniform_(generator=generator) < flow.text_dropout
    sigma = sigmas.view(-1, 1, 1, 1, 1)
    noisy = data.lerp(noise, sigma)
    velocity = model(noisy, TIMESTEP_SCALE * sigmas, batch.build_prompt(drop_text), batch.inputs)
    latent_loss = F.mse_loss(velocity, noise - data)
    if codec is None or not stage.pixel_loss:
        return torch.stack([latent_loss, latent_loss.new_zeros(())])

    if stage.pixel_target == "clean":
        prediction = noisy - sigma * velocity
        target = data
    else:  # OrbitNVS's equation 7, in which t is 1 - sigma and the velocity has the opposite sign
        prediction = noise - (1 - sigma) * velocity
        target = noisy
    with model.executor.offload_activations():
        predicted_frames = decode_latents(codec, batch, prediction[: stage.pixel_examples])
        target_frames = decode_latents(codec, batch, target[: stage.pixel_examples])
    return torch.stack([latent_loss, F.mse_loss(predicted_frames, target_frames)])


def sample_sigmas(
    count: int, flow: FlowConfig, family: ModelFamily, generator: torch.Generator
) -> Tensor:
    """Sample sigmas [count], shifted by `flow.shift` or else by the family's sampling shift.

    With `flow.expert`, they lie on that expert's side of the family's boundary.
    """
    sigmas = torch.empty(count, device=generator.device)
    if flow.levels == "uniform":
        sigmas.uniform_(generator=generator)
    else:
        sigmas.normal_(generator=generator).sigmoid_()
    shift = flow.shift or family.sampling.shift
    if flow.expert and (boundary_timestep := family.checkpoint.expert_boundary):
        shifted_boundary = torch.tensor(boundary_timestep / TIMESTEP_SCALE)
        boundary = float(shift_sigmas(shifted_boundary, 1 / shift))  # the inverse of the shift
        sigmas = boundary + sigmas * (1 - boundary) if flow.expert == "high" else sigmas * boundary
    return shift_sigmas(sigmas, shift)


def decode_latents(codec: LatentCodec, batch: MicroBatch, latents: Tensor) -> Tensor:
    """Decode `latents` [B, 16, F, h, w], laid out as in `batch`, to [B, modalities, N, H, W, 3].

    Each modality and each still is decoded separately. `codec` must accept a batch dimension.
    """
    modality_count = batch.inputs.modality_count
    frames_per_clip = 1 if batch.stills else latents.shape[2] // modality_count
    clips = rearrange(latents, "b c (k f) h w -> (b k) c f h w", f=frames_per_clip)
    frames = codec.decode(clips)
    return frames.reshape(len(latents), modality_count, -1, *frames.shape[2:])
