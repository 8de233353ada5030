"""Start one worker from a clone of WanView, which need not be installed.

    torchrun --standalone --nproc-per-node gpu --max-restarts 100 launch.py

The host runs this script too, for the workers on its own machine.
"""

import argparse
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType


def import_worker_main() -> ModuleType:
    """Import the worker's entry module from the clone that contains this script.

    The clone's directory may have any name, and must stay off `sys.path`.
    """
    package_root = Path(__file__).resolve().parents[2]
    spec = importlib.util.spec_from_file_location("wanview", package_root / "__init__.py")
    assert spec is not None
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return importlib.import_module(".sampling.parallel.worker.main", spec.name)


def main() -> None:
    """Parse the command line and run the worker."""
    parser = argparse.ArgumentParser(description="A WanView worker, for torchrun.")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--spawned", action="store_true", help=argparse.SUPPRESS)  # by the host
    arguments = parser.parse_args()

    worker_main = import_worker_main()
    try:
        worker_main.run_worker(arguments.device, is_spawned=arguments.spawned)
    except worker_main.WorkerError as error:
        sys.exit(f"WanView worker: {error}")


if __name__ == "__main__":
    main()
