"""Compare WanView's VAE encoder with ComfyUI's, on an image followed by 80 gray frames.

    python benchmarks/vae_encode.py [--quick] [--device cuda]

That clip is the condition of Fun Camera 2.2, LingBot-World and OrbitNVS. A GPU encodes 832x480 and
a CPU 160x96. On a CPU, --quick narrows the VAE and encodes 96x64.
"""

import torch
from harness.reporting import Report, print_report
from harness.timing import BenchmarkConfig
from harness.vae import FRAME_COUNT, compare_calls, load_vae

from wanview.models.latents.codec import GRAY


@torch.inference_mode()
def run_benchmark(config: BenchmarkConfig) -> Report:
    vae, (width, height) = load_vae(config, "an image and 80 gray frames")
    from wanview.nodes.integration.wan_vae import encode_video

    frames = torch.full((FRAME_COUNT, height, width, 3), GRAY)
    frames[0].uniform_()
    return compare_calls(
        config, baseline=lambda: vae.encode(frames), candidate=lambda: encode_video(vae, frames)
    )


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
