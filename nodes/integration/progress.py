"""Progress reporting and cancellation for nodes that loop over files."""

import comfy.model_management
import comfy.utils


class ProgressReporter:
    """The running node's progress bar. Each update raises if the user has pressed Cancel."""

    def __init__(self, total: int = 1) -> None:
        self._progress_bar = comfy.utils.ProgressBar(total)

    def advance_progress(self) -> None:
        """Count one more completed item."""
        comfy.model_management.throw_exception_if_processing_interrupted()
        self._progress_bar.update(1)

    def set_progress(self, completed: int, total: int) -> None:
        """Set both counts, for work whose total is only known once it has started."""
        comfy.model_management.throw_exception_if_processing_interrupted()
        self._progress_bar.update_absolute(completed, total)
