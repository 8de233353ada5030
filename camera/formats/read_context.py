"""The state and result of reading one camera file."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from torch import Tensor

from ...utils.filesystem import is_within_roots, read_text_file
from ...utils.types import Size
from ..cameras import DEFAULT_FPS, CameraError, Cameras, make_timestamps, validate_size
from ..geometry.intrinsics import make_intrinsics
from ..geometry.scene_estimation import estimate_subject_distance, estimate_up_vector
from ..scene import Fact, Origin, to_frame_rate
from ..selection import parse_selection
from .file_access import MAX_TEXT_BYTES, make_outside_roots_error, validate_file_size
from .json_document import may_contain_cameras, parse_json
from .read_options import Options
from .timeline import infer_frame_rate

DEFAULT_WIDTH = 1280

_MAX_LISTED_CHOICES = 30
_MAX_ASPECT_RATIO = 100
_TIME_TOLERANCE_SECONDS = 2e-6  # timestamps are often rounded to microseconds
_SIMILAR_SIZE_TOLERANCE = 0.01  # undistortion gives each image of a capture its own size


class CameraSelectionError(CameraError):
    """`Options.camera` does not select exactly one of the cameras in a file."""


@dataclass(frozen=True, eq=False)
class ReadResult:
    """The cameras of a file, and the assumptions made in reading them."""

    cameras: Cameras
    format: str
    stills: bool = False  # the cameras belong to separate images, not to a trajectory
    distortion: Tensor | None = None  # [N, 8]: OpenCV's k1, k2, p1, p2, k3, k4, k5, k6
    assumptions: tuple[str, ...] = ()
    lost_indices: frozenset[int] = frozenset()  # of the file's frames that have no pose
    is_lexicographic: bool = False  # unnamed images are in the order 1, 10, 2 instead of 1, 2, 10

    @property
    def camera_indices(self) -> list[int | None]:
        """The index in `cameras` of each frame in the file, or None if it has no pose."""
        indices = iter(range(len(self.cameras)))
        frame_count = len(self.cameras) + len(self.lost_indices)
        return [None if i in self.lost_indices else next(indices) for i in range(frame_count)]

    def map_selection(self, selection: str) -> str:
        """Convert a `selection` of the file's frames, which may lack poses, to one of `cameras`."""
        if not self.lost_indices:
            return selection
        indices = select_posed_frames(selection, self.camera_indices, self.cameras.names or ())
        return ",".join(map(str, indices))

    def report(self) -> str:
        """Return a summary line, followed by one line per assumption."""
        lines = [f"{self.format}: {describe_cameras(self.cameras, self.stills)}", *self.assumptions]
        if self.distortion is not None and self.distortion.any():
            lines.append("Lens distortion is ignored. Load Photos undistorts the images.")
        return "\n- ".join(lines)


