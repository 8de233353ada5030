"""Requirements on a shot that several families share. Each raises UnsupportedShotError."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ...camera.cameras import Cameras
from ...camera.geometry.poses import compute_pose_distances
from ...camera.scene import Fact, Origin
from ..errors import UnsupportedShotError
from ..guides import find_nearest_frames
from ..resolution.framing import compute_focal_lengths
from ..shot import POSE_TOLERANCE, ResolvedShot, ResolvedView, match_intrinsics, match_poses

# The largest ratio of two focal lengths that count as one lens.
_MAX_FOCAL_RATIO = 1.02
_MAX_ESTIMATED_FOCAL_RATIO = 1.1  # per-frame estimates of a constant lens vary


def require_first_frame(shot: ResolvedShot, accepts_end_frame: bool = False) -> ResolvedShot:
    """Require a clip that starts at one image and optionally ends at another; merge their views."""
    if shot.stills or len(shot.target) < 2:
        actual = "stills" if shot.stills else "one frame"
        raise UnsupportedShotError(f"renders clips of two or more frames, got {actual}.")
    image_count = sum(len(view.frames) for view in shot.views)
    if not 1 <= image_count <= 1 + accepts_end_frame:
        expected = "a photo, and may end at a second" if accepts_end_frame else "exactly one photo"
        raise UnsupportedShotError(f"starts from {expected}, and this shot has {image_count}.")
    images = shot.concatenate_views()
    is_later = ~_match_target_frame(shot, images.cameras, 0) | (images.cameras.times != 0)
    images = images[is_later.int().argsort(stable=True)]
    first = images.cameras[0]
    if first.times != 0 or not _match_target_frame(shot, first, 0):
        raise UnsupportedShotError(
            "can only start at its photo, but the view has another pose, lens or time than target "
            f"frame 0 ({_describe_difference(shot, first, 0)}). Connect the view's cameras to the "
            "start input of Orbit or Move."
        )
    last = images.cameras[-1]
    is_at_end = (last.times - shot.target.times[-1]).abs() <= 1.01 / shot.target.fps
    is_end_frame = _match_target_frame(shot, last, -1) and (is_at_end or last.times == 0)
    if image_count == 2 and not is_end_frame:
        raise UnsupportedShotError(
            "takes a second photo only as the last frame, but its view differs from that frame "
            f"({_describe_difference(shot, last, -1)}). Crop that photo to the aspect ratio of "
            f"{shot.target.size[0]}x{shot.target.size[1]}, and give it the path's last camera."
        )
    return replace(shot, views=(images,), normals=False)


def require_source_video(shot: ResolvedShot) -> ResolvedShot:
    """Require one source clip with a frame for each target frame, and adopt its timestamps."""
    if shot.stills or [view.clip for view in shot.views] != [True]:
        clip_count = sum(view.clip for view in shot.views)
        raise UnsupportedShotError(
            "re-shoots a video, so it needs exactly one view, and both must be clips. This shot "
            f"has {len(shot.views)} views, {clip_count} of them clips, and stills={shot.stills}."
        )
    source = shot.views[0].cameras
    target = shot.target
    if target.scene.speed != 1:
        raise UnsupportedShotError(
            f"re-shoots frame for frame, so it cannot retime to speed={target.scene.speed:g}. Set "
            "speed to 1 on Retime."
        )
    if len(source) != len(target):
        raise UnsupportedShotError(
            f"re-shoots frame for frame, but the video has {len(source)} frames and there are "
            f"{len(target)} target cameras. Set frames to 0 on Move or Orbit. For a camera file, "
            f"connect it to target on Clip, or set frames to {len(source)} on Load Cameras."
        )
    offset = float((target.times * target.fps - source.times * source.fps).abs().max())
    # A target at a constant rate requests no retiming, even of a variable-rate source.
    is_frame_for_frame = _has_constant_rate(target) and abs(source.times[0] * source.fps) <= 0.5
    if offset > 0.5 and not (is_frame_for_frame and source.times.diff().all()):
        raise UnsupportedShotError(
            "re-shoots frame for frame, so it cannot retime or offset its video. The view's times "
            f"differ from the target's by {offset:.3g} frames."
        )
    scene = shot.scene
    if source.frame_rate != target.frame_rate:
        scene = replace(scene, frame_rate=Fact(source.frame_rate, Origin.READ))
    return replace(shot, target=replace(target, times=source.times), normals=False, scene=scene)


def require_source_lens(shot: ResolvedShot) -> ResolvedShot:
    """Require that the source clip and the target share one constant lens, and give it to both."""
    (view,) = shot.views
    source = view.cameras
    target = require_constant_intrinsics(shot.target, source=source)
    if not shot.is_ground_truth:
        _validate_source_lens(source, shot.target)
    source = replace(source, intrinsics=target.intrinsics)
    return replace(shot, target=target, views=(replace(view, cameras=source),))


def require_constant_intrinsics(cameras: Cameras, source: Cameras) -> Cameras:
    """Require that `cameras` do not zoom, and give them the first intrinsics of `source`."""
    if not match_intrinsics(cameras, cameras[0]).all():
        low, high = cameras.intrinsics[:, 0].aminmax()
        raise UnsupportedShotError(
            "keeps one lens throughout, so it cannot zoom, but the focal length ranges from "
            f"{low:.0f} to {high:.0f} pixels. Move the camera instead."
        )
    return replace(cameras, intrinsics=source.intrinsics[:1].expand(len(cameras), 4))


def require_forward_time(shot: ResolvedShot) -> None:
    """Require target timestamps that never decrease."""
    decreasing = (shot.target.times.diff() < 0).nonzero()
    if len(decreasing):
        raise UnsupportedShotError(
            "needs times that do not run backwards, but the cameras' do after frame "
            f"{int(decreasing[0])}. Set a frame rate on them, or a positive speed in Retime."
        )


def require_source_frames(shot: ResolvedShot) -> tuple[ResolvedView, list[int]]:
    """Require one source clip, and return it with the frame that each target time shows."""
    if shot.stills or [view.clip for view in shot.views] != [True]:
        raise UnsupportedShotError(
            f"takes a video as its only view and renders a clip, but this shot has "
            f"{len(shot.views)} views and stills={shot.stills}."
        )
    (source,) = shot.views
    start, end = (float(time) for time in source.cameras.times[[0, -1]])
    earliest, latest = (float(time) for time in shot.target.times.aminmax())
    if max(start - earliest, latest - end) > 1 / source.cameras.fps:
        raise UnsupportedShotError(
            f"shows only moments of its video, which runs from {start:.3g} to {end:.3g} s, but the "
            f"cameras run from {earliest:.3g} to {latest:.3g} s. Shorten the path, or slow or "
            "freeze time with Retime."
        )
    return source, find_nearest_frames(source, shot.target.times)


def require_depth(views: Sequence[ResolvedView]) -> None:
    """Require at least one view, and depth on each."""
    missing = [index for index, view in enumerate(views) if view.depth is None]
    if missing or not views:
        cause = f"view {missing[0]} has no depth" if missing else "the shot has no views"
        raise UnsupportedShotError(
            f"draws a guide from depth, but {cause}. Connect MoGe, Depth Anything 3 or a depth "
            "image to the depth input of Photo, Clip or View."
        )


def require_static_views(shot: ResolvedShot) -> ResolvedView:
    """Require images of one instant, and return them as one view."""
    if not shot.views:
        raise UnsupportedShotError("needs a photo of the scene. Connect a View.")
    for index, view in enumerate(shot.views):
        if view.clip or view.cameras.times.any():
            actual = "is a clip" if view.clip else f"has start={float(view.cameras.times[0]):g}"
            raise UnsupportedShotError(
                "renders a still scene, so its views must be stills with a start time of 0, but "
                f"view {index} {actual}."
            )
    return shot.concatenate_views()


def _has_constant_rate(cameras: Cameras) -> bool:
    frame_numbers = (cameras.times - cameras.times[0]) * cameras.fps
    return bool((frame_numbers - torch.arange(len(cameras))).abs().max() <= 0.5)


def _validate_source_lens(source: Cameras, target: Cameras) -> None:
    is_estimated = source.scene.lens_origin is Origin.ESTIMATED
    max_ratio = _MAX_ESTIMATED_FOCAL_RATIO if is_estimated else _MAX_FOCAL_RATIO
    focal_lengths = compute_focal_lengths(source)
    low, high = focal_lengths.aminmax()
    if high > max_ratio * low:
        raise UnsupportedShotError(
            f"keeps one lens throughout, but the video zooms between {low:.1f} and {high:.1f} mm. "
            "Use a part of the video with a constant lens."
        )
    actual = compute_focal_lengths(target)[0]
    if not 1 / max_ratio <= actual / focal_lengths[0] <= max_ratio:
        raise UnsupportedShotError(
            f"keeps the video's lens, {focal_lengths[0]:.1f} mm, but the target cameras have "
            f"{actual:.1f} mm. Give them the video's focal_length, or set it to 0 on the move."
        )


def _match_target_frame(shot: ResolvedShot, cameras: Cameras, frame_index: int) -> Tensor:
    """Return a mask [N] of the cameras with the pose and intrinsics of one target frame."""
    target = shot.target[frame_index]
    matches = match_poses(cameras, target, shot.subject_distance)
    return (matches & match_intrinsics(cameras, target))[:, 0]


def _describe_difference(shot: ResolvedShot, camera: Cameras, frame_index: int) -> str:
    target = shot.target[frame_index]
    pose = float(compute_pose_distances(camera, target, shot.subject_distance))
    pixels = float((camera.intrinsics - target.intrinsics).abs().max())
    seconds = float((camera.times - target.times).abs())
    return (
        f"poses differ by {pose:.2g} with tolerance {POSE_TOLERANCE}, intrinsics by {pixels:.1f} "
        f"pixels, times by {seconds:.2g} s"
    )
