"""Workers without ComfyUI: planning, memory, network traffic and failure detection."""

import ipaddress
import pickle
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import psutil
import pytest
import torch

from support.tiny_models import FAMILIES, make_shot, make_shot_inputs, make_tiny_model
from support.worker_jobs import CPU, WorkerJob
from wanview.models import ShotError
from wanview.models.caching.activation_reuse import PROMPT_KV
from wanview.sampling.parallel.config import ClusterConfig, WorkerError
from wanview.sampling.parallel.host.engine import ParallelEngine
from wanview.sampling.parallel.host.worker_pool import WorkerPool
from wanview.sampling.parallel.parallel_dims import ParallelDims, is_sharding_required
from wanview.sampling.parallel.protocol import MessageConnection, WorkerMessage

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux signals and rlimits")


@pytest.fixture(scope="module")
def engine():
    """An engine with three CPU workers, shared by the tests that cause no failure."""
    with closing(WorkerPool([CPU] * 3, ClusterConfig())) as pool:
        yield ParallelEngine(pool)


@pytest.fixture
def failing_engine():
    """An engine with two CPU workers, which the test must cause to shut down."""
    with closing(WorkerPool([CPU] * 2, ClusterConfig())) as pool:
        yield ParallelEngine(pool)
        assert pool.closed
        assert not any(psutil.pid_exists(worker.process.pid) for worker in pool.workers)


