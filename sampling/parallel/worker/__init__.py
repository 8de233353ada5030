"""The worker process: one rank, which holds model weights and runs forward passes."""
