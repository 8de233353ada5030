"""Shared benchmark code: timing, reporting, random-weight workloads and in-process ComfyUI."""
