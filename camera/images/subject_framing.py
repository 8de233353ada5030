"""Framing of a masked object as in the orbit models' training data: centered, uncropped, on white.

The training meshes are centered on their bounding boxes, scaled to a common bounding sphere, and
rendered by cameras that look at its center. An image without a camera is cropped to match. An
image with a camera is warped by a rotation and a zoom instead, which is exact for a pinhole, so
that an orbit that begins at the new camera circles the object.
"""

from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from ...utils.types import Size
from ..cameras import CameraError, Cameras, validate_size
from ..geometry.intrinsics import intrinsics_to_matrices
from ..geometry.poses import compose_poses
from ..geometry.scene_estimation import estimate_subject_distance, estimate_up_vector
from .subject_masks import remove_small_components

DEFAULT_FILL = 0.85  # a training mesh's bounding sphere fills 0.91, and its silhouette about this
MAX_FRAMED_PIXELS = 500_000_000  # summed over all output images

_AIM_ITERATIONS = 4  # a silhouette's center shifts as the camera rotates, less in each iteration
_MAX_LEVELING_SINE = 0.9  # of the elevation; steeper cameras have no useful horizon


def frame_subject(
    pictures: Tensor, size: Size, fill: float = DEFAULT_FILL, cameras: Cameras | None = None
) -> tuple[Tensor, Cameras | None]:
    """Center the subject of RGBA `pictures` [N, H, W, 4] in RGB images [N, h, w, 3] of `size`.

    Return the images and, if `cameras` is given, their cameras. `fill` is the diameter of the
    subject's bounding circle, as a fraction of the shorter side. Cameras that converge on the
    subject share one bounding sphere; otherwise each image is framed independently.
    """
    size = validate_size(size)
    _validate_inputs(pictures, size, fill)
    if cameras is not None:
        _validate_cameras(cameras, pictures)
    outlines = [_extract_outline(image[..., 3], index) for index, image in enumerate(pictures)]
    radius = fill * min(size) / 2
    if cameras is None:
        framed_cameras = None
        warps = torch.stack([_make_crop_homography(outline, size, radius) for outline in outlines])
    else:
        cameras = cameras.resize((pictures.shape[2], pictures.shape[1]))
        framed_cameras = _compute_framed_cameras(cameras, outlines, size, radius)
        warps = _make_ray_projections(cameras) @ _make_ray_projections(framed_cameras).inverse()
    images = [_warp_image(image, warp, size) for image, warp in zip(pictures, warps, strict=True)]
    return torch.stack(images), framed_cameras


def _validate_inputs(images: Tensor, size: Size, fill: float) -> None:
    if images.ndim != 4 or images.shape[3] != 4 or not images.is_floating_point():
        raise CameraError(
            f"pictures must be floats [N, H, W, 4], got {images.dtype} {[*images.shape]}."
        )
    if not len(images):
        raise CameraError("pictures is empty. Provide at least one image.")
    if not 0 < fill <= 1:
        raise CameraError(f"fill must be greater than 0 and at most 1, got {fill}.")
    pixel_count = len(images) * size[0] * size[1]
    if pixel_count > MAX_FRAMED_PIXELS:
        raise CameraError(
            f"The framed images would have {pixel_count:,} pixels, and the limit is "
            f"{MAX_FRAMED_PIXELS:,}. Reduce their size or number."
        )


def _validate_cameras(cameras: Cameras, images: Tensor) -> None:
    count, height, width = images.shape[:3]
    if len(cameras) != count:
        raise CameraError(f"Got {len(cameras)} cameras for {count} images. Provide one per image.")
    stretch = width * cameras.size[1] / (height * cameras.size[0])
    if abs(stretch - 1) > 1.5 / min(width, height, *cameras.size):
        raise CameraError(
            f"The images are {width}x{height}, which does not match the aspect ratio of the "
            f"{cameras.size[0]}x{cameras.size[1]} cameras. Use the uncropped images."
        )


def _extract_outline(alpha: Tensor, image_index: int) -> Tensor:
    """Return points (x, y, 1) [P, 3] with the same convex hull as the mask `alpha` [H, W]."""
    mask = alpha.cpu() > 0.5
    if mask.all() or not mask.any():
        raise CameraError(
            f"The mask of image {image_index} marks {'all' if mask.any() else 'none'} of it as the "
            "subject. Use an image with transparency, or a mask from Remove Background."
        )
    mask = remove_small_components(mask)
    rows = mask.any(1).nonzero()[:, 0]
    left = mask[rows].byte().argmax(1)
    right = mask.shape[1] - mask[rows].flip(1).byte().argmax(1)
    x = torch.cat([left, right]).repeat(2)
    y = torch.cat([rows, rows, rows + 1, rows + 1])
    return torch.stack([x, y, torch.ones_like(x)], dim=1).double()


def _compute_box_center(points: Tensor) -> Tensor:
    """Return the center [3] of the bounding box of `points` [P, 3]."""
    return (points.amin(0) + points.amax(0)) / 2


def _make_crop_homography(outline: Tensor, size: Size, radius: float) -> Tensor:
    """Return the map [3, 3] from output to input pixels that centers `outline` at `radius`."""
    center = _compute_box_center(outline)
    scale = (outline - center).norm(dim=1).max() / radius
    homography = torch.eye(3, dtype=torch.float64) * scale
    homography[:, 2] = center - scale * center.new_tensor([size[0] / 2, size[1] / 2, 0])
    return homography


def _make_ray_projections(cameras: Cameras) -> Tensor:
    """Return the matrices [N, 3, 3] that map world directions to homogeneous pixels."""
    return intrinsics_to_matrices(cameras.intrinsics) @ cameras.rotations.mT


