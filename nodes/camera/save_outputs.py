"""The inputs and outputs that the saving nodes share."""

from collections.abc import Sequence
from pathlib import Path

from comfy_api.latest import io, ui

from ..paths import OUTPUT_ANNOTATION, format_output_path


def make_prefix_input(default: str) -> io.Input:
    """Build the `filename_prefix` widget."""
    return io.String.Input(
        "filename_prefix",
        default=default,
        tooltip="A name in the output folder. A number is added, so nothing is overwritten.",
    )


def make_path_output() -> io.Output:
    """Build the `path` output."""
    return io.String.Output("path", tooltip="Where it was saved, inside the output folder.")


def report_saved_path(
    path: Path, notes: tuple[str, ...] = (), downloads: Sequence[Path] = ()
) -> io.NodeOutput:
    """Return the result of a node that saved `path`. The front end links to each of `downloads`."""
    relative_path = format_output_path(path)
    report = "\n- ".join([f"Saved {relative_path}", *notes])
    files = [
        ui.SavedResult(file.name, format_output_path(file).rpartition("/")[0], io.FolderType.output)
        for file in downloads
    ]
    links = {"wanview_files": files, "wanview_path": [relative_path + OUTPUT_ANNOTATION]}
    return io.NodeOutput(relative_path, ui=ui.PreviewText(report).as_dict() | links)
