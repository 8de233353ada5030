"""Checks before sampling that a shot can supply what the graph's later nodes require of it."""

from comfy_api.latest import io
from comfy_execution.graph import DynamicPrompt

from ...models import Shot, ShotError
from ..integration.graph import OutputLink, collect_required_links, find_latent_sources, get_link
from .shot_outputs import FRAMES_OUTPUT_INDEX, NO_NORMALS_MESSAGE, NORMALS_OUTPUT_INDEX


def validate_required_outputs(
    hidden: io.HiddenHolder | None, shot: Shot, frame_count: int, has_normals: bool
) -> None:
    """Raise ShotError if a consumer of the running Shot or Render node would refuse its result."""
    if hidden is None:  # called from Python, outside a graph
        return
    prompt, shot_id = hidden.dynprompt, hidden.unique_id
    links = collect_required_links(prompt)
    decoded_links = {link for link in links if _is_decoded_output(prompt, link, shot_id)}
    if not has_normals and NORMALS_OUTPUT_INDEX in {link.output_index for link in decoded_links}:
        raise ShotError(NO_NORMALS_MESSAGE)
    view_link = get_link(prompt, shot_id, "views.view0")
    if view_link is None or view_link.node_type != "WanViewClip":
        return
    video_link = get_link(prompt, view_link.node_id, "video")
    frame_links = {link for link in decoded_links if link.output_index == FRAMES_OUTPUT_INDEX}
    for node_id in {link.node_id for link in links if link.node_type == "WanViewConformVideo"}:
        has_same_source = get_link(prompt, node_id, "source") == video_link
        if has_same_source and get_link(prompt, node_id, "images") in frame_links:
            validate_conformed_length(frame_count, len(shot.views[0].frames))


def validate_conformed_length(frame_count: int, source_frame_count: int) -> None:
    """Raise ShotError unless Conform Video receives one frame for each frame of its source."""
    if frame_count != source_frame_count:
        raise ShotError(
            f"Conform Video's images has {frame_count} frames, but source has "
            f"{source_frame_count}. Render one per source frame: set frames to 0 on Move or Orbit, "
            "or pass a loaded camera through Clip's target. To keep another length, use Create "
            "Video."
        )


def _is_decoded_output(prompt: DynamicPrompt, link: OutputLink, shot_id: str) -> bool:
    """Return whether `link` is an output of Render `shot_id`, or of a Decode of that Shot."""
    if link.node_type == "WanViewDecode":
        return shot_id in find_latent_sources(prompt, link.node_id)
    return link.node_type == "WanViewRender" and link.node_id == shot_id
