"""The Photo node."""

import hashlib
import math

import torch
from comfy_api.latest import io, ui
from torch import Tensor

from ...camera import CameraError, Cameras, Fact, Origin
from ...camera.geometry.intrinsics import SENSOR_WIDTH_MM
from ...camera.images.photo_camera import (
    DEFAULT_FOCAL_LENGTH,
    DEFAULT_SUBJECT_DISTANCE,
    Pixel,
    estimate_up_from_depth,
    locate_central_subject,
    locate_clicked_subject,
    locate_masked_subject,
    make_photo_camera,
)
from ...media.image_ops import composite_over_white, limit_area, resize_images
from ...media.photo_io import DecodedPhoto, read_photo
from ...models import ShotError, View
from ...utils.types import Size
from ..depth_inputs import DepthEstimate, DepthInput, make_depth_socket, parse_depth
from ..image_files import (
    SOURCE_LOOKUP_INPUTS,
    find_source_file,
    list_image_files,
    resolve_image_file,
)
from ..image_inputs import make_mask_marks_input, make_megapixels_input, parse_subject_mask
from ..schema import (
    CamerasSocket,
    ViewSocket,
    make_distance_override_input,
    make_float_input,
    make_schema,
    refuse_unused_inputs,
)

DEFAULT_MEGAPIXELS = 2.0
NO_CLICK = -1.0


