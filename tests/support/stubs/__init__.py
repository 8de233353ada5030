"""A node pack for the test server, with stubs for ComfyUI models that have no tiny variant."""

import zlib
from types import SimpleNamespace

import torch
import torch.nn.functional as F


def _make_random_tensor(*shape, seed):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


class StubTextEncoder:
    """Returns embeddings that depend on the text, or a caption that depends on the image."""

    def tokenize(self, text, image=None, **_):
        return zlib.crc32(text.encode()) if image is None else image

    def generate(self, image, **_):
        return image.shape[2]

    def decode(self, width):
        return f"An image {width} pixels wide."

    def encode_from_tokens_scheduled(self, tokens):
        return [[_make_random_tensor(1, 512, 4096, seed=tokens), {}]]


class StubClipVision:
    """Returns features that depend on the image and on `crop`."""

    def encode_image(self, image, crop=True):
        from comfy.clip_model import clip_preprocess

        patches = F.avg_pool2d(clip_preprocess(image, crop=crop), 14).flatten(2)
        tokens = torch.cat([patches.mean(2, keepdim=True), patches], dim=2).mT
        projection = _make_random_tensor(3, 1280, seed=0)
        return SimpleNamespace(penultimate_hidden_states=tokens @ projection)


class StubBackgroundRemoval:
    """Returns a rectangular mask slightly left of center."""

    def encode_image(self, image, image_size=None):
        batch_size, height, width = image.shape[:3]
        mask = torch.zeros(batch_size, height, width)
        mask[:, height // 4 : 3 * height // 4, width // 4 : 2 * width // 3] = 1
        return mask


class StubDepthAnything(torch.nn.Module):
    """Predicts cameras 40 degrees apart that look at a point at distance 2."""

    cam_dec = True
    head_type = "dualdpt"
    dtype = torch.float32

    def forward(self, images, **_):
        _, view_count, _, height, width = images.shape
        angles = torch.arange(view_count)[:, None, None] * torch.tensor(40).deg2rad()
        rotations = torch.matrix_exp(angles * torch.tensor([[0.0, 0, 1], [0, 0, 0], [-1, 0, 0]]))
        translations = torch.tensor([[0.0], [0], [2]]).expand(view_count, 3, 1)
        intrinsics = torch.tensor([[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]])
        return {
            "depth": torch.full((view_count, height, width), 2.0),
            "extrinsics": torch.cat([rotations, translations], dim=2)[None],
            "intrinsics": intrinsics.expand(1, view_count, 3, 3),
        }


class StubMoGe:
    """Predicts a surface that recedes from depth 1.5 at the bottom to 2.5 at the top."""

    def infer(self, images, **_):
        count, _, height, width = images.shape
        depth = torch.linspace(2.5, 1.5, height)[:, None].expand(count, height, width)
        intrinsics = torch.tensor([[1, 0, 0.5], [0, width / height, 0.5], [0, 0, 1]])
        return {
            "points": F.pad(depth[..., None], (2, 0)),
            "depth": depth,
            "mask": depth > 0,
            "intrinsics": intrinsics.expand(count, 3, 3),
        }


class ImageProbeNode:
    """Outputs a strided sample of an image batch, and the L1 difference between adjacent frames."""

    INPUT_TYPES = staticmethod(lambda: {"required": {"images": ("IMAGE",)}})
    RETURN_TYPES = ()
    FUNCTION = "execute"
    OUTPUT_NODE = True

    def execute(self, images):
        values = images.flatten()[::7]
        differences = images.diff(dim=0).abs().flatten(1).sum(1)
        return {"ui": {"values": values.tolist(), "frame_differences": differences.tolist()}}


def _make_depth_patcher():
    from comfy.model_patcher import ModelPatcher

    cpu = torch.device("cpu")
    return ModelPatcher(torch.nn.ModuleDict({"diffusion_model": StubDepthAnything()}), cpu, cpu)


def _make_loader_node(output_type, factory):
    class StubLoaderNode:
        INPUT_TYPES = staticmethod(lambda: {"required": {}})
        RETURN_TYPES = (output_type,)
        FUNCTION = "execute"

        def execute(self):
            return (factory(),)

    return StubLoaderNode


NODE_CLASS_MAPPINGS = {
    "StubImageProbe": ImageProbeNode,
    "StubCLIPLoader": _make_loader_node("CLIP", StubTextEncoder),
    "StubCLIPVisionLoader": _make_loader_node("CLIP_VISION", StubClipVision),
    "StubLoadBackgroundRemovalModel": _make_loader_node(
        "BACKGROUND_REMOVAL", StubBackgroundRemoval
    ),
    "StubLoadMoGeModel": _make_loader_node("MOGE_MODEL", StubMoGe),
    "StubLoadDA3Model": _make_loader_node("DA3_MODEL", _make_depth_patcher),
}
