"""`wanview train`: train an adapter from a recipe."""

import argparse
import errno
import os
import sys
import threading
from pathlib import Path

from ..training.dry_run import iterate_dry_run_report
from ..training.errors import TrainingError
from ..training.recipe_reader import read_recipe
from ..training.trainer import run_training


def configure_parser(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `wanview train`."""
    parser.description = "Train an adapter. Under torchrun, the model is sharded across the ranks."
    add_argument = parser.add_argument
    add_argument("recipe", type=Path, help="a TOML file; see docs/training.md")
    add_argument("--output", type=Path, help="the run directory (default: output/RECIPE)")
    add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a recipe value, as in stages.0.steps=100; KEY= removes a key",
    )
    add_argument(
        "--dry-run",
        action="store_true",
        help="take one step of every stage, and report memory, disk space and the projected time",
    )
    add_argument("--resume", action="store_true", help="resume the run in --output")
    add_argument(
        "--from",
        dest="source_run",
        type=Path,
        metavar="RUN",
        help="start from another run, or one of its checkpoints, whose recipe may differ",
    )


def run_command(args: argparse.Namespace) -> None:
    """Train and print the path of the adapter, or print a dry run's report, on rank 0."""
    recipe = read_recipe(args.recipe, args.set)
    output_directory = args.output or Path("output") / args.recipe.stem
    arguments = (recipe, output_directory, args.resume, args.source_run)
    default_hook = threading.excepthook

    def report_thread_error(hook_arguments: threading.ExceptHookArgs) -> None:
        # TensorBoard's writer thread also raises its error in the main thread.
        if not _is_disk_full(hook_arguments.exc_value):
            default_hook(hook_arguments)

    threading.excepthook = report_thread_error
    try:
        if args.dry_run:
            for line in iterate_dry_run_report(*arguments):
                _print_on_main_process(line)
        else:
            _print_on_main_process(f"Wrote {run_training(*arguments)}")
    except KeyboardInterrupt:
        sys.exit("Stopped. Repeat the command with --resume to continue from the last checkpoint.")
    except OSError as error:
        if not _is_disk_full(error):
            raise
        raise TrainingError(
            f"The disk is full: {error}. Finished checkpoints and cache entries are kept. Free "
            f"space for {output_directory} and {recipe.machine.cache}, and repeat the command "
            "with --resume."
        ) from error
    finally:
        threading.excepthook = default_hook


def _is_disk_full(error: BaseException | None) -> bool:
    """Match the message, because safetensors reports no errno."""
    return isinstance(error, OSError) and os.strerror(errno.ENOSPC) in str(error)


def _print_on_main_process(line: str) -> None:
    if os.environ.get("RANK", "0") == "0":
        print(line, flush=True)
