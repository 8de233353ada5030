"""`wanview data caption`."""

import pytest
import tokenizers
import torch
import transformers

from wanview.camera import orbit
from wanview.training.data.dataset import Dataset, write_scene
from wanview.training.data.scene import Clip, FrameBatch, Scene

SMOLVLM_OPTIONS = (
    *("--model", "HuggingFaceTB/SmolVLM-256M-Instruct", "--device", "cpu"),
    *("--views", 1, "--max-tokens", 8, "--prompt", "What colour is the square?"),
)


def write_square_scene(name, color, caption=""):
    image = torch.ones(1, 64, 64, 3)
    image[:, 16:48, 16:48] = torch.tensor(color)
    clip = Clip("still", orbit(1, size=(64, 64)), lambda _: FrameBatch(image))
    scene = Scene(name, (clip,), static=True, subject_distance=4.0, version="", caption=caption)
    return write_scene("dataset", scene)


def save_tiny_qwen(directory):
    """Save the default model's architecture and processor with random weights and numeric words."""
    special_tokens = ["<|image_pad|>", "<|video_pad|>", "<|vision_start|>", "<|vision_end|>"]
    tokens = [*special_tokens, "?", *map(str, range(200))]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="?"))
    transformers.Qwen2_5_VLProcessor(
        transformers.Qwen2VLImageProcessor(),
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizer, extra_special_tokens=special_tokens
        ),
        transformers.Qwen2VLVideoProcessor(),
        chat_template="{% for part in messages[0].content %}{{ part.text if part.text "
        "else '<|vision_start|><|image_pad|><|vision_end|>' }}{% endfor %}",
    ).save_pretrained(directory)
    widths = {"hidden_size": 16, "intermediate_size": 16}
    layers = {"num_hidden_layers": 1, "num_attention_heads": 1, "num_key_value_heads": 1}
    rope = {"rope_type": "default", "mrope_section": [2, 3, 3]}
    config = transformers.Qwen2_5_VLConfig(
        text_config={**widths, **layers, "vocab_size": len(vocabulary), "rope_parameters": rope},
        vision_config={**widths, "depth": 1, "num_heads": 1, "out_hidden_size": 16},
        image_token_id=0,
        video_token_id=1,
        vision_start_token_id=2,
        vision_end_token_id=3,
    )
    torch.manual_seed(0)
    transformers.Qwen2_5_VLForConditionalGeneration(config).save_pretrained(directory)


def test_caption_describes_images_and_keeps_existing_captions(data_command):
    write_square_scene("a", (0.9, 0, 0))
    next(write_square_scene("b", (0, 0, 0)).rglob("*.png")).write_text("corrupt")
    write_square_scene("c", (0, 0, 0.9), caption=" ")
    write_square_scene("d", (0, 0.9, 0), caption="Existing caption.")
    result = data_command("caption", "dataset", *SMOLVLM_OPTIONS)
    assert result.counts == {"written": 2, "kept": 1, "failed": 1}
    assert "b: " in result.stderr
    red, _, blue, existing = (scene.caption for scene in Dataset("dataset"))
    assert "red" in red.lower()
    assert "blue" in blue.lower()
    assert existing == "Existing caption."


@pytest.mark.parametrize(("options", "expected_status"), [((), 0), (("--replace",), 1)])
def test_caption_loads_model_only_when_needed(data_command, options, expected_status):
    write_square_scene("a", (0, 0, 0), caption="Existing caption.")
    invalid_model = ("--model", "dataset")
    assert data_command("caption", "dataset", *invalid_model, *options).status == expected_status
    assert Dataset("dataset")[0].caption == "Existing caption."


def test_caption_supports_default_model_architecture(data_command):
    write_square_scene("a", (0.9, 0, 0), caption="Existing caption.")
    save_tiny_qwen("qwen")
    result = data_command("caption", "dataset", "--model", "qwen", "--max-tokens", 3, "--replace")
    assert result.counts["written"] == 1
    assert Dataset("dataset")[0].caption.replace(" ", "").isdecimal()
