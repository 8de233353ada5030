"""The wrappers through which a ComfyUI sampler calls WanView, from outermost to innermost."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, cast

import torch
from comfy.patcher_extension import WrapperExecutor, WrappersMP
from torch import Tensor

from ...models import ShotError
from ...models.latents.spec import WAN_LATENTS
from . import compatibility
from .attachments import (
    WANVIEW_KEY,
    build_camera_model,
    find_multi_gpu_config,
    get_cfg_replicas,
    get_family_attachment,
)
from .compilation import install_stage_compiler
from .conditioning import get_model_condition, get_shot_conditioning, replace_model_condition
from .multi_gpu.session import RemoteSamplingSession, apply_object_patches
from .protocols import (
    BranchConditions,
    ComfyBaseModel,
    ComfyGuider,
    ComfyPatcher,
    ComfyWrapperExecutor,
    ConditionOptions,
    TransformerOptions,
)
from .session import SamplingSession

# The model, its conditions and the additional models that were loaded for them.
_PreparedModel = tuple[ComfyBaseModel, BranchConditions, list[Any]]


def wrap_outer_sample(
    executor: ComfyWrapperExecutor[Tensor], noise: Tensor, *args: Any, **kwargs: Any
) -> Tensor:
    """Validate the graph before any weight is loaded, and close the sessions on any exit."""
    guider: ComfyGuider = executor.class_obj
    _validate_patches(guider)
    for branch_name, branch in guider.conds.items():
        for options in branch:
            _validate_condition(guider.model_patcher, branch_name, options, noise.shape)
    install_stage_compiler(guider.model_options)
    sessions = _open_sessions(guider, batch_size=len(noise))
    with ExitStack() as stack:
        for session in sessions:
            stack.callback(session.close)
        if find_multi_gpu_config(guider.model_patcher):
            stack.enter_context(apply_object_patches(guider.model_patcher))
        try:
            latents = executor(noise, *args, **kwargs)
        except torch.OutOfMemoryError as error:  # keep the type: ComfyUI unloads its models on it
            message = sessions[0].format_oom_message("ran out of memory")
            raise torch.OutOfMemoryError(message) from error
    if not any(session.was_used for session in sessions):
        raise ShotError(
            "The model never read the shot, so the result would ignore the cameras. Remove the "
            "node that replaces the model's forward pass, or give the sampler at least one step."
        )
    for session in sessions:
        session.shot.sampled_event.set()
    return latents


def wrap_prepare_sampling(
    executor: ComfyWrapperExecutor[_PreparedModel],
    patcher: ComfyPatcher,
    noise_shape: Sequence[int],
    conds: BranchConditions,
    *args: Any,
    **kwargs: Any,
) -> _PreparedModel:
    """Reserve memory for all tokens and caches, load the model, and enable the caches that fit."""
    conditions = dict.fromkeys(map(get_model_condition, _flatten_branches(conds)))
    sessions = cast(list[SamplingSession], list(conditions))  # set by `_open_sessions`
    if multi_gpu_config := find_multi_gpu_config(patcher):
        for remote_session in cast(list[RemoteSamplingSession], sessions):
            remote_session.prepare_workers(patcher, multi_gpu_config)
        return patcher.model, conds, []
    for session in sessions:
        session.validate_memory(patcher)
    required_bytes = sum(session.estimate_required_bytes(patcher) for session in sessions)
    declared_shape = _inflate_noise_shape(patcher.model, noise_shape, required_bytes)
    prepared_model = executor(patcher, declared_shape, conds, *args, **kwargs)
    for replica in (patcher, *get_cfg_replicas(patcher)):
        free_bytes = replica.get_free_memory(replica.load_device)
        for session in sessions:
            free_bytes -= session.prepare_device(replica, free_bytes)
    return prepared_model


def wrap_apply_model(
    executor: ComfyWrapperExecutor[Tensor],
    x: Tensor,
    sigma: Tensor,
    c_concat: Tensor | None,
    *args: Any,
    **kwargs: Any,
) -> Tensor:
    """Force ComfyUI to copy `x` [B, 16, F, h, w], by passing zero channels to concatenate.

    EasyCache modifies the model's input in place. In float32, that input would otherwise be the
    sampler's own latents.
    """
    return executor(x, sigma, x[:, :0] if c_concat is None else c_concat, *args, **kwargs)


def wrap_diffusion_model(
    executor: ComfyWrapperExecutor[Tensor], *args: Any, **kwargs: Any
) -> Tensor:
    """Replace the function at the end of the chain, so that wrappers added later still run."""
    remaining_chain = WrapperExecutor.new_class_executor(
        partial(_run_forward, executor.class_obj),
        executor.class_obj,
        executor.wrappers,
        executor.idx + 1,
    )
    return remaining_chain.execute(*args, **kwargs)


WRAPPERS: dict[str, Callable[..., Any]] = {
    WrappersMP.OUTER_SAMPLE: wrap_outer_sample,
    WrappersMP.PREPARE_SAMPLING: wrap_prepare_sampling,
    WrappersMP.APPLY_MODEL: wrap_apply_model,
    WrappersMP.DIFFUSION_MODEL: wrap_diffusion_model,
}


def _run_forward(
    transformer: torch.nn.Module,
    x: Tensor,
    timestep: Tensor,
    context: Tensor,
    clip_fea: Tensor | None,
    time_dim_concat: Tensor | None,
    transformer_options: TransformerOptions,
    **model_conditions: Any,
) -> Tensor:
    """Run WanView's forward pass with the signature of ComfyUI's Wan.

    ComfyUI pads `x` [B, C, F, h, w] with conditioning channels, which the shot supplies instead.
    """
    # A node may patch only some steps, or only for the duration of the call.
    compatibility.validate_call_options(transformer_options)
    compatibility.validate_transformer(transformer)
    compatibility.validate_model_inputs(
        model_conditions | {"clip_fea": clip_fea, "time_dim_concat": time_dim_concat}
    )
    session: SamplingSession = model_conditions[WANVIEW_KEY]
    noisy = x[:, : WAN_LATENTS.channels]
    return session.predict_velocity(noisy, timestep, context, transformer_options)


def _validate_patches(guider: ComfyGuider) -> None:
    patcher = guider.model_patcher
    transformer_options = guider.model_options["transformer_options"]
    compatibility.validate_patcher(patcher)
    if find_multi_gpu_config(patcher):
        compatibility.validate_patcher_for_workers(patcher, _flatten_branches(guider.conds))
        compatibility.validate_options_for_workers(transformer_options)


def _validate_condition(
    patcher: ComfyPatcher, branch_name: str, options: ConditionOptions, noise_shape: torch.Size
) -> None:
    """Raise unless `options` carry a shot that was encoded for `patcher` and for `noise_shape`."""
    shot = get_shot_conditioning(options)
    if shot is None:
        raise ShotError(
            f"The sampler's {branch_name} conditioning did not come from WanView Shot, so it has "
            "no cameras. Connect Shot's positive and negative outputs to the sampler."
        )
    attachment = get_family_attachment(patcher)
    if attachment not in shot.attachments:
        raise ShotError(
            f"The shot was prepared for another model ({shot.attachments[0].family.title}) than "
            f"the sampler's ({attachment.family.title}). Connect Shot's model output to it."
        )
    compatibility.validate_conditions(options)
    build_camera_model(patcher).validate_inputs(shot.inputs, noise_shape, shot.image is not None)


def _open_sessions(guider: ComfyGuider, batch_size: int) -> list[SamplingSession]:
    """Replace each distinct shot in `guider.conds` with a session, and return the sessions."""
    conditions = _flatten_branches(guider.conds)
    skipped_branch = "negative" if guider.cfg == 1 else None
    active_conditions = _flatten_branches(
        {name: branch for name, branch in guider.conds.items() if name != skipped_branch}
    )
    is_remote = find_multi_gpu_config(guider.model_patcher) is not None
    session_class = RemoteSamplingSession if is_remote else SamplingSession
    sessions: dict[object, SamplingSession] = {}
    for shot in filter(None, dict.fromkeys(map(get_shot_conditioning, conditions))):
        text_embeddings = [
            options["cross_attn"]
            for options in active_conditions
            if get_shot_conditioning(options) is shot
        ]
        sessions[shot] = session_class(
            shot,
            batch_size=batch_size,
            text_embeddings=text_embeddings,
            allow_caching=not compatibility.has_weight_hooks(conditions),
        )
    for options in conditions:
        options.update(replace_model_condition(options, sessions[get_model_condition(options)]))
    return list(sessions.values())


def _inflate_noise_shape(
    model: ComfyBaseModel, noise_shape: Sequence[int], required_bytes: int
) -> list[int]:
    """Return `noise_shape` with enough frames for ComfyUI to reserve `required_bytes`.

    ComfyUI estimates memory from the noise shape alone, linearly in its frame count.
    """
    batch_size, channels, frame_count, *latent_grid = noise_shape
    bytes_per_frame = model.memory_required([batch_size, channels, 1, *latent_grid])
    frame_count = max(frame_count, math.ceil(required_bytes / bytes_per_frame))
    return [batch_size, channels, frame_count, *latent_grid]


def _flatten_branches(conds: BranchConditions) -> list[ConditionOptions]:
    return [options for branch in conds.values() for options in branch]
