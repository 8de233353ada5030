"""Readers and writers of camera files."""

from .read_context import ReadResult
from .read_options import Options
from .reader import load, read
from .writer import save

__all__ = ["Options", "ReadResult", "load", "read", "save"]
