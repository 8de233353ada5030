"""Scene captions from a vision-language model."""

from pathlib import Path
from typing import Any

import torch
from PIL import Image

from ...media.image_ops import to_uint8
from ...utils.filesystem import write_atomic
from .clip_readers import sample_frame_indices
from .dataset import CAPTION_FILE
from .scene import Clip, DataError, Scene

DEFAULT_MODEL = "Qwen/Qwen2.5-VL-7B-Instruct"
# A caption that described the camera motion would teach the model to ignore its camera input.
DEFAULT_PROMPT = (
    "These pictures show one scene. In one paragraph, describe its subject, with its shape, "
    "colours and materials, and any action. Do not mention the pictures or the camera."
)
_MAX_THUMBNAIL_SIDE = 448


class SceneCaptioner:
    """Wraps a transformers image-text-to-text model, given by Hub ID or local directory."""

    def __init__(self, model: str = DEFAULT_MODEL, device: str | None = None) -> None:
        from transformers import AutoModelForImageTextToText, AutoProcessor

        accelerator = device or torch.accelerator.current_accelerator(check_available=True)
        torch_device = torch.device(accelerator or "cpu")
        self._processor: Any = AutoProcessor.from_pretrained(model)
        # SmolVLM would otherwise upscale each small frame and split it into 17 tiles.
        self._processor.image_processor.do_image_splitting = False
        dtype = torch.float32 if torch_device.type == "cpu" else "auto"
        self._model: Any = AutoModelForImageTextToText.from_pretrained(model, dtype=dtype)
        self._model.to(torch_device)

    def generate_caption(
        self, scene: Scene, prompt: str = DEFAULT_PROMPT, views: int = 4, max_tokens: int = 160
    ) -> str:
        """Describe `views` frames of the first clip of `scene` in one line, by greedy decoding."""
        images = _read_thumbnails(scene.clips[0], views)
        content: list[dict[str, Any]] = [{"type": "image", "image": image} for image in images]
        inputs = self._processor.apply_chat_template(
            [{"role": "user", "content": [*content, {"type": "text", "text": prompt}]}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self._model.device, dtype=self._model.dtype)
        tokens = self._model.generate(**inputs, max_new_tokens=max_tokens, do_sample=False)
        new_tokens = tokens[0, inputs["input_ids"].shape[1] :]
        caption = " ".join(self._processor.decode(new_tokens, skip_special_tokens=True).split())
        if len(new_tokens) == max_tokens and "." in caption:  # drop the truncated last sentence
            caption = caption[: caption.rindex(".") + 1]
        if not caption:
            raise DataError("The model returned an empty caption. Try another --prompt or --model.")
        return caption


def has_caption(scene_directory: Path) -> bool:
    """Return whether the scene has a caption file that is not blank."""
    path = scene_directory / CAPTION_FILE
    return path.is_file() and bool(path.read_bytes().strip())


def write_caption(scene_directory: Path, caption: str) -> None:
    """Atomically create or replace the scene's caption file."""
    write_atomic(scene_directory / CAPTION_FILE, f"{caption}\n".encode())


def _read_thumbnails(clip: Clip, count: int) -> list[Image.Image]:
    frames = to_uint8(clip.read(sample_frame_indices(clip, count)).rgb)
    images = [Image.fromarray(frame.contiguous().numpy()) for frame in frames]
    for image in images:
        image.thumbnail((_MAX_THUMBNAIL_SIDE, _MAX_THUMBNAIL_SIDE))
    return images
