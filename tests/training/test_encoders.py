"""Parity of the trainer's encoders with ComfyUI's, loaded from the same files."""

import io
import json
from pathlib import Path

import pytest
import sentencepiece
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from support import comfyui
from support.tiny_models import (
    FAMILIES,
    compute_relative_error,
    make_random_tensor,
    make_tiny_model,
    randomize_weights,
)
from support.training_runs import (
    SINGLE_PROCESS,
    SIZE,
    make_recipe,
    make_training_config,
    read_scalars,
    save_base,
    save_codec,
)
from wanview.media.image_ops import crop_and_resize
from wanview.models import ModelError, View
from wanview.training.data.dataset import Dataset, write_scene
from wanview.training.data.synthetic.procedural import ProceduralDataset
from wanview.training.dataloading.buckets import SkippedScenes, build_buckets
from wanview.training.dataloading.latent_cache import fill_cache
from wanview.training.encoders import EncoderLoader
from wanview.training.recipe import EncodersConfig
from wanview.training.trainer import run_training

CPU = torch.device("cpu")
CAPTION = "A red ball rolls past two  boxes, très vite."
TINY_T5_CONFIG = {
    "d_model": 32,
    "d_ff": 48,
    "d_kv": 16,
    "num_heads": 2,
    "num_layers": 2,
    "vocab_size": 64,
}


def build_comfy_umt5():
    """Build ComfyUI's umT5 directly, because its loader supports only the full size."""
    from comfy.text_encoders.wan import WanT5Model

    options = {"umt5xxl_model_config": TINY_T5_CONFIG}
    return WanT5Model(dtype=torch.float32, model_options=options)


def encode_with_comfy_umt5(weights, text):
    from comfy.text_encoders.wan import WanT5Tokenizer

    model = build_comfy_umt5()
    assert model.load_sd(weights).missing_keys == []
    tokenizer = WanT5Tokenizer(tokenizer_data={"spiece_model": weights["spiece_model"]})
    return model.encode_token_weights(tokenizer.tokenize_with_weights(text))[0]


def build_comfy_clip_vision():
    """Build ComfyUI's CLIP ViT-H with three narrow layers."""
    import comfy.clip_vision

    config_path = Path(comfy.clip_vision.__file__).with_name("clip_vision_config_h.json")
    overrides = {"num_hidden_layers": 3, "intermediate_size": 32}
    return comfy.clip_vision.ClipVisionModel(json.loads(config_path.read_text()) | overrides)


def train_tokenizer():
    """Train a SentencePiece model, and return it as the uint8 tensor that umT5 files store."""
    buffer = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([CAPTION, "The camera circles a still object."]),
        model_writer=buffer,
        vocab_size=64,
        hard_vocab_limit=False,
        minloglevel=2,
        num_threads=1,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
    )
    return torch.tensor(list(buffer.getvalue()), dtype=torch.uint8)


@pytest.fixture(scope="module")
def encoder_files(comfy):
    """Encoder files with random weights, by their key in `[encoders]`."""
    paths = {key: comfyui.make_model_path(comfy, "trainer", key) for key in ("text", "clip_vision")}
    text_weights = randomize_weights(build_comfy_umt5().umt5xxl.transformer).state_dict()
    save_file(text_weights | {"spiece_model": train_tokenizer()}, paths["text"])
    clip_weights = randomize_weights(build_comfy_clip_vision().model.float()).state_dict()
    save_file({key: weight.half() for key, weight in clip_weights.items()}, paths["clip_vision"])
    return paths | {"vae": comfy / "models" / "vae" / comfyui.save_vae(comfy)}


def make_encoder_loader(encoder_files):
    return EncoderLoader(EncodersConfig(**encoder_files), CPU, torch.float32)


def make_encoder_recipe(directory, family_name, encoder_files, **overrides):
    """Make a recipe that uses the VAE, umT5 and CLIP on one captioned scene."""
    scene = ProceduralDataset(size=(60, 36), frames=9, clips=2)[0]  # cropped and resized to SIZE
    (write_scene(directory / "data", scene) / "caption.txt").write_text(CAPTION, "utf-8")
    uses_clip = family_name != "omni_view"
    save_base(directory, family_name, uses_clip=uses_clip)
    encoders = encoder_files | {"small_codec": None, "blank_text": None}
    if not uses_clip:
        encoders["clip_vision"] = None
    data = {"shapes": {"procedural": None, "path": directory / "data"}}
    return make_recipe(directory, family_name, encoders=encoders, data=data, **overrides)


