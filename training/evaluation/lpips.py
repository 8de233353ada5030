"""LPIPS, from the network and linear heads of torchmetrics and a VGG16 weights file."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from torch import Tensor

# The public class can only fetch its backbone from download.pytorch.org.
from torchmetrics.functional.image.lpips import _LPIPS

from ...model_loaders.state_dict_io import find_shape_mismatch, get_shapes, open_safetensors
from ...models import ModelError

VGG_REPOSITORY = "timm/vgg16.tv_in1k"  # torchvision's ImageNet weights, on Hugging Face


class LPIPSMetric:
    """LPIPS as a `Metric`. If `weights` is None, VGG16 (528 MB) is downloaded and cached."""

    def __init__(self, weights: Path | None, device: torch.device) -> None:
        path = weights or hf_hub_download(VGG_REPOSITORY, "model.safetensors")
        with open_safetensors(path) as file:
            names = [key for key in file.keys() if key.startswith("features.")]  # noqa: SIM118
            state_dict = {name: file.get_tensor(name) for name in names}
        self._device = device
        self._network = _LPIPS(net="vgg", pnet_rand=True)
        # torchmetrics' "slice2.5.weight" is torchvision's "features.5.weight".
        backbone = {
            f"features.{key.partition('.')[2]}": tensor
            for key, tensor in self._network.net.state_dict().items()
        }
        if mismatch := find_shape_mismatch(get_shapes(state_dict), get_shapes(backbone)):
            raise ModelError(
                f"{path} is not VGG16: {mismatch}. Use model.safetensors from {VGG_REPOSITORY}."
            )
        for name, tensor in backbone.items():
            tensor.copy_(state_dict[name])
        self._network.to(device)

    @torch.no_grad()
    def __call__(self, actual: Tensor, expected: Tensor) -> Tensor:
        """Return the distances [N] between images [N, H, W, 3] in [0, 1]."""
        inputs = (images.movedim(-1, 1).to(self._device) for images in (actual, expected))
        return self._network(*inputs, normalize=True).flatten().cpu()