@dataclass
class ReadContext:
    """The state of reading one camera file.

    A reader must pass every file that it opens through `validate_path`.
    """

    path: Path
    options: Options = Options()
    assumptions: list[str] = field(default_factory=list)
    input_files: list[Path] = field(default_factory=list)  # every path validated so far
    has_camera_selection: bool = False  # whether the reader called `select_camera`
    size_choices: Sequence[str] = ()  # the names that `select_size` chose from
    used_options: set[str] = field(default_factory=set)  # the names passed to `use_option`
    origins: dict[str, Origin] = field(default_factory=dict)  # of a size or lens not in the file
    default_frame_rate: float | None = None  # if the file has no timestamps
    lost_indices: frozenset[int] = frozenset()  # set by `skip_lost_poses`

    @property
    def suffix(self) -> str:
        """The file's suffix, in lower case."""
        return self.path.suffix.lower()

    @cached_property
    def text(self) -> str:
        """The file's text."""
        return self.read_text(self.path)

    @cached_property
    def json_root(self) -> Any:
        """The file's JSON value, or None if it is not in a JSON format of cameras."""
        if self.suffix not in (".json", ".gltf"):
            return None
        text = self.read_text(self.path)
        return parse_json(text) if self.suffix == ".gltf" or may_contain_cameras(text) else None

    @property
    def document(self) -> Mapping[str, Any]:
        """The file's JSON object, or an empty mapping if it has none."""
        return self.json_root if isinstance(self.json_root, dict) else {}

    def validate_path(self, path: Path) -> Path:
        """Check that `path` may be read, add it to `input_files`, and return it."""
        if not is_within_roots(path, self.options.roots):
            raise make_outside_roots_error(path)
        if not path.is_file():
            raise CameraError(f"{path.name} is missing. Copy it along with the camera file.")
        validate_file_size(path)
        self.input_files.append(path)
        return path

    def read_text(self, path: Path) -> str:
        """Validate and read the text file at `path`."""
        validate_file_size(self.validate_path(path), MAX_TEXT_BYTES)
        return read_text_file(path)

    def use_option(self, name: str) -> Any:
        """Return the field `name` of `options`, and record that it applies to this file."""
        self.used_options.add(name)
        return getattr(self.options, name)

    def record_assumption(self, message: str) -> None:
        """Add `message` to the report."""
        self.assumptions.append(message)

    def select_camera(self, aliases_by_name: Mapping[str, Collection[str]]) -> str:
        """Return the name that `options.camera` selects, or the only name if it is unset.

        An exact name takes precedence over a case-insensitive match of a name or an alias.
        """
        self.has_camera_selection = True
        requested = self.options.camera
        if requested is not None and requested in aliases_by_name:
            return requested
        matches = [
            name
            for name, aliases in aliases_by_name.items()
            if requested is None or requested.casefold() in map(str.casefold, (name, *aliases))
        ]
        if len(matches) == 1:
            return matches[0]
        choices = ", ".join(islice(aliases_by_name, _MAX_LISTED_CHOICES))
        if len(aliases_by_name) > _MAX_LISTED_CHOICES:
            choices += f" and {len(aliases_by_name) - _MAX_LISTED_CHOICES:,} more"
        problem = "There are several cameras" if matches else f"There is no camera {requested!r}"
        raise CameraSelectionError(f"{problem}. Set camera to one of: {choices}.")

    def select_size(self, sizes: Sequence[Size]) -> tuple[Size, list[int]]:
        """Select a group of similar `sizes`, which counts as a camera with a name like 1920x1080.

        Return the group's most common size, and the indices of its members.
        """
        groups: dict[Size, list[Size]] = {}
        for size, _ in Counter(sizes).most_common():
            candidates = islice(groups, _MAX_LISTED_CHOICES)
            common_size = next(
                (other for other in candidates if is_similar_size(size, other)), size
            )
            groups.setdefault(common_size, []).append(size)
        groups_by_name = {_format_size(size): groups[size] for size in sizes if size in groups}
        self.size_choices = list(groups_by_name)
        aliases = {name: list(map(_format_size, group)) for name, group in groups_by_name.items()}
        group = groups_by_name[self.select_camera(aliases)]
        if len(group) > 1:
            self.record_assumption(
                f"The cameras of {len(group)} nearly equal image sizes were scaled to "
                f"{_format_size(group[0])}."
            )
        members = set(group)
        return group[0], [index for index, size in enumerate(sizes) if size in members]

    def skip_lost_poses(self, poses: Tensor, names: Sequence[str] = ()) -> list[int]:
        """Return the indices of the finite `poses` [N, ...], and report the others.

        If none is finite, all are returned, so that `Cameras` rejects them.
        """
        is_finite = poses.flatten(1).isfinite().all(1)
        if is_finite.all() or not is_finite.any():
            return list(range(len(poses)))
        self.lost_indices = frozenset((~is_finite).nonzero()[:, 0].tolist())
        index = min(self.lost_indices)
        label = f" ({names[index]})" if names else ""
        self.record_assumption(
            f"Skipped {len(self.lost_indices)} of {len(poses)} frames without a finite pose, such "
            f"as frame {index}{label}."
        )
        return is_finite.nonzero()[:, 0].tolist()

    def resolve_size(self, implied: Size | None = None, default: Size | None = None) -> Size:
        """Return the image size for a file that specifies none.

        The order of precedence is `options.size`, the size `implied` by the intrinsics,
        `options.fit`, and the format's `default`.
        """
        if requested_size := self.use_option("size"):
            self.origins["size_origin"] = Origin.SPECIFIED
            return validate_size(requested_size)
        if implied:
            size = implied
            origin = Origin.ESTIMATED
            description = "implied by its intrinsics"
        elif self.options.fit:
            size = self.options.fit
            origin = Origin.SPECIFIED
            description = "the requested size"
        elif default:
            size = default
            origin = Origin.DEFAULT
            description = "a default"
        else:
            raise CameraError(
                "The file specifies no image size. Set size to the images' width and height."
            )
        self.origins["size_origin"] = origin
        self.record_assumption(
            f"The file specifies no image size. {_format_size(size)} is {description}."
        )
        return validate_size(size)

    def resolve_intrinsics(
        self, size: Size, default_focal_pixels: float, default_description: str
    ) -> Tensor:
        """Return intrinsics [4] for a file that specifies none, using `options.focal_length`."""
        if focal_length := self.use_option("focal_length"):
            self.origins["lens_origin"] = Origin.SPECIFIED
            return make_intrinsics(focal_length, size)
        self.origins["lens_origin"] = Origin.DEFAULT
        self.record_assumption(
            f"The file specifies no intrinsics, so the lens is {default_description}. Set "
            "focal_length to override it."
        )
        intrinsics = make_intrinsics(1, size)
        intrinsics[:2] = default_focal_pixels
        return intrinsics

    def make_default_times(self, frame_count: int) -> Tensor:
        """Return times [frame_count] in seconds for a trajectory without timestamps."""
        self.default_frame_rate = DEFAULT_FPS
        if frame_count > 1:
            self.record_assumption(
                f"The file specifies no timestamps, so the frame rate is Wan's {DEFAULT_FPS:g} fps."
            )
        return make_timestamps(frame_count)

    def settle_scene(self, cameras: Cameras, points: Tensor | None = None) -> Cameras:
        """Return `cameras` with the origins of their values, and estimates for the missing facts.

        The subject distance is `options.subject_distance`, the cameras' own value, or an estimate
        from the file's `points` [P, 3] or from the convergence of the optical axes.
        """
        cameras = self.apply_distance_option(self.apply_origins(cameras))
        if cameras.scene.up is None and (up := estimate_up_vector(cameras)) is not None:
            cameras = cameras.with_scene(up=Fact(tuple(up.tolist()), Origin.ESTIMATED))
        if cameras.subject_distance:
            return cameras
        distance = estimate_subject_distance(cameras, points)
        if not distance:
            self.record_assumption(
                "The subject distance cannot be estimated. Set subject_distance to specify it."
            )
            return cameras
        self.record_assumption(f"The subject distance is estimated at {distance:.4g}.")
        return cameras.with_subject_distance(distance, Origin.ESTIMATED)

    def apply_origins(self, cameras: Cameras) -> Cameras:
        """Mark the size, lens, length and frame rate of `cameras` as read, unless assumed."""
        frame_rate = cameras.scene.frame_rate
        if self.default_frame_rate:
            frame_rate = Fact(to_frame_rate(self.default_frame_rate), Origin.DEFAULT)
        elif not frame_rate and (rate := infer_frame_rate(cameras.times, _TIME_TOLERANCE_SECONDS)):
            frame_rate = Fact(rate, Origin.READ)
        origins = dict.fromkeys(("size_origin", "lens_origin", "length_origin"), Origin.READ)
        return cameras.with_scene(frame_rate=frame_rate, **origins | self.origins)

    def apply_distance_option(self, cameras: Cameras) -> Cameras:
        """Return `cameras` with `options.subject_distance`, if it is set."""
        if self.options.subject_distance is None:
            return cameras
        return cameras.with_subject_distance(self.options.subject_distance, Origin.SPECIFIED)