def read_frames(scene, frame_indices):
    """Read the images and cameras of `frame_indices`, which are all in one clip."""
    clip = scene.clips[frame_indices[0][0]]
    indices = [index for _, index in frame_indices]
    return clip.read(indices).rgb, clip.cameras[indices]


def run_shot_node(comfy, encoder_files, family, vae, view, cameras):
    """Run the Shot node on `CAPTION` with ComfyUI's own encoders, and return its outputs."""
    from wanview.nodes.model import loaders
    from wanview.nodes.shot import render

    model_name = comfyui.save_model(comfy, f"trained_{family.name}", make_tiny_model(family))
    model = loaders.LoadModel.execute(model_name, "default").args[0]
    if family.checkpoint.release != "checkpoint":
        model = loaders.ApplyAdapter.execute(model, model_name).args[0]
    clip_vision = build_comfy_clip_vision()
    clip_vision.load_sd(load_file(encoder_files["clip_vision"]))
    text_weights = load_file(encoder_files["text"])
    positive = encode_with_comfy_umt5(text_weights, " ".join(CAPTION.split()))
    negative = encode_with_comfy_umt5(text_weights, "")
    return render.ShotNode.execute(
        model=model,
        positive=comfyui.make_conditioning(positive),
        negative=comfyui.make_conditioning(negative),
        vae=vae,
        cameras=cameras,
        clip_vision=clip_vision,
        views={"view0": view},
    ).args


@pytest.mark.parametrize("family_name", ["orbit_nvs", "omni_view", "fun_camera"])
def test_cached_tensors_match_shot_node(tmp_path, comfy, encoder_files, family_name):
    import nodes

    from wanview.nodes.integration.conditioning import get_shot_conditioning
    from wanview.nodes.integration.vae import ComfyVAECodec

    recipe = make_encoder_recipe(
        tmp_path, family_name, encoder_files, stages=[{"steps": 1}], optimiser={"batch": 1}
    )
    family = recipe.model.build_family()
    bucket = build_buckets(recipe, family)[-1]
    encoders = EncoderLoader(recipe.encoders, CPU, torch.float32)
    batch = fill_cache(recipe, [bucket], encoders, SINGLE_PROCESS, blank_text=None)[0, 0]

    ((_, selection),) = bucket.select_examples(0, SkippedScenes())
    (selected_view,) = selection.views
    scene = Dataset(tmp_path / "data")[0]
    with torch.inference_mode():
        view_frames, view_cameras = read_frames(scene, selected_view.frame_indices)
        view = View(view_frames, view_cameras, selected_view.clip, selected_view.start)
        frames, cameras = read_frames(scene, selection.target)
        (vae,) = nodes.VAELoader().load_vae(encoder_files["vae"].name)
        outputs = run_shot_node(comfy, encoder_files, family, vae, view, cameras.fit(SIZE))
        expected_latents = ComfyVAECodec(vae).encode(crop_and_resize(frames, SIZE))

    (positive,), (negative,), empty_latent = outputs[1:4]
    shot = get_shot_conditioning(positive[1])
    expected = shot.inputs.to_tensors() | {"text": positive[0], "no_text": negative[0]}
    if family_name != "omni_view":
        expected["image"] = shot.image
    assert batch.tensors.keys() == {"latents", *expected}
    for key, tensor in expected.items():
        torch.testing.assert_close(batch.tensors[key], tensor, rtol=1e-4, atol=1e-4, msg=key)
    assert batch.latents.shape == empty_latent["samples"].shape
    assert compute_relative_error(batch.latents[0, :, :2], expected_latents) < 1e-5


