"""The Shot, Decode and Render nodes."""

from dataclasses import replace
from typing import Any

from comfy_api.latest import io, ui
from torch import Tensor

from ...models import RenderOutput, ResolvedShot, ShotError, ShotInputs, decode_shot
from ...models.families.preparation import prepare_layout, resolve_family_layout
from ...models.sampling_config import PresetName
from ...sampling import Plan
from ...sampling.report import format_plan_report, format_shot_report
from ..integration.graph import MissingOutput
from ..integration.latent import make_shot_latent, unpack_shot_latent
from ..integration.model_patching import get_sampling_shift
from ..integration.protocols import ComfyVAE, Latent
from ..integration.sampler import ShotSampler
from ..integration.vae import ComfyVAECodec, normalize_latents
from ..schema import make_frame_input, make_schema
from .output_checks import validate_required_outputs
from .sampling_inputs import (
    SolverChoice,
    make_sampling_inputs,
    make_schedule_inputs,
    parse_schedule,
)
from .shot_inputs import make_shot_inputs, make_vae_input, parse_shot_inputs
from .shot_outputs import (
    PER_VIEW_NORMALS,
    collect_frame_outputs,
    make_frame_outputs,
    make_normal_space_input,
    make_report_output,
)

_GRAPH_INPUTS = [io.Hidden.dynprompt, io.Hidden.unique_id]


class ShotNode(io.ComfyNode):
    """Prepares views and cameras for a regular sampler such as KSampler. Connect the first four
    outputs to the sampler, and the sampler's latent to WanView Decode."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        outputs = [
            io.Model.Output(),
            io.Conditioning.Output("positive"),
            io.Conditioning.Output("negative"),
            io.Latent.Output(),
            io.Model.Output(
                "low_noise_model", tooltip="For the second sampler, if the model is in two parts."
            ),
            make_report_output(),
        ]
        return make_schema(
            cls,
            node_id="WanViewShot",
            display_name="WanView Shot",
            inputs=make_shot_inputs(),
            outputs=outputs,
            hidden=_GRAPH_INPUTS,
        )

    @classmethod
    def execute(cls, **shot_inputs: Any) -> io.NodeOutput:
        encoder, shot = parse_shot_inputs(**shot_inputs)
        if encoder.family.window_strategy.is_streamed:
            raise ShotError(
                f"{encoder.family.title} samples chunk by chunk, each after the last, which a "
                "sampler such as KSampler cannot do. Use WanView Render in place of Shot."
            )
        layout = resolve_family_layout(encoder.family, shot)
        resolved_shot = prepare_layout(encoder.family, layout)
        cameras = resolved_shot.output_cameras
        validate_required_outputs(cls.hidden, shot, len(cameras), resolved_shot.normals)
        encoded = encoder.encode_shot(resolved_shot)
        latent = make_shot_latent(encoded, resolved_shot)
        model, *other_experts = encoder.experts
        missing = MissingOutput(f"{encoder.family.title} has no low-noise model. Use one sampler.")
        low_noise_model = other_experts[0] if other_experts else missing
        outputs = (model, encoded.positive, encoded.negative, latent, low_noise_model)
        report = format_shot_report(encoder.family, layout.placeholder, cameras)
        return io.NodeOutput(*outputs, report, ui=ui.PreviewText(report))


class Decode(io.ComfyNode):
    """Turns a sampled shot into frames, normal maps and the camera of each frame."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Latent.Input("samples", tooltip="The latent from Shot, after the sampler."),
            make_vae_input(),
            make_normal_space_input(),
        ]
        return make_schema(
            cls,
            node_id="WanViewDecode",
            display_name="WanView Decode",
            inputs=inputs,
            outputs=make_frame_outputs(),
            hidden=_GRAPH_INPUTS,
        )

    @classmethod
    def execute(
        cls, samples: Latent, vae: ComfyVAE, normal_space: str = PER_VIEW_NORMALS
    ) -> io.NodeOutput:
        shot, batch_latents = unpack_shot_latent(samples, cls.hidden)
        codec = ComfyVAECodec(vae)
        batch = [decode_shot(shot, codec, latents) for latents in normalize_latents(batch_latents)]
        return io.NodeOutput(*collect_frame_outputs(batch, normal_space))


class Render(io.ComfyNode):
    """Renders a shot of any length in one node, in place of Shot, a sampler and Decode. It uses
    the solver and settings that the model's authors recommend."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            *make_shot_inputs(),
            *make_sampling_inputs(),
            make_normal_space_input(),
            make_frame_input(
                "window",
                "The most frames to sample at once. A longer shot is split into windows. "
                "0 uses the model's default.",
                advanced=True,
            ),
            *make_schedule_inputs(),
        ]
        return make_schema(
            cls,
            node_id="WanViewRender",
            display_name="WanView Render",
            inputs=inputs,
            outputs=[*make_frame_outputs(), make_report_output()],
            hidden=_GRAPH_INPUTS,
            search_aliases=["draft", "camera control", "re-shoot", "novel view"],
        )

    @classmethod
    def execute(
        cls,
        seed: int = 0,
        steps: int = 0,
        cfg: float = 0.0,
        shift: float = 0.0,
        normal_space: str = PER_VIEW_NORMALS,
        window: int = 0,
        *,
        solver: SolverChoice = "auto",
        preset: PresetName = "final",
        decode_vae: ComfyVAE | None = None,
        sigmas: Tensor | None = None,
        **shot_inputs: Any,
    ) -> io.NodeOutput:
        encoder, shot = parse_shot_inputs(**shot_inputs)
        family = encoder.family
        defaults = replace(family.sampling, shift=get_sampling_shift(encoder.experts[0]))
        defaults = defaults.with_preset(preset)
        schedule = parse_schedule(defaults, steps=steps, shift=shift, solver=solver, sigmas=sigmas)
        cfg = cfg or defaults.cfg
        decoder = encoder.codec if decode_vae is None else ComfyVAECodec(decode_vae)
        plan = Plan.of(family, shot, window or None)
        validate_required_outputs(cls.hidden, shot, len(plan.cameras), plan.has_normals)
        sampler = ShotSampler(
            encoder.experts, schedule, cfg=cfg, seed=seed, window_count=plan.sampler_call_count
        )

        def sample_window(window_shot: ResolvedShot) -> Tensor:
            encoded = encoder.encode_shot(window_shot).shot

            def sample_inputs(inputs: ShotInputs) -> Tensor:
                sampler_inputs = encoder.attach_inputs(inputs, encoded.image)
                return normalize_latents(sampler.sample_window(sampler_inputs))

            return family.window_strategy.sample_latents(encoded.inputs, sample_inputs)

        def render_window(window_shot: ResolvedShot) -> RenderOutput:
            output = decode_shot(window_shot, decoder, sample_window(window_shot)[0])
            if decode_vae is not None:
                output.frames.clamp_(0, 1)  # ComfyUI does not clamp a tiny VAE's output
            return output

        outputs = collect_frame_outputs([plan.render(render_window)], normal_space)
        report = format_plan_report(plan, schedule, cfg)
        return io.NodeOutput(*outputs, report, ui=ui.PreviewText(report))
