"""The arguments and the report layout of `wanview doctor`."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

from ... import __version__
from ...comfy_client.local_server import ComfyNotFoundError, find_comfyui_directory
from ...utils.filesystem import PACKAGE_ROOT
from .comfyui import ComfyInstallation, ProblemLine
from .system import describe_accelerators, describe_devices, describe_versions

_FORWARDED_FLAGS = ("--base-directory", "--models-directory", "--extra-model-paths-config")


def configure_parser(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `wanview doctor`."""
    parser.add_argument(
        "--comfyui",
        type=Path,
        metavar="DIRECTORY",
        help="the directory with ComfyUI's main.py (default: COMFYUI_DIR, the current directory, "
        "or the ComfyUI that contains WanView)",
    )
    for flag in _FORWARDED_FLAGS:
        parser.add_argument(
            flag,
            dest=flag,
            type=Path,
            action="extend",
            nargs="+",
            default=[],
            metavar="PATH",
            help="the value that ComfyUI is started with",
        )


def run_command(args: argparse.Namespace) -> int:
    """Print the report. The exit status is 1 if it contains a problem."""
    problem_count = 0
    for title, lines in _iterate_sections(args.comfyui, _get_forwarded_arguments(args)):
        print(title)
        for line in lines:
            is_problem = isinstance(line, ProblemLine)
            problem_count += is_problem
            print("!" if is_problem else " ", line)
    print(f"Problems, marked with !: {problem_count}" if problem_count else "No problems found.")
    return int(problem_count > 0)


def _get_forwarded_arguments(args: argparse.Namespace) -> list[str]:
    """Return the command-line arguments for ComfyUI, with absolute paths."""
    arguments = []
    for flag in _FORWARDED_FLAGS:
        for path in vars(args)[flag]:
            if not path.exists():
                raise ValueError(f"{flag}: {path} does not exist. Check the path.")
            arguments += [flag, str(path.absolute())]
    return arguments


def _iterate_sections(
    requested_directory: Path | None, comfyui_arguments: list[str]
) -> Iterator[tuple[str, Iterable[str]]]:
    """Yield the title and the lines of each section of the report."""
    yield "Versions", [f"WanView {__version__} in {PACKAGE_ROOT}", *describe_versions()]
    yield "Devices, and torch's fused attention kernels", describe_devices()
    yield "Optional kernels and libraries", describe_accelerators()
    try:
        directory = find_comfyui_directory(requested_directory)
        installation = ComfyInstallation.from_directory(directory, comfyui_arguments)
    except ComfyNotFoundError:  # not a problem, since the library works without ComfyUI
        yield "ComfyUI", ["None was found, so no models are listed. Specify one with --comfyui."]
    except ValueError as error:
        yield "ComfyUI", [ProblemLine(error)]
    else:
        yield "ComfyUI", installation.describe_installation()
        yield "Models", installation.describe_models()
