"""The Multi-GPU node."""

import logging

from comfy_api.latest import io, ui

from ...sampling.parallel.host.engine import WeightPlacement
from ..integration.multi_gpu.model_patching import parallelize_model
from ..integration.protocols import ComfyPatcher
from ..schema import make_schema

MAX_GPUS = 64

_CFG_THEN_SEQUENCE = "CFG, then sequence"

_logger = logging.getLogger(__name__)


class MultiGPU(io.ComfyNode):
    """Samples this model's shots on several GPUs. Put it anywhere between the model and Shot or
    Render. With a high-noise and a low-noise model, add one for each."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Model.Input("model", tooltip="A camera model, or Wan with an adapter."),
            io.Int.Input(
                "max_gpus",
                default=0,
                min=0,
                max=MAX_GPUS,
                tooltip="How many of this machine's GPUs to use. 0 uses all.",
            ),
            io.Combo.Input(
                "split",
                [_CFG_THEN_SEQUENCE, "sequence"],
                tooltip="Splitting CFG needs no traffic between the GPUs. Splitting only the "
                "sequence needs the least memory on each GPU.",
                advanced=True,
            ),
            io.Combo.Input(
                "weights",
                ["auto", "whole", "sharded"],
                tooltip="whole: each GPU holds the whole model. sharded: each holds a part, which "
                "is slower. auto: whole if it fits.",
                advanced=True,
            ),
        ]
        return make_schema(
            cls,
            node_id="WanViewMultiGPU",
            display_name="WanView Multi-GPU",
            inputs=inputs,
            outputs=[io.Model.Output()],
        )

    @classmethod
    def execute(
        cls,
        model: ComfyPatcher,
        max_gpus: int = 0,
        split: str = _CFG_THEN_SEQUENCE,
        weights: WeightPlacement = "auto",
    ) -> io.NodeOutput:
        patcher, report = parallelize_model(
            model, max_devices=max_gpus, split_cfg=split == _CFG_THEN_SEQUENCE, placement=weights
        )
        _logger.info("WanView Multi-GPU: %s", report)
        return io.NodeOutput(patcher, ui=ui.PreviewText(report))
