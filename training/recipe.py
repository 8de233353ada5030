"""The schema of a training run's recipe. docs/training.md documents every key."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ..models import ModelFamily, WanConfig, get_family_registry
from ..models.latents.spec import WAN_LATENTS
from .data.synthetic.procedural import ProceduralDataset
from .dataloading.tasks import AnyTask, Probability, RecipeSection

WINDOWS_PATH_HINT = "Write Windows paths in 'single quotes'."


def _resolve_path(path: Path, info: ValidationInfo) -> Path:
    """Resolve `path` against the recipe's directory, unless it was given with `--set`."""
    if re.search(r"[\x00-\x1f]", str(path)):  # as in "D:\train", where TOML reads a tab
        raise ValueError(f"{str(path)!r} contains a control character. {WINDOWS_PATH_HINT}")
    recipe_directory, override_paths = info.context or (Path(), ())
    return path.expanduser() if path in override_paths else recipe_directory / path.expanduser()


ResolvedPath = Annotated[Path, AfterValidator(_resolve_path)]
DecayRate = Annotated[float, Field(ge=0, lt=1)]


class ModelConfig(RecipeSection):
    """`[model]`: the family, the base, and which weights are trained."""

    family: str
    settings: dict[str, Any] = Field(default_factory=dict)  # the family's dataclass fields
    base: ResolvedPath | None = None
    adapter: ResolvedPath | None = None  # an adapter or a released overlay to start from
    scratch: WanConfig | None = None
    mode: Literal["adapters", "lora", "full"] = "lora"
    lora_rank: PositiveInt = 32
    lora_alpha: PositiveInt | None = None
    export_precision: Literal["fp16", "bf16", "fp32"] = "fp16"

    @property
    def effective_lora_alpha(self) -> int:
        """`lora_alpha`, which defaults to the rank, for a scale of 1."""
        return self.lora_alpha or self.lora_rank

    def build_family(self) -> ModelFamily:
        """Build the family with its `settings`."""
        return _build_family(self.family, self.settings)

    @field_validator("family")
    @classmethod
    def _validate_family(cls, name: str) -> str:
        _validate_names([name], get_family_registry(), "family")
        if not get_family_registry()[name].is_trainable:
            raise ValueError(f"{name} runs only on its released weights. Choose another family")
        return name

    @field_validator("settings")
    @classmethod
    def _validate_settings(cls, settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if "family" in info.data:
            size = _build_family(info.data["family"], settings).size
            stride = WAN_LATENTS.token_stride
            if any(side < 1 or side % stride for side in size):
                raise ValueError(
                    f"the sides of size must be positive multiples of {stride}, got {list(size)}"
                )
        return settings

    @model_validator(mode="after")
    def _validate_base(self) -> Self:
        if (self.base is None) == (self.scratch is None):
            raise ValueError("give either `base`, a Wan checkpoint, or a `scratch` table")
        if self.scratch and self.adapter:
            raise ValueError("`adapter` needs the `base` that it was trained on, not `scratch`")
        if self.scratch and self.mode != "full":
            raise ValueError(
                f'a `scratch` base must be trained, but mode is "{self.mode}": set mode = "full"'
            )
        return self


def _build_family(name: str, settings: Mapping[str, Any]) -> ModelFamily:
    """Build a family from `settings`. A partial `sampling` table is merged with its defaults."""
    family_type: Any = get_family_registry()[name]
    _validate_names(settings, [field.name for field in fields(family_type)], "setting")
    sampling = settings.get("sampling", {})
    if isinstance(sampling, dict):
        default_sampling = asdict(family_type().sampling)
        _validate_names(sampling, default_sampling, "sampling setting")
        sampling = default_sampling | sampling
    return TypeAdapter(family_type).validate_python({**settings, "sampling": sampling})


class EncodersConfig(RecipeSection):
    """`[encoders]`: the files of the frozen encoders."""

    vae: ResolvedPath | None = None
    small_codec: ResolvedPath | None = None
    text: ResolvedPath | None = None
    blank_text: PositiveInt | None = None  # the length of an all-zero embedding for every caption
    clip_vision: ResolvedPath | None = None

    @model_validator(mode="after")
    def _validate_alternatives(self) -> Self:
        for key, alternative in (("vae", "small_codec"), ("text", "blank_text")):
            if (getattr(self, key) is None) == (getattr(self, alternative) is None):
                raise ValueError(f"give either `{key}` or `{alternative}`")
        return self


class DataSourceConfig(RecipeSection):
    """`[data.NAME]`: a dataset on disk, or procedural scenes."""

    path: ResolvedPath | None = None
    procedural: ProceduralDataset | None = None
    prompt: str | None = None  # replaces every scene's caption
    held_out: bool = False  # used only for validation

    def has_same_scenes(self, other: Self) -> bool:
        """Return whether both sources are one directory, or one sequence of procedural scenes."""
        if self.path and other.path:
            return self.path.resolve() == other.path.resolve()
        if self.procedural and other.procedural:
            first, second = self.procedural, other.procedural
            return (first.seed, first.held_out) == (second.seed, second.held_out)
        return False

    @model_validator(mode="after")
    def _validate_alternatives(self) -> Self:
        if (self.path is None) == (self.procedural is None):
            raise ValueError("give either `path`, a dataset directory, or a `procedural` table")
        return self


class FeedConfig(RecipeSection):
    """`[feed]`: streaming and data echoing."""

    stream: bool = False  # encode examples during the run, and cache none
    reuse: PositiveInt = 1  # the echo factor: steps per batch, each with new noise


class StageConfig(RecipeSection):
    """`[[stages]]`: a range of steps with its tasks and losses."""

    steps: PositiveInt
    tasks: tuple[str, ...] = ()  # empty: every task
    pixel_loss: NonNegativeFloat = 0.0  # its weight, relative to the latent loss
    pixel_target: Literal["noisy", "clean"] = "noisy"
    pixel_examples: PositiveInt | None = None  # examples decoded per micro-batch; None: all


class OptimizerConfig(RecipeSection):
    """`[optimiser]`: batch sizes, learning rates and regularization."""

    algorithm: Literal["adamw", "muon"] = "adamw"
    batch: PositiveInt = 1  # examples per step, over all ranks
    micro_batch: PositiveInt = 1  # examples per forward pass
    learning_rate: PositiveFloat = 1e-4  # of the family's layers and the LoRA
    base_learning_rate: PositiveFloat | None = None  # of the base's weights; None: learning_rate
    rates: dict[str, PositiveFloat] = Field(default_factory=dict)  # by glob on parameter names
    warmup: NonNegativeInt = 0
    decay: Literal["none", "linear", "cosine"] = "none"
    betas: tuple[DecayRate, DecayRate] = (0.9, 0.999)
    weight_decay: NonNegativeFloat = 0.01
    max_gradient_norm: PositiveFloat = 1.0
    ema: DecayRate = 0.0

    @property
    def micro_batch_count(self) -> int:
        """Micro-batches per step, over all ranks."""
        return self.batch // self.micro_batch

    @model_validator(mode="after")
    def _validate_batch_size(self) -> Self:
        if self.batch % self.micro_batch:
            raise ValueError(
                f"batch {self.batch} must be a multiple of micro_batch {self.micro_batch}"
            )
        return self


class FlowConfig(RecipeSection):
    """`[flow]`: the distribution of sigmas, and text dropout."""

    levels: Literal["uniform", "logit_normal"] = "uniform"
    shift: PositiveFloat | None = None  # None: the family's sampling shift
    text_dropout: Probability = 0.1
    expert: Literal["high", "low"] | None = None  # which of a family's two experts the base is


class MachineConfig(RecipeSection):
    """`[machine]`: execution. Only `precision` and `fp8` change the result beyond rounding."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    checkpointing: Literal["off", "keep_attention", "full"] = "keep_attention"
    offload_activations: bool = False
    fp8: bool = False
    swap_blocks: NonNegativeInt = 0
    sequence_split: PositiveInt = 1  # the sequence-parallel degree
    workers: NonNegativeInt = 4
    cache: ResolvedPath = Path("output/cache")

    @model_validator(mode="after")
    def _validate_checkpointing(self) -> Self:
        for key in ("fp8", "swap_blocks", "offload_activations"):
            if getattr(self, key) and self.checkpointing == "off":
                raise ValueError(
                    f'{key} requires checkpointing = "keep_attention" or "full", got "off"'
                )
        return self


class CheckpointsConfig(RecipeSection):
    """`[checkpoints]`: the interval in steps, and how many checkpoints are retained."""

    every: PositiveInt = 250
    keep: PositiveInt = 2


class ValidationConfig(RecipeSection):
    """`[validation]`: the shots that are sampled during the run."""

    every: PositiveInt = 250
    task: str | None = None  # None: the first task
    data: str | None = None  # None: a held-out source, or the held-out scenes of the task's
    examples: PositiveInt = 2
    steps: PositiveInt = 20


class TrainingRecipe(RecipeSection):
    """The complete configuration of a run."""

    seed: NonNegativeInt = 0
    model: ModelConfig
    encoders: EncodersConfig
    data: Annotated[dict[str, DataSourceConfig], Field(min_length=1)]
    tasks: Annotated[dict[str, AnyTask], Field(min_length=1)]
    stages: Annotated[tuple[StageConfig, ...], Field(min_length=1)]
    feed: FeedConfig = FeedConfig()
    optimiser: OptimizerConfig = OptimizerConfig()
    flow: FlowConfig = FlowConfig()
    machine: MachineConfig = MachineConfig()
    checkpoints: CheckpointsConfig = CheckpointsConfig()
    validation: ValidationConfig | None = None

    @property
    def steps(self) -> int:
        """The total over all stages."""
        return sum(stage.steps for stage in self.stages)

    @property
    def held_out_source_names(self) -> list[str]:
        """The sources that are used only for validation."""
        validation_name = self.validation.data if self.validation else None
        return [
            name for name, source in self.data.items() if source.held_out or name == validation_name
        ]

    def get_stage(self, step: int) -> StageConfig:
        """Return the stage that contains `step`, counted from 0."""
        for stage in self.stages:
            if step < stage.steps:
                break
            step -= stage.steps
        return stage

    def get_task_names(self, stage: StageConfig) -> Sequence[str]:
        """Return the tasks that `stage` lists, or else all tasks."""
        return stage.tasks or list(self.tasks)

    def get_source_names(self, task_name: str) -> Sequence[str]:
        """Return the sources that a task lists, or else all that are not held out."""
        held_out = self.held_out_source_names
        return self.tasks[task_name].data or [name for name in self.data if name not in held_out]

    @model_validator(mode="after")
    def _validate_references(self) -> Self:
        """Validate the names by which tasks, stages and validation refer to other tables."""
        validation = self.validation or ValidationConfig()
        source_names = [name for task in self.tasks.values() for name in task.data]
        _validate_names([*source_names, *filter(None, [validation.data])], self.data, "data source")
        task_names = [name for stage in self.stages for name in stage.tasks]
        _validate_names([*task_names, *filter(None, [validation.task])], self.tasks, "task")
        return self

    @model_validator(mode="after")
    def _validate_held_out_sources(self) -> Self:
        held_out = self.held_out_source_names
        if not all(map(self.get_source_names, self.tasks)):
            raise ValueError(
                f"the recipe holds out the only data source, {held_out[0]!r}; add one to train on"
            )
        for task_name, held_out_name in product(self.tasks, held_out):
            for name in self.get_source_names(task_name):
                if self.data[name].has_same_scenes(self.data[held_out_name]):
                    raise ValueError(
                        f"{held_out_name} is held out, but tasks.{task_name}.data trains on its "
                        f"scenes, as {name}. Give the two sources different scenes"
                    )
        return self

    @model_validator(mode="after")
    def _validate_frozen_base_options(self) -> Self:
        for key in ("fp8", "swap_blocks"):
            if self.model.mode == "full" and getattr(self.machine, key):
                raise ValueError(
                    f'machine.{key} requires a frozen base, but model.mode is "full": set '
                    'model.mode = "lora"'
                )
        return self

    @model_validator(mode="after")
    def _validate_expert(self) -> Self:
        family = self.model.build_family()
        has_experts = bool(family.checkpoint.expert_boundary)
        if has_experts and not self.flow.expert:
            raise ValueError(f'{family.title} has two experts: set flow.expert to "high" or "low"')
        if self.flow.expert and not has_experts:
            raise ValueError(
                f'{family.title} has no experts: remove flow.expert = "{self.flow.expert}"'
            )
        return self

    @model_validator(mode="after")
    def _validate_streaming(self) -> Self:
        for key in ("vae", "text", "clip_vision"):
            if self.feed.stream and getattr(self.encoders, key):
                raise ValueError(
                    f"feed.stream cannot use encoders.{key}: it needs small_codec, blank_text and "
                    "no clip_vision"
                )
        return self

    @model_validator(mode="after")
    def _infer_model_settings(self) -> Self:
        """Default the adapter's `frames` and `size` settings to the largest that are trained."""
        tasks = self.tasks.values()
        if max_frames := max(count for task in tasks for count in getattr(task, "frames", [0])):
            self.model.settings.setdefault("frames", max_frames)
        if all(task.size for task in tasks):
            self.model.settings.setdefault("size", max(task.size or () for task in tasks))
        return self


def format_suggestion(name: str, valid_names: Iterable[str]) -> str:
    matches = get_close_matches(name, sorted(set(valid_names) - {name}), n=1)
    return f" Did you mean {matches[0]}?" if matches else ""


def _validate_names(names: Iterable[str], valid_names: Iterable[str], noun: str) -> None:
    """Raise, with a suggestion, for the first of `names` that is not in `valid_names`."""
    valid_names = list(valid_names)
    for name in names:
        if name not in valid_names:
            raise ValueError(
                f"there is no {noun} {name!r}, only {', '.join(valid_names)}."
                + format_suggestion(name, valid_names)
            )
