"""Resolving a shot in two stages, so that it can be refused before any image is resized."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...camera.cameras import Cameras, require_positive
from ...camera.scene import Fact, Origin
from ...media.image_ops import compute_center_crop
from ..shot import ResolvedShot, ResolvedView, Shot, View
from .defaults import TrainedFormat, apply_defaults, choose_framing
from .framing import ImageFraming, get_image_size
from .validation import (
    validate_frame_counts,
    validate_placement_inputs,
    validate_render_size,
    validate_timestamps,
    validate_unposed_views,
)
from .world import (
    adopt_world,
    convert_to_target_unit,
    set_subject_distance,
    settle_scene,
    settle_subject_distance,
)


@dataclass(frozen=True, eq=False)
class ShotLayout:
    """A shot whose cameras are resolved, and whose images are not yet resized."""

    placeholder: ResolvedShot  # with images of one pixel
    sources: tuple[View, ...]
    framing: ImageFraming

    def fit_images(self) -> ResolvedShot:
        """Return the shot with its images, depth and masks at the render size."""
        views = tuple(
            replace(
                view,
                frames=self.framing.fit_frames(source.frames),
                depth=None if source.depth is None else self.framing.fit_depth(source.depth),
                mask=None if source.mask is None else self.framing.fit_mask(source.mask),
            )
            for view, source in zip(self.placeholder.views, self.sources, strict=True)
        )
        return replace(self.placeholder, views=views)


def resolve_shot(shot: Shot) -> ResolvedShot:
    """Resolve `shot` without a family, at the size and length of its target."""
    return resolve_layout(shot).fit_images()


def resolve_layout(shot: Shot, trained: TrainedFormat | None = None) -> ShotLayout:
    """Settle the size, lens, time axis, world and scale of `shot`. Raises ShotError."""
    framing = ImageFraming(shot.target.size, shot.target.size)
    validate_frame_counts(shot, size=(1, 1))
    if trained is not None and not shot.filmed:
        shot = apply_defaults(shot, trained)
        shot, framing = choose_framing(shot, trained.size)
    validate_render_size(framing.size)
    validate_frame_counts(shot, framing.size)
    validate_unposed_views(shot.views)
    validate_placement_inputs(shot)
    views = tuple(convert_to_target_unit(view, shot.target) for view in shot.views)
    placeholder = _resolve_cameras(replace(shot, views=views), framing)
    notes = tuple(_describe_changes(shot, views, framing))
    views = tuple(_scale_unposed_depth(view, placeholder.subject_distance) for view in views)
    return ShotLayout(replace(placeholder, notes=notes), views, framing)


def _resolve_cameras(shot: Shot, framing: ImageFraming) -> ResolvedShot:
    target = framing.fit_cameras(shot.target)
    sources = [_resolve_view_cameras(view, target, framing) for view in shot.views]
    scene = settle_scene(target, [view.cameras for view in shot.views if view.cameras])
    times = target.times - target.times.min()
    target = replace(target, times=times * 0 if shot.stills else times)
    sequences = [*sources, target]
    for cameras in sources:
        validate_timestamps(cameras.times)
    if shot.subject_distance is None:
        distance = settle_subject_distance(sequences)
    else:
        require_positive("subject_distance", shot.subject_distance)
        distance = Fact(shot.subject_distance, Origin.SPECIFIED)
    scene = set_subject_distance(scene, sequences[0], distance)
    views = tuple(
        _make_placeholder_view(view, adopt_world(cameras, scene))
        for view, cameras in zip(shot.views, sources, strict=True)
    )
    return ResolvedShot(
        target=adopt_world(target, scene),
        views=views,
        stills=shot.stills,
        subject_distance=distance.value,
        normals=shot.normals,
        output_indices=tuple(range(len(target))),
        is_ground_truth=shot.filmed,
        scene=scene,
    )


def _resolve_view_cameras(view: View, target: Cameras, framing: ImageFraming) -> Cameras:
    """Return a camera and a timestamp in shot time for each frame of `view`."""
    if view.cameras is None:
        cameras = _make_static_cameras(target, len(view.frames))
    else:
        cameras = framing.fit_cameras(view.cameras.resize(get_image_size(view.frames)))
    if view.fps is not None:
        cameras = cameras.with_fps(view.fps)
    times = cameras.times if view.times is None else view.times
    elapsed = times - times[0]
    return replace(cameras, times=view.start + (elapsed if view.clip else elapsed * 0))


def _make_static_cameras(target: Cameras, frame_count: int) -> Cameras:
    """Repeat the first target. A camera file of the same length has the video's timestamps."""
    cameras = target[[0] * frame_count]
    is_track = target.scene.length_origin is Origin.READ and len(target) == frame_count
    if is_track and not target.is_retimed:
        return replace(cameras, times=target.times)
    return cameras.with_fps(target.fps if target.scene.speed == 1 else target.frame_rate)


def _scale_unposed_depth(view: View, subject_distance: float) -> View:
    """Convert the depth of a view without cameras from subject distances to world units."""
    if view.cameras is not None or view.depth is None:
        return view
    return replace(view, depth=view.depth * subject_distance)


def _make_placeholder_view(view: View, cameras: Cameras) -> ResolvedView:
    depth, mask = (None if part is None else part[:, :1, :1] for part in (view.depth, view.mask))
    return ResolvedView(view.frames[:, :1, :1, :3].float(), cameras, view.clip, depth, mask)


def _describe_changes(shot: Shot, views: tuple[View, ...], framing: ImageFraming) -> Iterator[str]:
    for index, (original, view) in enumerate(zip(shot.views, views, strict=True)):
        width, height = size = get_image_size(view.frames)
        crop_width, crop_height = compute_center_crop(size, framing.aspect)[2]
        if size != framing.size:
            lost = 1 - crop_width * crop_height / (width * height)
            crop = f", and center-cropped by {lost:.1%}" if lost else ""
            yield f"View {index} is resized from {width}x{height}{crop}."
        if view is not original:
            yield f"View {index} is converted to the unit of the target cameras."
    if shot.subject_distance and shot.target.subject_distance not in (None, shot.subject_distance):
        yield f"subject_distance overrides that of the cameras, {shot.target.subject_distance:.4g}."
