"""Console output for commands."""

import sys

from tqdm import tqdm


def log_message(message: str) -> None:
    """Print `message` to stderr without corrupting an active progress bar."""
    tqdm.write(message, file=sys.stderr)
