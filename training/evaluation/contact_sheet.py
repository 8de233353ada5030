"""A contact sheet: an image of labeled rows of thumbnails."""

from pathlib import Path

import torch
from PIL import Image, ImageDraw
from torch import Tensor

from ...media.image_ops import crop_and_resize, to_uint8
from ...models import RenderOutput
from .protocols import EvaluationSample

_MAX_COLUMNS = 9
_MAX_ROWS = 60
_MAX_THUMBNAIL_HEIGHT = 160  # pixels
_LABEL_HEIGHT = 14


class ContactSheet:
    """Collects thumbnails. Rows beyond the limit are dropped, so that memory use is bounded."""

    def __init__(self) -> None:
        self._rows: list[tuple[str, Image.Image]] = []

    def add_row(self, label: str, images: Tensor) -> None:
        """Add a row with an evenly spaced subset of `images` [N, H, W, 3]."""
        if len(self._rows) == _MAX_ROWS:
            return
        count, height, width, _ = images.shape
        indices = torch.linspace(0, count - 1, min(count, _MAX_COLUMNS)).round().long()
        scale = min(1, _MAX_THUMBNAIL_HEIGHT / height)
        size = (round(scale * width), round(scale * height))
        thumbnails = crop_and_resize(images[indices].float().cpu(), size)
        row = to_uint8(torch.cat(list(thumbnails), dim=1))
        self._rows.append((label, Image.fromarray(row.numpy())))

    def add_sample(self, label: str, sample: EvaluationSample, output: RenderOutput) -> None:
        """Add rows for the references, the ground truth, the output and any output normals."""
        indices = list(sample.scored_indices)
        self.add_row(f"{label}: given", torch.cat([view.frames for view in sample.shot.views]))
        self.add_row("expected", sample.ground_truth.rgb[indices])
        self.add_row("rendered", output.frames[indices])
        if output.normals is not None:
            self.add_row("rendered normals", output.to_opengl_normals()[indices] / 2 + 0.5)

    def save(self, path: Path) -> None:
        """Write the sheet to the image file `path`."""
        width = max(row.width for _, row in self._rows)
        height = sum(_LABEL_HEIGHT + row.height for _, row in self._rows)
        sheet = Image.new("RGB", (width, height), "white")
        top = 0
        for label, row in self._rows:
            ImageDraw.Draw(sheet).text((2, top + 1), label, fill="black")
            sheet.paste(row, (0, top + _LABEL_HEIGHT))
            top += _LABEL_HEIGHT + row.height
        sheet.save(path)
