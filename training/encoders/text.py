"""umT5 on transformers, from the single file that holds its weights and its tokenizer."""

from pathlib import Path

import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor
from transformers import UMT5Config, UMT5EncoderModel

from ...model_loaders.checkpoint import make_weight_reader
from ...model_loaders.state_dict_io import open_safetensors
from ...models.transformer.config import TEXT_TOKENS
from .loading import load_frozen_weights


class TextEncoder:
    """Wan's text encoder."""

    def __init__(self, path: Path, device: torch.device, dtype: torch.dtype) -> None:
        read_weight = make_weight_reader(path)  # applies the scales of fp8 weights
        tokenizer_model = read_weight("spiece_model").numpy().tobytes()
        self.tokenizer = SentencePieceProcessor(model_proto=tokenizer_model)
        with open_safetensors(path) as file:
            keys = file.keys()
        weights = {
            key: read_weight(key).to(device, dtype) for key in keys if key.endswith(".weight")
        }
        with torch.device("meta"):
            model = UMT5EncoderModel(_infer_config(weights)).encoder
        state_dict = {key.removeprefix("encoder."): tensor for key, tensor in weights.items()}
        state_dict["embed_tokens.weight"] = weights["shared.weight"]
        self.model = load_frozen_weights(model, state_dict, path, device, dtype)
        self.device = device

    def __call__(self, text: str) -> Tensor:
        """Encode `text` to float32 [S, 4096], unpadded. Wan expects zero padding to 512 tokens."""
        token_ids = [*self.tokenizer.encode(text)[: TEXT_TOKENS - 1], self.tokenizer.eos_id()]
        input_ids = torch.tensor([token_ids], device=self.device)
        return self.model(input_ids=input_ids).last_hidden_state[0].float().cpu()


def _infer_config(weights: dict[str, Tensor]) -> UMT5Config:
    prefix = "encoder.block.0.layer"
    vocab_size, hidden_size = weights["shared.weight"].shape
    position_bias = weights[f"{prefix}.0.SelfAttention.relative_attention_bias.weight"]
    bucket_count, head_count = position_bias.shape
    return UMT5Config(
        vocab_size=vocab_size,
        d_model=hidden_size,
        d_kv=len(weights[f"{prefix}.0.SelfAttention.q.weight"]) // head_count,
        d_ff=len(weights[f"{prefix}.1.DenseReluDense.wi_0.weight"]),
        num_layers=sum(key.endswith("SelfAttention.q.weight") for key in weights),
        num_heads=head_count,
        relative_attention_num_buckets=bucket_count,
        feed_forward_proj="gated-gelu",
    )
