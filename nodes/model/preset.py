"""The Preset node."""

from typing import get_args

from comfy_api.latest import io

from ...models.sampling_config import PresetName
from ..schema import make_schema


class PresetSwitch(io.ComfyNode):
    """Selects Render's preset, and enables a step-distillation LoRA only for the distilled one."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Combo.Input(
                "preset",
                list(get_args(PresetName)),
                default="distilled",
                tooltip="distilled: a few steps with the LoRA. final and draft: without it.",
            )
        ]
        outputs = [
            io.Float.Output("lora_strength", tooltip="For Load LoRA: 1 if distilled, else 0."),
            io.Combo.Output("preset", tooltip="For Render's preset."),
        ]
        return make_schema(
            cls,
            node_id="WanViewPreset",
            display_name="WanView Preset",
            inputs=inputs,
            outputs=outputs,
            search_aliases=["lightx2v", "distillation lora", "4 steps", "draft", "quality"],
        )

    @classmethod
    def execute(cls, preset: PresetName) -> io.NodeOutput:
        return io.NodeOutput(float(preset == "distilled"), preset)
