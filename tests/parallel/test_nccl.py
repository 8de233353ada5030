"""A worker on a GPU, with the NCCL backend, matches a single process on the CPU."""

from contextlib import closing

import pytest
import torch

from support.comfyui import DEVICE
from support.worker_jobs import WorkerJob
from wanview.sampling.parallel.config import ClusterConfig
from wanview.sampling.parallel.host.engine import ParallelEngine
from wanview.sampling.parallel.host.worker_pool import WorkerPool


@pytest.mark.skipif(DEVICE == "cpu", reason="needs WANVIEW_TEST_DEVICE=cuda")
def test_gpu_worker_matches_single_process():
    with closing(WorkerPool([torch.device("cuda", 0)], ClusterConfig())) as pool:
        engine = ParallelEngine(pool)
        for placement in ("whole", "sharded"):
            # The worker's convolutions use TF32.
            assert WorkerJob(engine, placement, batch_size=2).measure_error() < 5e-3