def _compute_framed_cameras(
    cameras: Cameras, outlines: list[Tensor], size: Size, radius: float
) -> Cameras:
    """Rotate and zoom `cameras`, so that the subject is centered with `radius` in pixels."""
    unprojections = _make_ray_projections(cameras).inverse()
    rays = [
        F.normalize(outline @ unprojection.T, dim=1)
        for outline, unprojection in zip(outlines, unprojections, strict=True)
    ]
    aimed, sines = _aim_at_subject(cameras, rays)
    if sines.max() >= 1:
        raise CameraError(
            f"The camera of image {int(sines.argmax())} is inside the subject that the masks "
            "outline. Check that all masks mark the same object, or exclude that image."
        )
    focal_lengths = radius / sines.asin().tan()
    principal_points = focal_lengths.new_tensor(size).expand(len(cameras), 2) / 2
    intrinsics = torch.column_stack([focal_lengths, focal_lengths, principal_points])
    return replace(aimed, intrinsics=intrinsics, size=size)


def _aim_at_subject(cameras: Cameras, rays: list[Tensor]) -> tuple[Cameras, Tensor]:
    """Aim each camera at the subject whose outline has the unit `rays` [P, 3].

    Return the cameras, and the sine [N] of the subject's angular radius in each.
    """
    aimed = cameras
    for _ in range(_AIM_ITERATIONS):
        directions = torch.stack(list(map(_compute_center_direction, rays, aimed.rotations)))
        aimed = _aim_cameras(cameras, directions)
    if estimate_subject_distance(aimed) is None:  # a single image, or axes that do not converge
        distance = cameras.subject_distance
        distance = distance and distance / float(aimed.c2w[0, :3, 2] @ cameras.c2w[0, :3, 2])
        return replace(aimed, subject_distance=distance), _compute_max_sines(aimed, rays)
    offsets = _intersect_optical_axes(aimed) - cameras.positions
    distances = offsets.norm(dim=1)
    aimed = replace(_aim_cameras(cameras, offsets), subject_distance=float(distances[0]))
    sphere_radius = (_compute_max_sines(aimed, rays) * distances).max()
    return aimed, sphere_radius / distances


def _compute_center_direction(rays: Tensor, rotation: Tensor) -> Tensor:
    """Return the direction [3] of the center of `rays` [P, 3] in the image plane of `rotation`."""
    camera_rays = rays @ rotation
    return rotation @ _compute_box_center(camera_rays / camera_rays[:, 2:])


def _aim_cameras(cameras: Cameras, directions: Tensor) -> Cameras:
    """Pan and tilt `cameras` to look along `directions` [N, 3]. A level camera stays level."""
    _, down, forward = cameras.rotations.unbind(2)
    directions = F.normalize(directions, dim=1)
    up = estimate_up_vector(cameras)
    if up is not None:
        is_steep = torch.stack([forward @ up, directions @ up]).abs().amax(0) > _MAX_LEVELING_SINE
        down = torch.where(is_steep[:, None], down, -up)

    def make_level_rotations(axes: Tensor) -> Tensor:
        right = F.normalize(torch.linalg.cross(down, axes), dim=1)
        return torch.stack([right, torch.linalg.cross(axes, right), axes], dim=2)

    corrections = make_level_rotations(directions) @ make_level_rotations(forward).mT
    return replace(cameras, c2w=compose_poses(corrections @ cameras.rotations, cameras.positions))


def _intersect_optical_axes(cameras: Cameras) -> Tensor:
    """Return the least-squares intersection [3] of the optical axes."""
    normals = cameras.rotations[:, :, :2].mT  # [N, 2, 3]
    offsets = normals @ cameras.positions[:, :, None]
    return torch.linalg.lstsq(normals.flatten(0, 1), offsets.flatten(0, 1)).solution[:, 0]


def _compute_max_sines(cameras: Cameras, rays: list[Tensor]) -> Tensor:
    """Return the sine [N] of the largest angle between each optical axis and its `rays` [P, 3]."""
    sines = [
        (camera_rays @ rotation[:, :2]).norm(dim=1).max()
        for camera_rays, rotation in zip(rays, cameras.rotations, strict=True)
    ]
    return torch.stack(sines)


def _warp_image(image: Tensor, homography: Tensor, size: Size) -> Tensor:
    """Warp RGBA `image` [H, W, 4] to RGB [h, w, 3] over white.

    `homography` [3, 3] maps output pixels to input pixels.
    """
    image = image.float().cpu()
    x, y = torch.meshgrid(*(torch.arange(side) + 0.5 for side in size), indexing="xy")
    projected = torch.stack([x, y, torch.ones_like(x)], dim=-1) @ homography.T.float()
    pixels = projected[..., :2] / projected[..., 2:].clamp(min=1e-6)
    grid = 2 * pixels / pixels.new_tensor(image.shape[1::-1]) - 1
    # Inverted, premultiplied color is 0 outside the subject. Zero padding then becomes white, and
    # the original background does not bleed into the edges.
    inverted = ((1 - image[..., :3]) * image[..., 3:]).movedim(-1, 0)[None]
    center_depth = projected[size[1] // 2, size[0] // 2, 2]
    minification = float((homography.det() / center_depth**3).sqrt())  # input per output pixel
    if minification > 1:
        reduced_shape = [max(1, round(side / minification)) for side in image.shape[:2]]
        inverted = F.interpolate(inverted, reduced_shape, mode="bilinear", antialias=True)
    warped = F.grid_sample(inverted, grid[None], "bicubic", "zeros", align_corners=False)
    return (1 - warped[0]).clamp(0, 1).movedim(0, -1)
