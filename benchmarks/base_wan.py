"""Compare WanView's forward pass with diffusers' transformer, on the same random Wan 1.3B weights.

    python benchmarks/base_wan.py [--quick] [--device cuda]

The workload is 30 CFG steps with no camera layers. A GPU runs all 30 blocks at 832x480x81. A CPU
runs 4 blocks at 256x256x9, and its times are extrapolated to 30 blocks. --quick times the first
step and one warm step of each side (two on a GPU), and extrapolates to 30 steps.
"""

from dataclasses import replace

import torch
from diffusers import WanTransformer3DModel
from diffusers.loaders.single_file_utils import convert_wan_transformer_to_diffusers
from harness import workloads
from harness.reporting import Report, print_comparison, print_report
from harness.timing import SAMPLING_STEPS, BenchmarkConfig, ExtrapolatingClock, compare_timings
from harness.workloads import CPU_BLOCK_COUNT, CPU_IMAGE_SIZE, WAN_1_3B
from torch import Tensor

from wanview.models import InferenceCache, Prompt, WanConfig, WanTransformer
from wanview.models.caching.activation_reuse import (
    FIRST_SELF_ATTENTION,
    PROMPT_KV,
    CachedActivationReuse,
)
from wanview.models.latents.spec import WAN_LATENTS
from wanview.models.transformer.config import TEXT_TOKENS
from wanview.models.transformer.embeddings import make_position_ids
from wanview.models.transformer.forward import TransformerInputs, run_transformer


def make_transformers(
    wan_config: WanConfig, config: BenchmarkConfig
) -> tuple[WanTransformer, WanTransformer3DModel]:
    """Return WanView's and diffusers' transformers, sharing the same random weights."""
    with torch.device("meta"):
        transformer = WanTransformer(wan_config)
    workloads.randomize_weights(transformer, config.device, config.dtype)
    with config.device:
        diffusers_transformer = WanTransformer3DModel(
            num_attention_heads=wan_config.heads,
            ffn_dim=wan_config.ffn_dim,
            num_layers=wan_config.blocks,
        )
    weights = convert_wan_transformer_to_diffusers(transformer.state_dict())
    diffusers_transformer.load_state_dict(weights, assign=True)
    return transformer, diffusers_transformer


@torch.no_grad()
def run_benchmark(config: BenchmarkConfig) -> Report:
    wan_config = WAN_1_3B if config.is_gpu else replace(WAN_1_3B, blocks=CPU_BLOCK_COUNT)
    width, height, frame_count = (832, 480, 81) if config.is_gpu else (*CPU_IMAGE_SIZE, 9)
    model_label = workloads.describe_transformer("Wan 1.3B", wan_config.blocks, WAN_1_3B.blocks)
    print_comparison(
        baseline="diffusers' WanTransformer3DModel",
        candidate=workloads.OPTIMIZED_LABEL,
        workload=f"{model_label}; {width}x{height}x{frame_count}; {config.describe_steps()}",
    )
    transformer, diffusers_transformer = make_transformers(wan_config, config)
    with config.device:
        texts = torch.randn(2, 1, TEXT_TOKENS, wan_config.text_dim, dtype=config.dtype)
        latents = workloads.make_random_latents(WAN_LATENTS.channels, frame_count, (width, height))
        latents = latents[None].to(config.dtype)
        latent_frame_count = latents.shape[2]
        position_ids = make_position_ids(
            torch.arange(float(latent_frame_count))[None],
            height // WAN_LATENTS.token_stride,
            width // WAN_LATENTS.token_stride,
        )
        timesteps = torch.linspace(990, 10, SAMPLING_STEPS)[:, None]
    cache = InferenceCache([FIRST_SELF_ATTENTION, PROMPT_KV])

    def run_wanview_step(index: int) -> Tensor:
        timestep = timesteps[index]
        inputs = TransformerInputs(latents, position_ids, timestep[None], latent_frame_count)
        velocities = []
        for text in texts:
            reuse = CachedActivationReuse(cache, latents, timestep, text, None)
            velocities.append(run_transformer(transformer, inputs, Prompt(text), reuse=reuse))
        return torch.cat(velocities)

    def run_diffusers_step(index: int) -> Tensor:
        outputs = [diffusers_transformer(latents, timesteps[index], text) for text in texts]
        return torch.cat([output.sample for output in outputs])

    clock = ExtrapolatingClock(config, WAN_1_3B.blocks, transformer, diffusers_transformer)
    report = compare_timings(config, clock, baseline=run_diffusers_step, candidate=run_wanview_step)
    return {"tokens": position_ids.shape[1]} | report


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
