"""Fixtures for the training tests."""

import pytest
import torch


@pytest.fixture(autouse=True)
def single_thread():
    """Use one thread, so that reductions have the same order here and in subprocesses."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(thread_count)
