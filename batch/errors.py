"""Errors in the input of a batch."""

from collections.abc import Sequence


class BatchError(ValueError):
    """A workflow, manifest or output directory is invalid."""


def raise_if_problems(problems: Sequence[str]) -> None:
    """Raise one error that lists all distinct `problems`, so that one run reveals them all."""
    if problems:
        raise BatchError("\n- ".join(["Nothing was queued.", *dict.fromkeys(problems)]))
