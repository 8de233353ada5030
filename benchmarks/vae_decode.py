"""Compare WanView's VAE decoder with ComfyUI's, on 81 frames.

    python benchmarks/vae_decode.py [--quick] [--device cuda]

A GPU decodes 832x480 and a CPU 160x96. On a CPU, --quick narrows the VAE and decodes 96x64.
"""

import torch
from harness.reporting import Report, print_report
from harness.timing import BenchmarkConfig
from harness.vae import FRAME_COUNT, compare_calls, load_vae
from harness.workloads import make_random_latents

from wanview.models.latents.spec import WAN_LATENTS


@torch.inference_mode()
def run_benchmark(config: BenchmarkConfig) -> Report:
    vae, size = load_vae(config, f"{FRAME_COUNT} frames")
    from wanview.nodes.integration.wan_vae import decode_video

    latents = make_random_latents(WAN_LATENTS.channels, FRAME_COUNT, size)[None]
    return compare_calls(
        config, baseline=lambda: vae.decode(latents), candidate=lambda: decode_video(vae, latents)
    )


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
