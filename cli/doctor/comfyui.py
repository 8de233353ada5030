"""The report on a ComfyUI installation: whether it will load WanView, and which models it has."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ... import get_directory_name_error, get_version_error
from ...model_loaders.detection import describe_model_file
from ...model_loaders.state_dict_io import ADAPTER_DIRECTORY, is_model_filename
from ...utils.filesystem import PACKAGE_ROOT


class ProblemLine(str):
    """A line of the report that describes a problem, and makes the exit status 1."""


@dataclass(frozen=True)
class ComfyInstallation:
    """The version and the search paths of the ComfyUI in `directory`."""

    directory: Path
    version: str
    custom_node_directories: list[str]
    model_filenames: dict[str, list[str]]  # by directory

    @classmethod
    def from_directory(cls, directory: Path, arguments: Sequence[str]) -> Self:
        """Run probe.py to query the ComfyUI in `directory`, as if started with `arguments`."""
        command = [sys.executable, "-P", "-X", "utf8", "-m", f"{__package__}.probe"]
        # The probe must find this package wherever the current process did.
        import_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        process = subprocess.run(
            [*command, ADAPTER_DIRECTORY, *arguments],
            cwd=directory,
            env=os.environ | {"PYTHONPATH": import_path},
            capture_output=True,
            encoding="utf-8",
        )
        if process.returncode:
            cause = process.stderr.strip().rpartition("\n")[2]
            raise ValueError(
                f"ComfyUI in {directory} cannot list its directories ({cause}). Use ComfyUI's own "
                "Python, and check its extra_model_paths.yaml."
            )
        return cls(directory, **json.loads(process.stdout))

    def describe_installation(self) -> Iterator[str]:
        """Yield lines on ComfyUI's version, and on the copies of WanView that it will load."""
        yield f"{self.version} in {self.directory}"
        if version_error := get_version_error(self.version):
            yield ProblemLine(version_error)
        copies = self._find_installed_copies()
        yield from (f"It loads WanView from {path}" for path in copies)
        yield from map(ProblemLine, filter(None, map(get_directory_name_error, copies)))
        if len(copies) > 1:
            yield ProblemLine(f"WanView is installed {len(copies)} times. Remove all but one.")
        if not copies:
            command = _format_link_command(Path(self.custom_node_directories[0]) / "wanview")
            yield ProblemLine(f"WanView is not among its custom nodes. Link it there: {command}")

    def describe_models(self) -> Iterator[str]:
        """Yield a line for each model directory, followed by one for each Wan file in it."""
        for directory, filenames in self.model_filenames.items():
            model_names = filter(is_model_filename, filenames)
            lines = [_describe_model(Path(directory), name) for name in model_names]
            if not lines:
                yield f"{directory} (none)"
            elif other_count := lines.count(None):
                yield f"{directory} ({other_count} not Wan's)"
            else:
                yield directory
            yield from filter(None, lines)

    def _find_installed_copies(self) -> list[Path]:
        return [
            marker_file.parents[1]
            for directory in self.custom_node_directories
            for marker_file in sorted(Path(directory).glob("*/web/wanview.js"))
            if marker_file.parents[1].suffix != ".disabled"
        ]


def _describe_model(directory: Path, filename: str) -> str | None:
    """Return the report line for a model file, or None if it is not a Wan model."""
    try:
        description = describe_model_file(directory / filename)
    except Exception as error:  # no failure in one file may prevent listing the others
        return ProblemLine(f"  {filename}: {' '.join(str(error).split())}")
    return description and f"  {filename}: {description}"


def _format_link_command(link_path: Path) -> str:
    if sys.platform == "win32":  # a junction, unlike a symlink, needs no privileges
        return f'cmd /c mklink /J "{link_path}" "{PACKAGE_ROOT}"'
    return shlex.join(["ln", "-s", str(PACKAGE_ROOT), str(link_path)])
