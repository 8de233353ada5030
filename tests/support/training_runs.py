"""Tiny training runs: their input files and recipes, and subprocesses to run them in."""

import copy
import multiprocessing
import os
import signal
import socket
import sys
from dataclasses import replace

import torch
from safetensors.torch import load_file, save_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from support.comfyui import DEVICE
from support.tiny_models import (
    FAMILIES,
    make_model_prompt,
    make_random_tensor,
    make_shot,
    make_shot_inputs,
    make_tiny_config,
    make_tiny_model,
    randomize_weights,
)
from wanview.distributed.sequence_parallel import SequenceParallelExecutor
from wanview.model_loaders import save_wan_checkpoint
from wanview.models import WanTransformer, get_family_registry
from wanview.models.latents.small_codec import SmallCodec
from wanview.training.process_group import DistributedContext, init_distributed
from wanview.training.recipe import MachineConfig, TrainingRecipe
from wanview.training.trainer import run_training

SIZE = (48, 32)
SINGLE_PROCESS = DistributedContext(torch.device("cpu"), torch.float32)

_PROCESS_TIMEOUT_SECONDS = 120
_FAMILY_SETTINGS = {
    "orbit_nvs": {"width": 8},
    "orbit_nvs_fun": {"width": 8},
    "omni_view": {"width": 8},
    "recam_master": {"frames": 9},
}
_FOLLOW_TASKS = {"follow": {"kind": "follow", "frames": 5}}
_RESHOOT_TASKS = {"reshoot": {"kind": "reshoot", "frames": 5}}
_FAMILY_TASKS = {
    "orbit_nvs": {"orbit": {"kind": "orbit", "frames": 5}},
    "orbit_nvs_fun": {"orbit": {"kind": "orbit", "frames": 5}},
    "omni_view": {
        "stills": {"kind": "stills", "views": 2},
        "follow": {"kind": "follow", "context": [0, 5], "frames": 5, "offset": 0.2},
    },
    "frame_crafter": {"stills": {"kind": "stills", "views": 2, "targets": 2}},
    "fun_camera": _FOLLOW_TASKS,
    "fun_camera_22": _FOLLOW_TASKS,
    "lingbot_world": _FOLLOW_TASKS,
    "recam_master": _RESHOOT_TASKS,
    "re_director": _RESHOOT_TASKS,
}


def make_training_config(family_name, uses_clip=False):
    """Make the `WanConfig` of a tiny base for a family."""
    in_channels = get_family_registry()[family_name].checkpoint.in_channels
    config = make_tiny_config(in_channels, dim=32, ffn_dim=48)
    return replace(config, uses_clip=uses_clip or family_name == "frame_crafter")


def save_base(directory, family_name, seed=0, uses_clip=False):
    """Save a random base for a family, with camera layers if its released base has them."""
    config = make_training_config(family_name, uses_clip)
    family_type = get_family_registry()[family_name]
    weights = randomize_weights(WanTransformer(config), seed).state_dict()
    spec = family_type.checkpoint
    if base_family_type := family_type if spec.release == "checkpoint" else spec.extends:
        layers = base_family_type().build_layers(config)
        weights |= randomize_weights(layers, seed + 1).state_dict()
    path = directory / f"{family_name}.safetensors"
    save_wan_checkpoint(config, weights, path)
    return path


def save_codec(directory, seed=0):
    """Save a small codec with random weights."""
    path = directory / "codec.safetensors"
    save_file(randomize_weights(SmallCodec(), seed).state_dict(), path)
    return path


def make_recipe_tables(directory, family_name="omni_view", **overrides):
    """Make a recipe's tables, merged with `overrides`, and save any model file that is missing."""
    base_path = directory / f"{family_name}.safetensors"
    if not base_path.exists():
        save_base(directory, family_name)
    codec_path = directory / "codec.safetensors"
    if not codec_path.exists():
        save_codec(directory)
    tables = {
        "model": {
            "family": family_name,
            "base": str(base_path),
            "mode": "full",
            "export_precision": "fp32",
            "settings": {"size": SIZE, **_FAMILY_SETTINGS.get(family_name, {})},
        },
        "encoders": {"small_codec": str(codec_path), "blank_text": 3},
        "data": {"shapes": {"procedural": {"count": 3, "size": SIZE, "frames": 9, "clips": 2}}},
        "tasks": copy.deepcopy(_FAMILY_TASKS[family_name]),
        "stages": [{"steps": 4}],
        "optimiser": {"batch": 2, "learning_rate": 1e-3},
        "machine": {"device": DEVICE, "workers": 0, "cache": str(directory / "cache")},
    }
    if get_family_registry()[family_name].checkpoint.expert_boundary:
        tables["flow"] = {"expert": "low"}
    return merge_tables(tables, overrides)


