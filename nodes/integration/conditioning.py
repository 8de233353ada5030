"""Carries an encoded shot to the sampler inside a regular CONDITIONING."""

from dataclasses import dataclass, field
from threading import Event
from typing import Any, NoReturn

from torch import Tensor

from ...models import ShotError, ShotInputs
from .attachments import WANVIEW_KEY, FamilyAttachment
from .protocols import Conditioning, ConditionOptions


@dataclass(frozen=True, eq=False)
class ShotConditioning:
    """An encoded shot. It is stored in "model_conds", whose entries every sampler must process.

    ComfyUI's Wan would silently ignore an unknown option. Stored here, the shot makes a model
    without WanView's wrappers call `process_cond`, which raises.
    """

    attachments: tuple[FamilyAttachment, ...]  # one per expert
    inputs: ShotInputs
    image: Tensor | None  # CLIP vision features [1, 257, 1280]
    sampled_event: Event = field(default_factory=Event)  # set once a sampler has used the shot

    def process_cond(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ShotError(
            "The sampler's model did not come from WanView Shot, so it would ignore the cameras. "
            "Connect Shot's model output to the sampler."
        )


def add_shot_conditioning(conditioning: Conditioning, shot: ShotConditioning) -> Conditioning:
    """Return a copy of `conditioning` in which every entry carries `shot`."""
    expected_dim = shot.attachments[0].config.text_dim
    for text, _ in conditioning:
        if text.shape[-1] != expected_dim:
            raise ShotError(
                f"The prompt embedding has dimension {text.shape[-1]}, but the model expects "
                f"{expected_dim}. Encode the prompt with the model's text encoder, which for Wan "
                "is umT5-XXL."
            )
    return [[text, replace_model_condition(options, shot)] for text, options in conditioning]


def get_shot_conditioning(options: ConditionOptions) -> ShotConditioning | None:
    """Return the shot in `options`, or None if they did not come from the Shot node."""
    condition = get_model_condition(options)
    return condition if isinstance(condition, ShotConditioning) else None


def get_model_condition(options: ConditionOptions) -> object:
    """Return WanView's entry in "model_conds": a shot, its session during sampling, or None."""
    return options.get("model_conds", {}).get(WANVIEW_KEY)


def replace_model_condition(options: ConditionOptions, condition: object) -> ConditionOptions:
    """Return a copy of `options` with `condition` as WanView's entry in "model_conds"."""
    return options | {"model_conds": options.get("model_conds", {}) | {WANVIEW_KEY: condition}}
