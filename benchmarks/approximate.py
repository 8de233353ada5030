"""Compare each approximate option with WanView's exact path, in ComfyUI.

    python benchmarks/approximate.py [--quick]
    python benchmarks/approximate.py --device cuda

On a CPU, this renders 16 held-out scenes (2 with --quick) on the small demo models, and reports
each option's speedup and its PSNR against the exact frames. `reuse_context.py` times Reuse Context
at Wan's real width.

On a GPU, it times one CFG step of OrbitNVS on Wan 14B with random weights, against bf16. Those
times are extrapolated from 4 of the 40 blocks.

`ratio` is that of the fastest option.
"""

import importlib.util
import statistics
from typing import Any

import torch
from harness import comfyui, workloads
from harness.reporting import Report, print_comparison, print_report
from harness.timing import SAMPLING_STEPS, BenchmarkConfig, ExtrapolatingClock

from wanview.demo import models as demo_models
from wanview.models import View
from wanview.models.families.orbit_nvs import OrbitNVS

GPU_PRECISIONS = {
    "bf16": {"dtype": torch.bfloat16},
    "fp8 products": {"dtype": torch.float8_e4m3fn, "fp8_optimizations": True},
}


def make_model_variants(model_name: str, exact_model: Any) -> dict[str, Any]:
    """Return a MODEL for the exact path, and one for each option that applies to `model_name`."""
    from comfy_extras.nodes_easycache import EasyCacheNode

    from wanview.nodes.integration.model_patching import apply_adapter, load_model_patcher
    from wanview.nodes.model.reuse_context import ReuseContext

    base_path, adapter_path = demo_models.files(model_name)
    fp8_model = load_model_patcher(base_path, {"dtype": torch.float8_e4m3fn})
    variants = {
        "exact": exact_model,
        "EasyCache": EasyCacheNode.execute(exact_model, 0.2, 0.15, 0.95, False)[0],  # Its defaults.
        "fp8 weights": apply_adapter(fp8_model, adapter_path),
    }
    if model_name == "omni":
        variants["Reuse Context"] = ReuseContext.execute(exact_model, 3)[0]
    return variants


def measure_demo_model(model_name: str, scene_count: int, config: BenchmarkConfig) -> Report:
    """Return each option's speedup and mean PSNR over `scene_count` held-out scenes."""
    from wanview.nodes.model.demo import DemoModel
    from wanview.nodes.shot.render import Render
    from wanview.training.data.synthetic.procedural import ProceduralDataset
    from wanview.training.evaluation.metrics import compute_psnr
    from wanview.training.evaluation.protocols import iterate_orbit_samples

    exact_model, conditioning, vae = DemoModel.execute(model_name).args
    variants = make_model_variants(model_name, exact_model)
    seconds = dict.fromkeys(variants, 0.0)
    psnrs: dict[str, list[float]] = {name: [] for name in variants if name != "exact"}
    scenes = ProceduralDataset(
        0, scene_count, clips=1, held_out=True, kinds=demo_models.SHAPE_KINDS
    )
    for index in range(scene_count):
        (sample,) = iterate_orbit_samples(scenes[index], 3, (64, 64), 33)
        inputs = {
            "positive": conditioning,
            "negative": conditioning,
            "vae": vae,
            "cameras": sample.shot.target,
            "views": {"view0": sample.shot.views[0]},
            "subject_distance": sample.shot.subject_distance,
            "seed": index,
        }
        frames = {}
        for name, model in variants.items():
            # Warm up, so that the baseline does not pay alone for loading and for VAE encoding.
            Render.execute(model=model, steps=1, **inputs)
            start_time = config.get_time()
            frames[name] = Render.execute(model=model, steps=SAMPLING_STEPS, **inputs)[0]
            seconds[name] += config.get_time() - start_time
        for name, values in psnrs.items():
            values.append(float(compute_psnr(frames[name], frames["exact"]).mean()))
    return {
        name: {"ratio": seconds["exact"] / seconds[name], "psnr": statistics.mean(values)}
        for name, values in psnrs.items()
    }


def measure_demo_models(config: BenchmarkConfig) -> Report:
    scene_count = 2 if config.quick else 16
    print_comparison(
        baseline="WanView's exact path",
        candidate="the same with each approximate option",
        workload=f"the demo models; {scene_count} scenes at 64x64x33; {SAMPLING_STEPS} steps",
    )
    report = {
        name: measure_demo_model(name, scene_count, config) for name in demo_models.MODEL_NAMES
    }
    ratios = [result["ratio"] for results in report.values() for result in results.values()]
    return report | {"ratio": max(ratios)}


def measure_14b_step(config: BenchmarkConfig) -> Report:
    """Time a warm CFG step at 448x448x61 with normals, in each precision and attention backend."""
    from comfy.cli_args import args as comfy_args

    from wanview.nodes.integration.vae import CodecVAEWrapper
    from wanview.nodes.shot.render import ShotNode

    family = OrbitNVS()
    wan_config = workloads.make_wan_config(family, workloads.WAN_14B, block_count=4)
    model = workloads.make_random_model(family, wan_config, config.device, torch.bfloat16)
    shot = workloads.make_shot(family, family.frames, family.size)
    print_comparison(
        baseline="WanView in bf16",
        candidate="the same with fp8 matrix products, and with SageAttention if it is installed",
        workload=workloads.describe_workload(model, shot, "one warm step"),
    )
    inputs: dict[str, Any] = {
        "positive": comfyui.make_random_conditioning(0),
        "negative": comfyui.make_random_conditioning(1),
        "vae": CodecVAEWrapper(workloads.RandomLatentCodec()),
        "clip_vision": comfyui.RandomClipVision(),
        "cameras": shot.target,
        "views": {"view0": View(torch.rand(1, 448, 448, 3))},
    }
    sage_settings = [False, True] if comfy_args.use_sage_attention else [False]
    seconds = {}
    for precision, model_options in GPU_PRECISIONS.items():
        patcher = comfyui.model_to_patcher(model, **model_options)
        clock = ExtrapolatingClock(config, workloads.WAN_14B.blocks, patcher.model.diffusion_model)
        sampler_inputs = ShotNode.execute(model=patcher, **inputs).args[:4]
        for use_sage in sage_settings:
            comfy_args.use_sage_attention = use_sage
            _, durations = comfyui.run_ksampler(*sampler_inputs, steps=3, clock=clock)
            label = f"{precision} and SageAttention" if use_sage else precision
            seconds[label] = statistics.mean(durations)
    return {"step_seconds": seconds, "ratio": seconds["bf16"] / min(seconds.values())}


@torch.inference_mode()
def run_benchmark(config: BenchmarkConfig) -> Report:
    has_sage = importlib.util.find_spec("sageattention") is not None
    comfyui.configure_comfyui(config, use_sage_attention=config.is_gpu and has_sage)
    return measure_14b_step(config) if config.is_gpu else measure_demo_models(config)


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
