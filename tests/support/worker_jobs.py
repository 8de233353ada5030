"""A tiny sampling job on workers, without ComfyUI.

As a script, this is the host for tests/parallel/test_cluster.py: `worker_jobs.py INTERFACE`.
"""

import json
import subprocess
import sys

import torch

from support.tiny_models import (
    FAMILIES,
    IMAGE_SIZE,
    compute_relative_error,
    make_random_tensor,
    make_shot,
    make_shot_inputs,
    make_tiny_model,
)
from wanview.models import Prompt
from wanview.sampling.parallel.config import ClusterConfig, WorkerError
from wanview.sampling.parallel.host.engine import ParallelEngine, make_weight_source
from wanview.sampling.parallel.host.worker_pool import WorkerPool

CPU = torch.device("cpu")


class WorkerJob:
    """A tiny OmniView with a frozen context, loaded on `engine`, with an open session."""

    def __init__(self, engine, placement="auto", batch_size=1, size=IMAGE_SIZE, **config_overrides):
        self.model = make_tiny_model(FAMILIES["frozen"], **config_overrides)
        self.inputs = make_shot_inputs(self.model, make_shot(self.model.family, size=size))
        self.noisy = make_random_tensor(batch_size, *self.inputs.latent_shape)
        self.text = make_random_tensor(batch_size, 12, self.model.config.text_dim)
        self.timestep = torch.full((batch_size,), 700.0)
        self.source = make_weight_source(self.model, str(config_overrides), placement)
        engine.load_model(self.source, self.inputs)
        self.session = engine.open_session(self.source, self.inputs)

    def run_step(self):
        """Predict one velocity on the workers."""
        return self.session.predict_velocity(self.noisy, self.timestep, self.text)

    def measure_error(self):
        """Return the larger error of a cold and a cached step, relative to a single process."""
        prompt = Prompt(self.text)
        expected = self.model.predict_velocity(self.noisy, self.timestep, prompt, self.inputs)
        return max(compute_relative_error(self.run_step(), expected) for _ in range(2))


def run_link_failure_scenario(interface_name):
    """Run jobs before, during and after an outage of `interface_name`, and print a JSON report."""

    def set_link_state(state):
        subprocess.run(["ip", "link", "set", interface_name, state], check=True)

    def start_engine():
        return ParallelEngine(WorkerPool([CPU], ClusterConfig.from_environment()))

    engine = start_engine()
    report = {"workers": [str(worker) for worker in engine.pool.workers]}
    report["relative_errors"] = [WorkerJob(engine, batch_size=2).measure_error()]
    sharded_job = WorkerJob(engine, "sharded")
    report["relative_errors"].append(sharded_job.measure_error())

    set_link_state("down")
    try:
        sharded_job.run_step()
    except WorkerError as error:
        report["failure_message"] = str(error)

    set_link_state("up")
    engine = start_engine()
    report["relative_errors"].append(WorkerJob(engine).measure_error())
    engine.pool.close()
    print(json.dumps(report))


if __name__ == "__main__":
    run_link_failure_scenario(sys.argv[1])
