"""Sampling on worker processes, behind the same wrappers as sampling in this process."""
