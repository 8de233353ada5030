"""The Preview Cameras node."""

import uuid

from comfy_api.latest import io, ui
from torch import Tensor

from ...camera import Cameras, Origin
from ...camera.previews import DEFAULT_RESOLUTION, MAX_RESOLUTION, preview
from ...models import Shot, View
from ...models.resolution.defaults import TrainedFormat, apply_defaults
from ...sampling import Plan
from ..image_inputs import (
    DepthInput,
    build_reference_images,
    collect_views,
    make_depth_input,
    make_image_input,
)
from ..integration.attachments import get_family_attachment
from ..integration.model_patching import attach_family
from ..integration.progress import ProgressReporter
from ..integration.protocols import ComfyPatcher
from ..paths import get_temp_path
from ..schema import CamerasSocket, make_distance_override_input, make_schema, make_views_input


class PreviewCameras(io.ComfyNode):
    """Shows a path and the view through its lens in about a second, without sampling. With a
    model connected, it shows the cameras that the model will get, or why it cannot render them."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            CamerasSocket.Input("cameras", tooltip="The path to preview."),
            io.Int.Input(
                "resolution",
                default=DEFAULT_RESOLUTION,
                min=0,
                max=MAX_RESOLUTION,
                step=16,
                tooltip="The longer side of the preview, in pixels. 0 uses the cameras' size.",
            ),
            io.Combo.Input(
                "kind", ["clip", "stills"], tooltip="The same as on Shot. Only used with a model."
            ),
            make_distance_override_input("The same as on Shot. 0 takes it from the cameras."),
            make_image_input(),
            make_depth_input(),
            io.Model.Input("model", optional=True, tooltip="The model that will render the shot."),
            make_views_input("The shot's views. Each frame shows the nearest image."),
        ]
        outputs = [
            io.Image.Output("frames", tooltip="The view through the lens."),
            io.Image.Output("path", tooltip="The path from outside. It runs from blue to pink."),
            CamerasSocket.Output("cameras", tooltip="The previewed cameras, at their full size."),
            io.Float.Output("fps", tooltip="The frame rate, for Create Video."),
        ]
        return make_schema(
            cls,
            node_id="WanViewPreviewCameras",
            display_name="WanView Preview Cameras",
            inputs=inputs,
            outputs=outputs,
            is_output_node=True,
        )

    @classmethod
    def execute(
        cls,
        cameras: Cameras,
        resolution: int = DEFAULT_RESOLUTION,
        kind: str = "clip",
        subject_distance: float = 0.0,
        image: Tensor | None = None,
        depth: DepthInput | None = None,
        model: ComfyPatcher | None = None,
        views: dict[str, View] | None = None,
    ) -> io.NodeOutput:
        connected_views = collect_views((views or {}).values(), image)
        shot = Shot(
            cameras,
            connected_views,
            stills=kind == "stills",
            subject_distance=subject_distance or None,
        )
        completed_shot = apply_defaults(shot, TrainedFormat(cameras.size, len(cameras)))
        references = build_reference_images(completed_shot.views, depth, completed_shot.target)
        if model is None:
            cameras = _resolve_subject_distance(completed_shot)
        else:
            cameras = Plan.of(get_family_attachment(attach_family(model)).family, shot).cameras
        progress = ProgressReporter(2 * len(cameras))  # each frame is rendered, then encoded
        rendered_preview = preview(cameras, references, resolution, progress.advance_progress)
        video_path = get_temp_path(f"wanview-preview-{uuid.uuid4().hex}.mp4")
        rendered_preview.save_video(video_path, progress.advance_progress)
        return io.NodeOutput(
            rendered_preview.frames.float().div_(255),
            rendered_preview.overview[None].float().div_(255),
            cameras,
            cameras.fps,
            ui=ui.PreviewVideo([ui.SavedResult(video_path.name, "", io.FolderType.temp)]),
        )


def _resolve_subject_distance(shot: Shot) -> Cameras:
    """Return the target with the subject distance that has the highest precedence, if any."""
    if shot.subject_distance:
        return shot.target.with_subject_distance(shot.subject_distance, Origin.SPECIFIED)
    sequences = [*(view.cameras for view in shot.views if view.cameras), shot.target]
    facts = [cameras.distance_fact for cameras in sequences if cameras.distance_fact]
    if not facts:
        return shot.target
    distance = max(facts, key=lambda fact: fact.origin)
    return shot.target.with_subject_distance(distance.value, distance.origin)
