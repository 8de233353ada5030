"""Helpers that execute nodes in this process. Import this after `comfyui.import_comfyui()`."""

import itertools

import nodes

from support.comfyui import import_comfyui, make_conditioning, save_model
from support.stubs import StubClipVision
from support.tiny_models import PoolingCodec, make_prompt, make_shot, make_tiny_model
from wanview.nodes.integration.vae import CodecVAEWrapper
from wanview.nodes.model.loaders import ApplyAdapter, LoadModel
from wanview.nodes.shot.render import ShotNode

_model_counter = itertools.count()


def save_model_files(model, **adapter_overrides):
    """Save `model` in ComfyUI's model directories under a unique filename, and return it."""
    return save_model(import_comfyui(), f"model{next(_model_counter)}", model, **adapter_overrides)


def load_as_patcher(model, weight_dtype="default", **adapter_overrides):
    """Save `model`, and load it through the loader nodes as a ComfyUI MODEL."""
    filename = save_model_files(model, **adapter_overrides)
    patcher = LoadModel.execute(filename, weight_dtype)[0]
    if model.family.checkpoint.release == "checkpoint":
        return patcher
    return ApplyAdapter.execute(patcher, filename)[0]


def make_low_noise_expert(model):
    """Return a second model of the same family if the family has two experts, else None."""
    has_experts = model.family.checkpoint.expert_boundary
    return make_tiny_model(model.family, seed=20) if has_experts else None


def make_node_inputs(model, patcher=None, shot=None, **overrides):
    """Return keyword arguments for the Shot and Render nodes."""
    shot = shot or make_shot(model.family)
    low_noise_expert = make_low_noise_expert(model)
    return {
        "model": patcher or load_as_patcher(model),
        "positive": make_conditioning(make_prompt(model.config).text),
        "negative": make_conditioning(make_prompt(model.config, seed=1).text),
        "vae": CodecVAEWrapper(PoolingCodec()),
        "cameras": shot.target,
        "clip_vision": StubClipVision(),
        "low_noise_model": low_noise_expert and load_as_patcher(low_noise_expert),
        "views": {f"view{index}": view for index, view in enumerate(shot.views)},
    } | overrides


def run_shot_node(model, patcher=None, shot=None, **overrides):
    """Return the Shot node's model, positive, negative and latent outputs."""
    return ShotNode.execute(**make_node_inputs(model, patcher, shot, **overrides)).args[:4]


def run_ksampler(model, positive, negative, latent, steps=3, cfg=2.5, sampler="euler"):
    (output,) = nodes.KSampler().sample(
        model=model,
        seed=4,
        steps=steps,
        cfg=cfg,
        sampler_name=sampler,
        scheduler="simple",
        positive=positive,
        negative=negative,
        latent_image=latent,
    )
    return output


def record_batch_sizes(patcher):
    """Return a list that receives the batch size of each forward pass that reaches the head."""
    batch_sizes = []
    head = patcher.model.diffusion_model.head.head
    head.register_forward_pre_hook(lambda _, inputs: batch_sizes.append(len(inputs[0])))
    return batch_sizes
