"""The Reuse Context node."""

from comfy_api.latest import io

from ...models.sampling_config import MAX_STEPS
from ..integration.attachments import attach_context_refresh_interval
from ..integration.protocols import ComfyPatcher
from ..schema import make_schema


class ReuseContext(io.ComfyNode):
    """Samples faster, at some cost in accuracy, by processing the views only every few steps. It
    works with ReCamMaster, ReDirector and OmniView, and has no effect on other models."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Model.Input("model", tooltip="A camera model, or Wan with an adapter."),
            io.Int.Input(
                "steps",
                default=3,
                min=1,
                max=MAX_STEPS,
                tooltip="Processes the views once in this many steps. 1 is exact.",
            ),
        ]
        return make_schema(
            cls,
            node_id="WanViewReuseContext",
            display_name="WanView Reuse Context",
            inputs=inputs,
            outputs=[io.Model.Output()],
        )

    @classmethod
    def execute(cls, model: ComfyPatcher, steps: int = 3) -> io.NodeOutput:
        return io.NodeOutput(attach_context_refresh_interval(model, steps))
