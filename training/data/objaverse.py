"""Downloads Objaverse 1.0 objects, each with a record of its license and author."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from ...utils.filesystem import write_atomic
from .builder import log_scene_problem
from .scene import DataError

LICENSES = ("cc0", "by", "by-sa", "by-nc", "by-nc-sa")  # Objaverse's codes for Creative Commons
DEFAULT_LICENSES = ("cc0", "by")

_REPOSITORY = "allenai/objaverse"
_PARTITION_COUNT = 160  # of about 5,000 objects each
_MAX_OBJECT_COUNT = 800_000


class ObjaverseObject(NamedTuple):
    """The location of a GLB file in the repository, and its attribution."""

    path: str
    attribution: Mapping[str, Any]


def select_objects(count: int, licenses: Collection[str], root: Path) -> list[ObjaverseObject]:
    """Return the first `count` objects under `licenses`, downloading their metadata to `root`."""
    if count > _MAX_OBJECT_COUNT:
        raise DataError(
            f"COUNT is {count:,}, but Objaverse has under {_MAX_OBJECT_COUNT:,} objects."
        )
    objects = list(islice(_iterate_objects(licenses, root), count))
    if len(objects) < count:
        raise DataError(
            f"COUNT is {count:,}, but only {len(objects):,} objects have one of the licenses "
            f"{', '.join(licenses)}. Reduce COUNT, or add to --licenses."
        )
    return objects


def download_objects(objects: Sequence[ObjaverseObject], root: Path) -> Counter[str]:
    """Download `objects` to `root`, and return the number "written", "kept" and "failed".

    An object that the repository lacks fails alone. Any other error aborts the run.
    """
    outcomes: Counter[str] = Counter()
    for path, attribution in tqdm(objects, unit="object", disable=None):
        license_path = (root / path).with_suffix(".license.json")
        is_complete = (root / path).is_file() and license_path.is_file()
        try:
            _download_file(path, root)
        except FileNotFoundError as error:
            log_scene_problem(path, error)
            outcomes["failed"] += 1
            continue
        if not is_complete:
            write_atomic(license_path, json.dumps(attribution, indent=1).encode())
        outcomes["kept" if is_complete else "written"] += 1
    return outcomes


def _iterate_objects(licenses: Collection[str], root: Path) -> Iterator[ObjaverseObject]:
    """Yield the objects under `licenses` that are not age-restricted, by partition and UID."""
    for partition in (f"000-{index:03}" for index in range(_PARTITION_COUNT)):
        annotations = _read_annotations(_download_file(f"metadata/{partition}.json.gz", root))
        for uid, annotation in sorted(annotations.items()):
            if annotation.get("license") in licenses and not annotation.get("isAgeRestricted"):
                attribution = {
                    "license": annotation["license"],
                    "title": annotation.get("name"),
                    "author": (annotation.get("user") or {}).get("displayName"),
                    "url": annotation.get("viewerUrl"),
                }
                yield ObjaverseObject(f"glbs/{partition}/{uid}.glb", attribution)


def _read_annotations(path: Path) -> dict[str, dict[str, Any]]:
    try:
        return json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise DataError(f"{path} is corrupt ({error}). Delete it, and run again.") from error


def _download_file(name: str, root: Path) -> Path:
    """Download the repository's file `name` under `root` atomically, unless it is there."""
    # Imported here, because only this command needs huggingface_hub.
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    if (root / name).is_file():
        return root / name
    try:
        return Path(hf_hub_download(_REPOSITORY, name, repo_type="dataset", local_dir=root))
    except Exception as error:  # the hub's HTTP and Xet clients share no exception type
        is_offline = isinstance(error, LocalEntryNotFoundError)
        if isinstance(error, EntryNotFoundError) and not is_offline:
            raise FileNotFoundError(f"{name} is not in {_REPOSITORY}.") from error
        raise OSError(
            f"Could not download {name} to {root} ({error}). Finished files were kept. Check the "
            "network and the free disk space, then run the same command to resume."
        ) from error
