"""A node pack for the benchmark server: random encoder outputs, node timings and peak memory."""

import time
from types import SimpleNamespace

import execution
import psutil
import torch
from aiohttp import web
from server import PromptServer

_node_seconds: dict[str, float] = {}
_execute_node = execution.execute


def _make_random_tensor(*shape: int, seed: int) -> torch.Tensor:
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


class RandomEncodersNode:
    """Stands in for umT5 and CLIP, whose cost is the same in both graphs and is cached."""

    INPUT_TYPES = staticmethod(lambda: {"required": {}})
    RETURN_TYPES = ("CONDITIONING", "CONDITIONING", "CLIP_VISION")
    FUNCTION = "execute"

    def execute(self) -> tuple[object, ...]:
        prompts = ([[_make_random_tensor(1, 512, 4096, seed=seed), {}]] for seed in (0, 1))
        return *prompts, self

    def encode_image(self, *args: object, **kwargs: object) -> SimpleNamespace:
        return SimpleNamespace(penultimate_hidden_states=_make_random_tensor(1, 257, 1280, seed=2))


async def _execute_timed_node(*args: object, **kwargs: object) -> object:
    _, prompt, _, node_id = args[:4]
    start_time = time.perf_counter()
    result = await _execute_node(*args, **kwargs)
    name = prompt.get_node(node_id)["class_type"]
    _node_seconds[name] = _node_seconds.get(name, 0) + time.perf_counter() - start_time
    return result


@PromptServer.instance.routes.get("/benchmark/measurements")
async def pop_measurements(_request: web.Request) -> web.Response:
    """Return the seconds spent in each node class since the last request, and the memory in use."""
    nodes = {name: seconds for name, seconds in _node_seconds.items() if seconds > 0.01}
    _node_seconds.clear()
    report = {"nodes": nodes, "host_mib": psutil.Process().memory_info().rss / 2**20}
    if torch.cuda.is_initialized():
        report["peak_tensor_mib"] = torch.cuda.max_memory_allocated() / 2**20
        torch.cuda.reset_peak_memory_stats()
    return web.json_response(report)


execution.execute = _execute_timed_node
NODE_CLASS_MAPPINGS = {"RandomEncoders": RandomEncodersNode}
