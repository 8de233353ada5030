"""The JSON files in an output directory. Released versions wrote the same keys."""

import json
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from ..utils.filesystem import write_atomic
from .errors import BatchError

RECORD_FILENAME = "job.json"
TEXT_FILENAME = "report.txt"

_Model = TypeVar("_Model", bound=BaseModel)


class JobRecord(BaseModel):
    """The contents of job.json."""

    version: Literal[1]
    name: str
    inputs: dict[str, str]  # the cells, by column
    sha256: dict[str, str]  # of the uploaded files, by local path
    files: list[str]
    warning: str
    texts: dict[str, Any]  # by node ID
    finished: str
    prompt_id: str
    workflow: dict[str, Any]
    server_files: dict[str, str] = {}  # digests by "<node ID>.<input name>"
    scores: dict[str, float] = {}  # by "<node title>.<score name>"


class PendingSubmission(BaseModel):
    """A submission whose outputs have not been downloaded."""

    attempt: str  # the prompt ID
    losses: int  # how often the server lost this job while it was the oldest in the queue
    server_files: dict[str, str] = {}  # as in `JobRecord`, at the time of submission
    cancelled: bool = False  # Ctrl+C removed it from the queue, unless it had started


def read_model(path: Path, model_type: type[_Model]) -> _Model | None:
    """Return the validated contents of `path`, or None if it does not exist."""
    try:
        return model_type.model_validate(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return None
    except ValueError as error:
        if isinstance(error, ValidationError) and (version := _find_other_version(error)):
            raise BatchError(
                f"{path} has version {version}, and this WanView reads version 1. Upgrade WanView, "
                "or choose another --output."
            ) from error
        raise BatchError(f"{path} is corrupt. Delete it, and repeat the command.") from error


def write_model(path: Path, model: BaseModel) -> None:
    """Write `model` atomically, without the fields that have their default values."""
    text = json.dumps(model.model_dump(exclude_defaults=True), indent=1, ensure_ascii=False)
    write_atomic(path, text.encode(errors="backslashreplace"))


def _find_other_version(error: ValidationError) -> str | None:
    versions = (
        repr(detail["input"])
        for detail in error.errors()
        if detail["loc"] == ("version",) and detail["type"] == "literal_error"
    )
    return next(versions, None)