@pytest.fixture
def connection_pair():
    """The two ends of a loopback connection."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = MessageConnection(socket.create_connection(listener.getsockname()))
        with closing(client), closing(MessageConnection(listener.accept()[0])) as server:
            yield client, server


def get_weight_bytes_by_rank(engine):
    replies = engine.pool.send_and_wait(WorkerMessage("status"))
    return [reply.fields["weight_bytes"] for reply in replies]


@pytest.mark.parametrize(
    ("world_size", "batch_size", "expected_sizes"),
    [(2, 2, (2, 1)), (2, 1, (1, 2)), (3, 2, (1, 3)), (8, 2, (2, 4)), (8, 3, (1, 8))],
)
def test_parallel_dims_prefer_cfg_to_sequence_parallelism(world_size, batch_size, expected_sizes):
    assert ParallelDims.from_world_size(world_size, batch_size) == ParallelDims(*expected_sizes)
    sequence_only = ParallelDims.from_world_size(world_size, batch_size, split_cfg=False)
    assert sequence_only == ParallelDims(cfg_size=1, sequence_size=world_size)


@pytest.mark.parametrize(
    ("activation_bytes", "free_bytes", "expected"),
    [(6, 80, False), (6, 48, False), (6, 32, True), (6, 24, True), (60, 80, True)],
)
def test_sharding_is_required_when_weights_do_not_fit(activation_bytes, free_bytes, expected):
    assert is_sharding_required(28, activation_bytes, free_bytes) == expected


def test_select_caches_shards_per_token_caches_and_respects_free_memory():
    model = make_tiny_model(FAMILIES["frozen"])
    inputs = make_shot_inputs(model, make_shot(model.family))
    dims = ParallelDims(cfg_size=1, sequence_size=2)
    dtype = torch.float32
    assert dims.select_caches(model, inputs, dtype, prompt_count=2, free_bytes=1e9) == {
        name: size if name == PROMPT_KV else size // 2
        for name, size in model.plan_caches(inputs, dtype).sizes.items()
    }
    free_bytes = dims.estimate_activation_bytes(model, inputs, dtype)
    assert dims.select_caches(model, inputs, dtype, prompt_count=2, free_bytes=free_bytes) == {}


@pytest.mark.parametrize("head_count", [12, 40])
def test_uneven_token_and_head_shards_match_single_process(engine, head_count):
    job = WorkerJob(engine, size=(80, 32), heads=head_count, dim=6 * head_count)
    assert job.measure_error() < 1e-4


def test_step_rejects_fewer_tokens_per_frame_than_ranks(engine):
    with pytest.raises(ShotError, match="2 tokens cannot be split among 3"):
        WorkerJob(engine, size=(32, 16)).run_step()


def test_auto_placement_shards_weights_evenly_when_memory_is_low(engine, monkeypatch):
    size_bytes = WorkerJob(engine, "whole", dim=96).source.size_bytes
    assert get_weight_bytes_by_rank(engine) == [size_bytes] * 3
    monkeypatch.setattr(engine, "get_free_bytes", lambda: size_bytes)
    job = WorkerJob(engine, dim=96)
    assert job.measure_error() < 1e-4
    job.session.close()
    assert get_weight_bytes_by_rank(engine) == pytest.approx([size_bytes / 3] * 3, rel=0.15)


def test_second_step_sends_only_latents_and_a_small_header(engine):
    job = WorkerJob(engine)
    connection = engine.pool.workers[1].connection
    job.run_step()
    bytes_before = connection.bytes_sent
    job.run_step()
    assert 0 < connection.bytes_sent - bytes_before - job.noisy.nbytes < 256


def test_local_workers_bind_only_to_loopback(engine):
    WorkerJob(engine, "sharded").run_step()
    addresses = [
        connection.laddr.ip.removeprefix("::ffff:")
        for worker in engine.pool.workers
        for connection in psutil.Process(worker.process.pid).net_connections()
    ]
    assert len(addresses) > 3
    assert all(ipaddress.ip_address(address).is_loopback for address in addresses)


def test_worker_killed_during_step_is_reported_by_rank(failing_engine, monkeypatch):
    job = WorkerJob(failing_engine)
    job.run_step()
    pool = failing_engine.pool
    process = pool.workers[1].process
    process.send_signal(signal.SIGSTOP)  # so that the step cannot finish before the kill
    send_requests = pool.send_requests

    def send_and_kill(requests):
        send_requests(requests)
        process.kill()

    monkeypatch.setattr(pool, "send_requests", send_and_kill)
    with pytest.raises(WorkerError, match=r"rank 1 \(cpu:1 on 127.0.0.1\) was killed by SIGKILL"):
        job.run_step()


def test_worker_out_of_memory_is_reported_by_rank(failing_engine):
    job = WorkerJob(failing_engine, size=(256, 256), ffn_dim=2**16)
    process = psutil.Process(failing_engine.pool.workers[1].process.pid)
    limit_bytes = process.memory_info().vms + 2**27
    process.rlimit(psutil.RLIMIT_AS, (limit_bytes, limit_bytes))
    with pytest.raises(WorkerError, match=r"rank 1 .* ran out of memory"):
        job.run_step()


def test_worker_with_heartbeat_but_no_progress_is_reported_by_rank(failing_engine):
    """Rank 1 waits for a broadcast that never happens, and rank 0 waits for it in attention."""
    job = WorkerJob(failing_engine)
    job.run_step()
    pool = failing_engine.pool
    fields = {"model_id": "", "name": "", "shape": [1], "dtype": "torch.uint8", "scale": None}
    fields["input_scale"] = None
    pool.workers[1].connection.send(WorkerMessage("weight", fields))
    pool.config = replace(pool.config, progress_timeout=3)
    with pytest.raises(WorkerError, match=r"Multi-GPU rank 1 \S+ on \S+ hung, with no progress"):
        job.run_step()


def test_worker_without_heartbeat_is_reported_by_rank(failing_engine):
    job = WorkerJob(failing_engine)
    job.run_step()
    worker = failing_engine.pool.workers[1]
    worker.connection.socket.settimeout(3)
    time.sleep(0.5)  # the new timeout applies from the next heartbeat
    worker.process.send_signal(signal.SIGSTOP)
    with pytest.raises(WorkerError, match=r"rank 1 .* sent no heartbeat"):
        job.run_step()


@pytest.mark.parametrize(
    ("peer_secret", "peer_role"),
    [("wrong", "worker"), ("secret", "host")],
    ids=["wrong secret", "reflected role"],
)
def test_authentication_fails_on_both_sides(connection_pair, peer_secret, peer_role):
    host_connection, peer_connection = connection_pair
    with ThreadPoolExecutor() as executor:
        futures = [
            executor.submit(host_connection.authenticate, "secret", "host"),
            executor.submit(peer_connection.authenticate, peer_secret, peer_role),
        ]
    assert [type(future.exception()) for future in futures] == [PermissionError] * 2


def test_rendezvous_ignores_wrong_secret_and_rejects_other_version(caplog):
    with socket.create_server(("127.0.0.1", 0)) as port_reservation:
        config = ClusterConfig(port_reservation.getsockname(), remote_worker_count=1)
    attempts = []

    def connect_as_worker(secret):
        with closing(MessageConnection(socket.create_connection(config.address))) as connection:
            connection.authenticate(secret, "worker")
            hello = {"own": False, "index": 5, "device": "cpu", "software": "an old WanView"}
            connection.send(WorkerMessage("hello", hello))

    def start_attempts_once():
        if not attempts:
            for secret in ("wrong", config.secret):
                attempts.append(executor.submit(connect_as_worker, secret))

    with ThreadPoolExecutor(1) as executor, pytest.raises(WorkerError, match="has an old WanView"):
        WorkerPool([CPU], config, check_interrupt=start_attempts_once)
    assert isinstance(attempts[0].exception(), PermissionError)
    assert "rejected a connection" in caplog.text


def test_message_round_trips_without_pickle(connection_pair, monkeypatch):
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.setattr(pickle, name, None)
    sender, receiver = connection_pair
    values = torch.arange(6.0).view(2, 3)
    tensors = {"transposed": values.T, "empty": values[:0], "fp8": values.to(torch.float8_e4m3fn)}
    sender.send(WorkerMessage("kind", {"shape": [1, 2]}, tensors))
    message = receiver.receive()
    assert (message.kind, message.fields) == ("kind", {"shape": [1, 2]})
    for name, tensor in tensors.items():
        assert torch.equal(message.tensors[name].float(), tensor.float())