def merge_tables(tables, overrides):
    """Merge `overrides` into a copy of `tables` recursively. A value of None removes its key."""
    result = dict(tables)
    for key, value in overrides.items():
        is_nested = isinstance(value, dict) and isinstance(tables.get(key), dict)
        result[key] = merge_tables(tables[key], value) if is_nested else value
    return {key: value for key, value in result.items() if value is not None}


def make_recipe(directory, family_name="omni_view", **overrides):
    """Make a four-step recipe whose files and cache are in `directory`."""
    return TrainingRecipe.model_validate(make_recipe_tables(directory, family_name, **overrides))


def load_adapter_vector(directory):
    """Load all tensors of the adapter of a run or checkpoint as one vector."""
    tensors = load_file(directory / "adapter.safetensors")
    return torch.cat([tensors[key].flatten() for key in sorted(tensors)])


def read_scalars(run_directory, tag="loss/latent"):
    """Read a TensorBoard scalar of a run, by step."""
    accumulator = EventAccumulator(str(run_directory / "logs"), purge_orphaned_data=False)
    return {event.step: event.value for event in accumulator.Reload().Scalars(tag)}


def train_on_ranks(world_size, *arguments):
    """Call `run_training(*arguments)` on gloo ranks, and return their exit codes."""
    return _spawn_ranks(world_size, run_training, arguments)


def compare_gradients_on_ranks(world_size):
    """Compare every family's sequence-parallel gradients with unsharded ones; return exit codes."""
    return _spawn_ranks(world_size, _compare_gradients, (world_size,))


def train_until_killed(write_index, recipe, output_directory):
    """Train in a process that is killed just before its file system write number `write_index`.

    Only writes under `output_directory` count. Return False if the run finished first.
    """
    arguments = (write_index, recipe, output_directory)
    (exit_code,) = _run_processes(_train_with_kill_hook, [arguments])
    assert exit_code in (0, -signal.SIGKILL)
    return exit_code != 0


def _run_processes(target, argument_lists):
    """Run `target` in one process for each argument list, and return the exit codes."""
    # The fork server imports the slow modules once, so that each process starts immediately.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["wanview.training.trainer", "torch._dynamo", "peft"])
    processes = [context.Process(target=target, args=args) for args in argument_lists]
    for process in processes:
        process.start()
    for process in processes:
        process.join(_PROCESS_TIMEOUT_SECONDS)
        process.kill()
    return [process.exitcode for process in processes]


def _spawn_ranks(world_size, function, arguments):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    argument_lists = [(rank, world_size, port, function, arguments) for rank in range(world_size)]
    return _run_processes(_run_rank, argument_lists)


def _run_rank(rank, world_size, port, function, arguments):
    torch.set_num_threads(1)
    os.environ.update(
        RANK=str(rank), WORLD_SIZE=str(world_size), MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port)
    )
    function(*arguments)


def _compare_gradients(world_size):
    with init_distributed(MachineConfig(device="cpu", sequence_split=world_size)) as context:
        for family in FAMILIES.values():
            model = make_tiny_model(family)
            weights = [*model.wan.parameters(), *model.layers.parameters()]
            weights = [weight.requires_grad_() for weight in weights]
            expected_gradients = _compute_gradients(model, weights, executor=None)
            executor = SequenceParallelExecutor(context.sequence_group)
            local_gradients = _compute_gradients(model, weights, executor)
            for local, expected in zip(local_gradients, expected_gradients, strict=True):
                actual = context.all_reduce_sum(local) / world_size
                torch.testing.assert_close(actual, expected, rtol=1e-4, atol=1e-6)


def _compute_gradients(model, weights, executor):
    inputs = make_shot_inputs(model, make_shot(model.family, size=(80, 32)))
    noisy = make_random_tensor(1, *inputs.latent_shape)
    velocity = model.predict_velocity(
        noisy, torch.tensor([700.0]), make_model_prompt(model), inputs, executor=executor
    )
    loss = (velocity - noisy).square().mean()
    gradients = torch.autograd.grad(loss, weights, materialize_grads=True)
    return [gradient.contiguous() for gradient in gradients]


def _train_with_kill_hook(write_index, recipe, output_directory):
    allowed_writes = iter(range(write_index))

    def kill_before_write(event, arguments):
        opens_for_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if opens_for_writing or event in ("os.mkdir", "os.rename"):
            is_write = str(arguments[0]).startswith(str(output_directory))
        else:
            is_write = event in ("os.remove", "os.rmdir")  # rmtree passes them relative paths
        if is_write and next(allowed_writes, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)

    torch.set_num_threads(1)
    sys.addaudithook(kill_before_write)
    run_training(recipe, output_directory, resume=True)
