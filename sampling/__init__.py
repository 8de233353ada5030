"""Sampling: sigma schedules, solvers, the plain torch pipeline, and planning of long shots."""

from .pipeline import render
from .planner import Plan
from .solvers import get_sigmas, run_solver

__all__ = ["Plan", "get_sigmas", "render", "run_solver"]