def test_text_encoder_dequantizes_scaled_fp8_and_truncates_long_text(tmp_path, encoder_files):
    weights = load_file(encoder_files["text"])
    quantized = weights | {"scaled_fp8": torch.zeros(0, dtype=torch.float8_e4m3fn)}
    for key in [key for key in weights if key.endswith(("q.weight", "wo.weight"))]:
        scale = weights[key].abs().max() / 448
        quantized[key] = (weights[key] / scale).to(torch.float8_e4m3fn)
        quantized[key.replace(".weight", ".scale_weight")] = scale
        weights[key] = quantized[key].float() * scale
    path = tmp_path / "fp8.safetensors"
    save_file(quantized, path)

    encode_text = make_encoder_loader(encoder_files | {"text": path}).load_text_encoder()

    actual = encode_text(CAPTION)
    expected = encode_with_comfy_umt5(weights, CAPTION)[0, : len(actual)]
    assert compute_relative_error(actual, expected) < 1e-5
    assert len(encode_text("ball " * 1000)) == 512


def test_checkpointed_vae_decode_matches_reference_frames_and_gradients(comfy, encoder_files):
    from wanview.nodes.integration.vae import ComfyVAECodec

    codec = make_encoder_loader(encoder_files).load_codec()
    latents = make_random_tensor(2, 16, 3, 2, 3).requires_grad_()
    frames = codec.decode(latents)
    with torch.inference_mode():
        comfy_frames = ComfyVAECodec(comfyui.load_vae(comfy)).decode(latents[1].detach())
    assert compute_relative_error(frames[1].detach().clamp(0, 1), comfy_frames) < 1e-5

    def compute_gradient(decoded):
        output_gradient = make_random_tensor(*decoded.shape)
        return torch.autograd.grad(decoded.clamp(0.01, 0.99), latents, output_gradient)[0]

    diffusers_video = codec.vae.decode(latents * codec.std + codec.mean).sample
    expected_gradient = compute_gradient(diffusers_video.movedim(1, -1) / 2 + 0.5)
    assert compute_relative_error(compute_gradient(frames), expected_gradient) < 1e-4


def test_orbit_lora_trains_in_bf16_with_offloading_and_real_encoders(tmp_path, encoder_files):
    recipe = make_encoder_recipe(
        tmp_path,
        "orbit_nvs",
        encoder_files,
        model={"mode": "lora"},
        stages=[{"steps": 1}, {"steps": 1, "pixel_loss": 1}],
        optimiser={"batch": 1},
        machine={
            "precision": "bf16",
            "fp8": True,
            "swap_blocks": 2,
            "offload_activations": True,
            "workers": 1,
        },
        validation={"examples": 1, "steps": 2},
    )
    run_training(recipe, tmp_path / "run")
    pixel_losses = read_scalars(tmp_path / "run", "loss/pixel")
    assert pixel_losses[1] == 0 < pixel_losses[2]
    with Image.open(tmp_path / "run" / "validation" / "00000002-0.webp") as animation:
        assert animation.n_frames == 5
        assert animation.size == (2 * SIZE[0], 2 * SIZE[1])


@pytest.mark.parametrize(
    ("key", "actual_encoder"),
    [("vae", "text"), ("text", "vae"), ("clip_vision", "vae"), ("vae", "small_codec")],
)
def test_validate_files_rejects_wrong_encoder_type(tmp_path, encoder_files, key, actual_encoder):
    paths = encoder_files | {"small_codec": save_codec(tmp_path)}
    encoders = make_encoder_loader(encoder_files | {key: paths[actual_encoder]})
    config = make_training_config("orbit_nvs", uses_clip=True)
    with pytest.raises(ModelError, match=f"not what encoders.{key} needs"):
        encoders.validate_files(config, FAMILIES["orbit"])


def test_validate_files_requires_clip_vision_only_if_base_uses_it(encoder_files):
    with_clip = make_encoder_loader(encoder_files)
    with pytest.raises(ModelError, match=r"Remove encoders\.clip_vision"):
        with_clip.validate_files(make_training_config("omni_view"), FAMILIES["omni"])
    without_clip = make_encoder_loader(encoder_files | {"clip_vision": None})
    config = make_training_config("orbit_nvs", uses_clip=True)
    with pytest.raises(ModelError, match=r"Set encoders\.clip_vision"):
        without_clip.validate_files(config, FAMILIES["orbit"])
