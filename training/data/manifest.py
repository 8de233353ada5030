"""The schema of scene.json, which stores all of a scene except its images and caption.

The field names and their order are a stored format, and are hashed into `Scene.version`.
"""

from pathlib import Path, PureWindowsPath
from typing import Annotated, Self

import torch
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from ...camera import Cameras
from ...utils.validation import format_validation_error, get_field_errors
from .scene import DataError

MANIFEST_FILE = "scene.json"
LAYOUT_VERSION = 1
MAX_MANIFEST_BYTES = 256 * 2**20


def _validate_relative_path(name: str) -> str:
    path = PureWindowsPath(name)  # accepts both separators
    if path.anchor or ".." in path.parts:
        raise ValueError(f"paths must stay inside the scene directory, got {name!r}")
    return path.as_posix()


_RelativePath = Annotated[str, Field(min_length=1), AfterValidator(_validate_relative_path)]
_Vector4 = tuple[float, float, float, float]


class _ManifestRecord(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class FrameRecord(_ManifestRecord):
    """The camera and image files of one frame."""

    rgb: _RelativePath | None = None
    normals: _RelativePath | None = None
    time: float
    intrinsics: _Vector4
    c2w: tuple[_Vector4, _Vector4, _Vector4]


class ClipRecord(_ManifestRecord):
    """A clip, stored either as one video or as an image per frame."""

    name: str
    size: tuple[int, int]
    video: _RelativePath | None = None
    frames: list[FrameRecord] = Field(min_length=1)

    @model_validator(mode="after")
    def _validate_frame_sources(self) -> Self:
        sources = {(bool(frame.rgb), bool(frame.normals)) for frame in self.frames}
        allowed = [{(False, False)}] if self.video else [{(True, False)}, {(True, True)}]
        if sources not in allowed:
            raise ValueError("set `video`, or `rgb` for every frame and `normals` for all or none")
        return self

    def to_cameras(self, subject_distance: float) -> Cameras:
        """Return the cameras of all frames."""
        c2w = [(*frame.c2w, (0, 0, 0, 1)) for frame in self.frames]
        intrinsics = [frame.intrinsics for frame in self.frames]
        times = [frame.time for frame in self.frames]
        return Cameras(
            c2w=torch.tensor(c2w, dtype=torch.float64),
            intrinsics=torch.tensor(intrinsics, dtype=torch.float64),
            size=self.size,
            times=torch.tensor(times, dtype=torch.float64),
            subject_distance=subject_distance,
        )

    def list_files(self) -> list[str]:
        """Return the path of each video or image file, relative to the scene directory."""
        images = [name for frame in self.frames for name in (frame.rgb, frame.normals)]
        return [name for name in (self.video, *images) if name]


class SceneManifest(_ManifestRecord):
    """The root object of scene.json."""

    layout: int = Field(ge=1, le=LAYOUT_VERSION)
    static: bool
    subject_distance: float = Field(gt=0)
    metric: bool = False
    origin: str | None = None  # digest of the sources and settings, which a rerun compares
    clips: list[ClipRecord] = Field(min_length=1)


def read_manifest(path: Path) -> SceneManifest:
    """Parse and validate the scene.json at `path`."""
    if path.stat().st_size > MAX_MANIFEST_BYTES:
        raise DataError(
            f"{path} exceeds the limit of {MAX_MANIFEST_BYTES // 2**20} MiB. Split the scene."
        )
    try:
        return SceneManifest.model_validate_json(read_text(path))
    except ValidationError as error:
        layout_error = get_field_errors(error).get("layout")
        if layout_error and layout_error["type"] == "less_than_equal":
            raise DataError(
                f"{path} has layout {layout_error['input']}, but this WanView supports up to "
                f"{LAYOUT_VERSION}. Update WanView."
            ) from error
        details = format_validation_error(error, root_name="the file", max_errors=3)
        raise DataError(f"{path} is not valid ({details}). See docs/datasets.md.") from error


def read_text(path: Path) -> str:
    """Read a UTF-8 file, ignoring any byte order mark."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
