"""Stitching the rendered windows of a long shot into one output."""

from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from ..latents.codec import MIN_NORMAL_LENGTH, RenderOutput
from ..shot import ResolvedShot, ResolvedView


class WindowStitcher:
    """The full shot's frames, normals and cameras, allocated once and filled window by window."""

    def __init__(self, shot: ResolvedShot) -> None:
        self._requested = shot.output_cameras
        self._c2w = shot.target.c2w.clone()
        self._intrinsics = shot.target.intrinsics.clone()
        self._normal_axes = (shot.reference_camera if shot.stills else shot.target).rotations[0]
        self._buffers: list[Tensor] = []  # frames, then any normals; each [N, H, W, 3]
        self._filled_count = 0

    def write_frames(self, indices: list[int], window: RenderOutput) -> None:
        """Write the leading frames of `window` at `indices`."""
        modalities = self._align_modalities(window)
        if not self._buffers:
            self._buffers = [part.new_empty(len(self._c2w), *part.shape[1:]) for part in modalities]
        for buffer, part in zip(self._buffers, modalities, strict=True):
            buffer[indices] = part[: len(indices)]
        self._c2w[indices] = window.cameras.c2w[: len(indices)]
        self._intrinsics[indices] = window.cameras.intrinsics[: len(indices)]

    def blend_window(self, start: int, window: RenderOutput, max_fade: int | None = None) -> None:
        """Append `window` at frame `start`, cross-fading over up to `max_fade` shared frames."""
        fade_count = min(self._filled_count - start, max_fade or self._filled_count)
        fade = slice(start, start + fade_count)
        previous = [buffer[fade].clone() for buffer in self._buffers]
        self._filled_count = min(start + len(window.frames), len(self._c2w))
        self.write_frames(list(range(start, self._filled_count)), window)
        weights = (torch.arange(fade_count) + 1)[:, None, None, None] / (fade_count + 1)
        for index, outgoing in enumerate(previous):
            blended = outgoing.lerp(self._buffers[index][fade], weights.to(outgoing))
            if index:  # normals stay unit vectors, or zero
                is_surface = blended.norm(dim=-1, keepdim=True) > MIN_NORMAL_LENGTH
                blended = F.normalize(blended, dim=-1) * is_surface
            self._buffers[index][fade] = blended

    def get_view(self, index: int) -> ResolvedView:
        """Return the rendered frame `index` as a reference view."""
        camera = replace(self._requested[index], c2w=self._c2w[[index]])
        return ResolvedView(self._buffers[0][[index]], camera, clip=False)

    def get_output(self) -> RenderOutput:
        cameras = replace(self._requested, c2w=self._c2w, intrinsics=self._intrinsics)
        frames, *normals = self._buffers
        return RenderOutput(frames, cameras, normals[0] if normals else None, self._normal_axes)

    def _align_modalities(self, window: RenderOutput) -> list[Tensor]:
        """Return the frames, and any normals rotated from the window's axes to the shot's."""
        if window.normals is None:
            return [window.frames]
        rotation = (window.normal_axes.T @ self._normal_axes).to(window.normals)
        return [window.frames, window.normals @ rotation]