class PhotoNode(io.ComfyNode):
    """Turns one photo into a view with a camera: its lens, its subject and which way is up. Connect
    cameras to start on Orbit or Move to go round that subject."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        outputs = [
            ViewSocket.Output("view"),
            CamerasSocket.Output("cameras", tooltip="For start on Orbit, Move or Edit Path."),
            io.Image.Output("image", tooltip="Upright, reduced and on white."),
            io.String.Output("report"),
        ]
        return make_schema(
            cls,
            node_id="WanViewPhoto",
            display_name="WanView Photo",
            inputs=_make_inputs(),
            outputs=outputs,
            hidden=list(SOURCE_LOOKUP_INPUTS),
            has_intermediate_output=True,  # keeps the report on the node when its result is cached
            search_aliases=["orbit this subject", "posed photo", "exif", "lens", "pivot"],
        )

    @classmethod
    def validate_inputs(cls, file: str | None) -> bool:
        """Accept a `file` that the menu does not list, such as one in a subdirectory."""
        return True

    @classmethod
    def fingerprint_inputs(cls, file: str | None = "", **inputs: object) -> str | float:
        """Hash the contents of `file`, which is None if another node supplies it."""
        if file is None:
            return math.nan  # equals no fingerprint
        return file and hashlib.sha256(resolve_image_file(file).read_bytes()).hexdigest()

    @classmethod
    def execute(
        cls,
        file: str = "",
        focal_length: float = 0.0,
        subject_x: float = NO_CLICK,
        subject_y: float = NO_CLICK,
        subject_distance: float = 0.0,
        mask_marks: str = "auto",
        megapixels: float = DEFAULT_MEGAPIXELS,
        image: Tensor | None = None,
        mask: Tensor | None = None,
        depth: DepthInput | None = None,
    ) -> io.NodeOutput:
        photo = _load_photo(file, image, find_source_file(cls, "image"), megapixels * 1e6)
        frames = composite_over_white(photo.image[None])
        size = (frames.shape[2], frames.shape[1])
        subject_mask = _get_subject_mask(photo, mask, mask_marks, find_source_file(cls, "mask"))
        click = _parse_click(subject_x, subject_y, size, subject_mask)
        estimate = None if depth is None else parse_depth(depth, frames)
        camera = make_photo_camera(size, _select_lens(focal_length, photo, estimate))
        camera = _add_scene_facts(camera, estimate, subject_mask, click)
        depth_maps = estimate.maps if estimate else None
        if subject_distance or estimate is None or estimate.is_disparity:
            camera, depth_maps = _rescale_scene(camera, depth_maps, subject_distance)
        masks = None if subject_mask is None else subject_mask[None]
        view = View(frames, camera, depth=depth_maps, mask=masks)
        report = _describe_camera(camera)
        return io.NodeOutput(view, camera, frames, report, ui=ui.PreviewText(report))


def _make_inputs() -> list[io.Input]:
    click_inputs = [
        make_float_input(
            name,
            default=NO_CLICK,
            min=NO_CLICK,
            max=1,
            step=0.01,
            tooltip=f"A point on the subject, from 0 ({edges}). -1 uses the mask, or the centre.",
        )
        for name, edges in (("subject_x", "left) to 1 (right"), ("subject_y", "top) to 1 (bottom"))
    ]
    return [
        io.Combo.Input(
            "file",
            ["", *list_image_files()],
            upload=io.UploadType.image,
            tooltip="The photo. Leave it blank if image is connected.",
        ),
        make_float_input(
            "focal_length",
            default=0,
            min=0,
            max=2000,
            step=1,
            tooltip="In millimetres on a full-frame sensor. 0 uses the photo's EXIF, or else the "
            f"depth model's estimate, or else {DEFAULT_FOCAL_LENGTH:g}.",
        ),
        *click_inputs,
        make_distance_override_input(
            "Distance to the subject. It sets the scene's scale. 0 takes it from depth, or else "
            f"uses {DEFAULT_SUBJECT_DISTANCE:g}.",
            advanced=True,
        ),
        make_mask_marks_input(advanced=True),
        make_megapixels_input(DEFAULT_MEGAPIXELS, "Raise it to render above 1080p."),
        io.Image.Input(
            "image",
            optional=True,
            tooltip="Instead of file. Straight from Load Image, it keeps its EXIF and alpha.",
        ),
        io.Mask.Input(
            "mask",
            optional=True,
            tooltip="Marks the subject. Without it, the photo's own transparency does.",
        ),
        make_depth_socket("Gives the subject's distance, the up axis and a point cloud."),
    ]


def _load_photo(
    file: str, image: Tensor | None, source_file: str | None, max_pixels: float
) -> DecodedPhoto:
    """Decode `file`, or else the `source_file` of `image` [1, H, W, C], or else reduce `image`."""
    if bool(file) == (image is not None):
        state = f"file is {file!r} and image is connected" if file else "Photo has no photo"
        raise ShotError(f"{state}. Either choose a file, or connect image and leave file blank.")
    if image is None or source_file:
        return read_photo(resolve_image_file(source_file or file), max_pixels, ShotError)
    if len(image) != 1:
        raise ShotError(f"image has {len(image)} images, and Photo takes one. Use View or Clip.")
    size = limit_area((image.shape[2], image.shape[1]), max_pixels)
    return DecodedPhoto(resize_images(image.float().cpu(), size)[0].clamp(0, 1), None)


def _get_subject_mask(
    photo: DecodedPhoto, mask: Tensor | None, mask_marks: str, source_file: str | None
) -> Tensor | None:
    """Return the subject's mask [H, W], from `mask` or else from the photo's alpha channel."""
    if mask is None:
        refuse_unused_inputs("while mask is not connected", mask_marks=(mask_marks, "auto"))
    masks = parse_subject_mask(mask, photo.image[None], mask_marks, bool(source_file))
    if masks is None and photo.image.shape[-1] == 4 and (photo.image[..., 3] < 0.5).any():
        masks = photo.image[None, ..., 3]
    if masks is not None and not (masks > 0.5).any():
        raise ShotError(
            "mask, or the photo's transparency, marks no subject. Mask the subject, change "
            "mask_marks, or disconnect mask and set subject_x and subject_y."
        )
    return None if masks is None else masks[0]


def _parse_click(x: float, y: float, size: Size, mask: Tensor | None) -> Pixel | None:
    if x == y == NO_CLICK:
        return None
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise CameraError(
            f"subject_x and subject_y must both be from 0 to 1, or both -1. Got {x:g} and {y:g}."
        )
    width, height = size
    column, row = min(int(x * width), width - 1), min(int(y * height), height - 1)
    if mask is not None and mask[row, column] <= 0.5:
        raise CameraError(
            f"subject_x={x:g}, subject_y={y:g} is outside the subject's mask. Choose a point on "
            "the subject, or set both to -1."
        )
    return x * width, y * height


def _select_lens(
    focal_length: float, photo: DecodedPhoto, estimate: DepthEstimate | None
) -> Fact[float] | None:
    candidates = [
        (focal_length, Origin.SPECIFIED),
        (photo.focal_length, Origin.READ),
        (estimate.focal_length if estimate else None, Origin.ESTIMATED),
    ]
    return next((Fact(value, origin) for value, origin in candidates if value), None)


def _add_scene_facts(
    camera: Cameras, estimate: DepthEstimate | None, mask: Tensor | None, click: Pixel | None
) -> Cameras:
    """Add the up axis, the subject point and the unit. Without depth, the scene is a flat plane."""
    depth = estimate.maps[0] if estimate else torch.ones(camera.size[::-1])
    up = None
    if estimate and estimate.is_disparity:
        depth = depth.masked_fill(_is_far_plane(depth), 0)
    elif estimate:
        up = estimate_up_from_depth(camera, depth if mask is None else depth * (mask <= 0.5))
    if click:
        subject = locate_clicked_subject(camera, click, depth)
    elif mask is not None:
        subject = locate_masked_subject(camera, mask > 0.5, depth, up)
    else:
        subject = locate_central_subject(camera, depth)
    is_located = bool(estimate or click) or mask is not None
    camera = camera.with_subject(subject, Origin.ESTIMATED if is_located else Origin.DEFAULT)
    return camera.with_scene(
        up=Fact((0, -1, 0), Origin.DEFAULT) if up is None else Fact(up.tolist(), Origin.ESTIMATED),
        meters_per_unit=Fact(1.0, Origin.ESTIMATED) if estimate and estimate.is_metric else None,
    )


def _is_far_plane(depth: Tensor) -> Tensor:
    """Return where the `depth` [H, W] of a depth image is clipped at its maximum, as the sky is."""
    return (depth == depth.max()) & (depth > depth.min())


def _rescale_scene(
    camera: Cameras, depth_maps: Tensor | None, subject_distance: float
) -> tuple[Cameras, Tensor | None]:
    """Scale the camera's world and `depth_maps` [1, H, W] to `subject_distance`, or the default."""
    factor = (subject_distance or DEFAULT_SUBJECT_DISTANCE) / (camera.subject_distance or 1)
    origin = Origin.SPECIFIED if subject_distance else Origin.DEFAULT
    scaled = camera.scale(factor).with_scene(distance_origin=origin)
    return scaled, None if depth_maps is None else depth_maps * factor


def _describe_camera(camera: Cameras) -> str:
    scene = camera.scene
    assert scene.subject and scene.up
    width, height = camera.size
    focal_length = float(camera.intrinsics[0, 0]) / max(camera.size) * SENSOR_WIDTH_MM
    x, y, _ = camera.project(torch.tensor([scene.subject.value]))[0, 0].tolist()
    pitch = math.degrees(math.asin(scene.up.value[2]))
    return (
        f"Size: {width}x{height}\n"
        f"Lens: {focal_length:.1f} mm ({scene.lens_origin.label})\n"
        f"Subject: at {x / width:.2f}, {y / height:.2f} ({scene.subject.origin.label}), "
        f"distance {camera.subject_distance:.3g} ({scene.distance_origin.label})\n"
        f"Pitch: {pitch:.0f} degrees ({scene.up.origin.label})"
    )
