"""The `wanview` command.

Each subcommand is a module with `configure_parser(parser)` and `run_command(args)`, which returns
the exit status, or None for 0.
"""

import argparse
import importlib
import sys
from collections.abc import Sequence

from .arguments import join_size_arguments

_SUBCOMMANDS = {  # name: (module, help)
    "camera": (".camera", "describe, convert and preview camera files"),
    "batch": (".batch", "render a directory or a manifest of jobs on a ComfyUI server"),
    "data": (".data", "render, import, caption and check training data"),
    "train": (".train", "train an adapter from a recipe"),
    "eval": (".evaluate", "evaluate a model, images or cameras"),
    "doctor": (".doctor.command", "report versions, devices, attention kernels and models"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand, and return its exit status.

    Only the selected subcommand is imported, so `wanview --help` is fast and needs no extras.
    """
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="wanview")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, (_, help_text) in _SUBCOMMANDS.items():
        subparsers.add_parser(name, help=help_text)
    command = parser.parse_args(arguments[:1]).command
    module_name, _ = _SUBCOMMANDS[command]
    command_parser = subparsers.choices[command]
    # In `wanview data render --size 448 000`, "000" may be a directory of meshes.
    command_arguments = join_size_arguments(arguments[1:], prefer_paths=command == "data")
    try:
        module = importlib.import_module(module_name, __package__)
        module.configure_parser(command_parser)
        return module.run_command(command_parser.parse_args(command_arguments)) or 0
    except ModuleNotFoundError as error:
        message = f'{error.name} is not installed. In WanView\'s directory: pip install ".[train]"'
    except (ValueError, OSError) as error:  # all of WanView's input errors derive from ValueError
        message = str(error)
    print(f"wanview {command}: {message}", file=sys.stderr)
    return 1