def select_posed_frames(
    selection: str, camera_indices: Sequence[int | None], names: Sequence[str]
) -> list[int]:
    """Parse a `selection` of frames to their `camera_indices`, omitting those that are None."""
    frame_names = ["" if index is None else names[index] for index in camera_indices if names]
    frame_indices = parse_selection(selection, len(camera_indices), frame_names)
    indices = [index for i in frame_indices if (index := camera_indices[i]) is not None]
    if frame_indices and not indices:
        raise CameraError(f"select is {selection!r}, but no such frame has a pose. Select others.")
    return indices


def is_similar_size(first: Size, second: Size) -> bool:
    """Return whether two sizes differ no more than those of one capture's undistorted images."""
    sides = zip(first, second, strict=True)
    return all(abs(a - b) <= _SIMILAR_SIZE_TOLERANCE * max(a, b) for a, b in sides)


def describe_cameras(cameras: Cameras, stills: bool) -> str:
    """Return a summary such as "81 cameras of 832x480 at 16 frames a second"."""
    width, height = cameras.size
    if len(cameras) == 1:
        return f"1 camera of {width}x{height}"
    frame_rate = "" if stills else f" at {cameras.fps:.5g} frames a second"
    return f"{len(cameras):,} cameras of {width}x{height}{frame_rate}"


def aspect_ratio_to_size(aspect_ratio: float) -> Size:
    """Return the size that is `DEFAULT_WIDTH` wide and has `aspect_ratio` (width over height)."""
    if not 1 / _MAX_ASPECT_RATIO < aspect_ratio < _MAX_ASPECT_RATIO:
        raise CameraError(
            f"The image aspect ratio must be between {1 / _MAX_ASPECT_RATIO:g} and "
            f"{_MAX_ASPECT_RATIO}, but the intrinsics imply {aspect_ratio:.3g}. Correct them."
        )
    return DEFAULT_WIDTH, round(DEFAULT_WIDTH / aspect_ratio)


def _format_size(size: Size) -> str:
    return f"{size[0]}x{size[1]}"
