"""Benchmark arguments and output. This module imports only the standard library."""

import argparse
import json
import sys
from typing import Any

MIB = 2**20

Report = dict[str, Any]


def make_parser(description: str | None, quick_help: str) -> argparse.ArgumentParser:
    """Return a parser with the `--quick` flag that every benchmark has."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--quick", action="store_true", help=quick_help)
    return parser


def print_comparison(*, baseline: str, candidate: str, workload: str) -> None:
    """Print to stderr what a benchmark compares. `ratio` is baseline time over candidate time."""
    lines = [f"Baseline:  {baseline}", f"Candidate: {candidate}", f"Workload:  {workload}"]
    print("\n".join(lines), file=sys.stderr, flush=True)


def print_report(report: Report) -> None:
    """Print `report` as one line of JSON, with floats rounded to four significant digits."""
    rounded = json.loads(json.dumps(report), parse_float=lambda text: float(f"{float(text):.4g}"))
    print(json.dumps(rounded), flush=True)
