"""Reading a frame selection into a shot, and encoding the shot into the tensors of one example."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import torch
from torch import Tensor

from ...camera import Cameras
from ...media.image_ops import crop_and_resize, to_uint8
from ...models import (
    LatentCodec,
    ModelFamily,
    ResolvedShot,
    Shot,
    View,
    encode_target,
    prepare_shot,
)
from ...utils.types import Size
from ..data.scene import DataError, Scene
from ..encoders import ImageEncoderFn
from .tasks import FrameIndex, FrameIndices, FrameSelection

_ImagesByIndex = dict[FrameIndex, Tensor]  # each [H, W, 3]


@dataclass(frozen=True, eq=False)
class TrainingExample:
    """A shot with its ground truth."""

    shot: ResolvedShot
    frames: Tensor  # [N, H, W, 3], one for each camera of `shot.target`
    normals: Tensor | None  # [N, H, W, 3], in world space

    def encode_tensors(
        self, family: ModelFamily, codec: LatentCodec, clip_vision: ImageEncoderFn | None
    ) -> dict[str, Tensor]:
        """Return the shot's inputs, the target `latents` and CLIP's `image`, with batch size 1."""
        tensors = family.encode_inputs(self.shot, codec).to_tensors()
        tensors["latents"] = encode_target(self.shot, codec, self.frames, self.normals)[None]
        if clip_vision:
            tensors["image"] = clip_vision(self.shot.views[0].frames[0])[None]
        return {name: tensor.float().cpu() for name, tensor in tensors.items()}

    def build_validation_tensors(self) -> dict[str, Tensor]:
        """Return the uint8 frames, the indices to score and the copied-reference PSNR, batched."""
        # This imports torchmetrics, which is slow.
        from ..evaluation.baselines import compute_mean_psnr, copy_references

        indices = list(self.shot.output_indices)
        tensors = {"frames": to_uint8(self.frames)}
        if self.shot.views:
            nearest_frames, mean_frames = copy_references(self.shot)
            is_reference = torch.isclose(nearest_frames, self.frames, atol=1e-4).flatten(1).all(1)
            indices = [index for index in indices if not is_reference[index]] or indices
            copies = (nearest_frames, mean_frames)
            scores = [compute_mean_psnr(frames, self.frames, indices) for frames in copies]
            tensors["copy_psnr"] = torch.tensor(max(scores))
        tensors["scored_indices"] = torch.tensor(indices)
        return {f"validation.{name}": tensor[None] for name, tensor in tensors.items()}


def read_example(
    scene: Scene, selection: FrameSelection, family: ModelFamily, size: Size
) -> TrainingExample:
    """Read the frames of `selection` at `size`, and prepare the shot as the Shot node does."""
    view_indices = (index for view in selection.views for index in view.frame_indices)
    images, normal_maps = _read_images(scene, {*selection.target, *view_indices}, size)
    views = tuple(
        View(
            _stack_images(images, view.frame_indices),
            _gather_cameras(scene, view.frame_indices, size),
            clip=view.clip,
            start=view.start,
        )
        for view in selection.views
    )
    target = _gather_cameras(scene, selection.target, size)
    shot = prepare_shot(
        family, Shot(target, views, selection.stills, scene.subject_distance, filmed=True)
    )
    if shot.normals and any(index not in normal_maps for index in selection.target):
        raise DataError("It has no normals. Render them, or set model.settings.normals = false.")
    normals = _stack_images(normal_maps, selection.target) if shot.normals else None
    frames = family.build_target_frames(shot, _stack_images(images, selection.target))
    return TrainingExample(shot, frames, normals)


def _read_images(
    scene: Scene, frame_indices: Iterable[FrameIndex], size: Size
) -> tuple[_ImagesByIndex, _ImagesByIndex]:
    """Read RGB images, and normal maps where they exist, opening each clip once."""
    images: _ImagesByIndex = {}
    normal_maps: _ImagesByIndex = {}
    for clip_index, group in groupby(sorted(frame_indices), key=itemgetter(0)):
        keys = list(group)
        frames = scene.clips[clip_index].read([index for _, index in keys])
        images.update(zip(keys, crop_and_resize(frames.rgb, size), strict=True))
        if frames.normals is not None:
            normal_maps.update(zip(keys, crop_and_resize(frames.normals, size), strict=True))
    return images, normal_maps


def _stack_images(images: _ImagesByIndex, frame_indices: FrameIndices) -> Tensor:
    return torch.stack([images[index] for index in frame_indices])


def _gather_cameras(scene: Scene, frame_indices: FrameIndices, size: Size) -> Cameras:
    """Return the cameras of `frame_indices` in order, with their intrinsics fitted to `size`."""
    parts = []
    for clip_index, group in groupby(frame_indices, key=itemgetter(0)):
        cameras = scene.clips[clip_index].cameras[[index for _, index in group]]
        parts.append(cameras if cameras.size == size else cameras.fit(size))
    return Cameras.concatenate(parts)
