"""The losses, the optimizer and the export, each compared with a reference implementation."""

import pytest
import torch
import torch.nn.functional as F
from safetensors.torch import load_file

from support.tiny_models import compute_relative_error, make_model_prompt, make_random_tensor
from support.training_runs import SINGLE_PROCESS, make_recipe
from wanview.model_loaders import load_adapter, load_model
from wanview.models import Prompt, get_family_registry
from wanview.models.families.lingbot_world import LingBotWorld
from wanview.models.families.orbit_nvs import OrbitNVS
from wanview.models.latents.small_codec import SmallCodec
from wanview.sampling import render
from wanview.training.dataloading.buckets import SkippedScenes, build_buckets
from wanview.training.dataloading.loader import MicroBatch
from wanview.training.encoders import EncoderLoader
from wanview.training.errors import TrainingError
from wanview.training.losses import compute_losses, sample_sigmas
from wanview.training.optim.lr_schedule import create_lr_schedulers, get_lr_multiplier
from wanview.training.optim.muon import BatchedMuon
from wanview.training.process_group import DistributedContext
from wanview.training.recipe import FlowConfig, OptimizerConfig, StageConfig
from wanview.training.trainer import Trainer, run_training


def make_trainer(recipe, context=SINGLE_PROCESS):
    encoders = EncoderLoader(recipe.encoders, context.device, context.dtype)
    return Trainer.from_recipe(recipe, context, encoders)


def load_codec(recipe):
    return SmallCodec.from_file(recipe.encoders.small_codec)


def read_examples(bucket, batch_index):
    skipped = SkippedScenes()
    specs = bucket.select_examples(batch_index, skipped)
    return list(bucket.read_examples(specs, skipped).values())


def make_batch(recipe, batch_index=0):
    """Encode a micro-batch of the recipe's first bucket, with random text embeddings."""
    bucket = build_buckets(recipe, recipe.model.build_family())[0]
    examples = read_examples(bucket, batch_index)
    tensors = bucket.encode_examples(examples, load_codec(recipe))
    tensors["text"] = make_random_tensor(bucket.micro_batch_size, 3, 32)
    tensors["no_text"] = make_random_tensor(1, 3, 32, seed=1)
    return MicroBatch(tensors, examples[0].shot.stills)


def flatten_tensors(tensors):
    return torch.cat([tensor.flatten() for tensor in tensors])


class RecordingModel:
    """A stub `TrainingModel` that records its inputs and returns a fixed velocity."""

    def __init__(self, model, velocity):
        self.family = model.family
        self.executor = model.executor
        self.velocity = velocity

    def __call__(self, noisy, timestep, prompt, inputs):
        self.noisy = noisy
        self.timestep = timestep
        self.text = prompt.text
        return self.velocity


@pytest.mark.parametrize("pixel_target", ["noisy", "clean"])
@pytest.mark.parametrize("family_name", ["orbit_nvs", "omni_view"])
def test_losses_match_paper_equations(tmp_path, family_name, pixel_target):
    tasks = {"stills": {"targets": 2}} if family_name == "omni_view" else {}
    recipe = make_recipe(
        tmp_path, family_name, tasks=tasks, optimiser={"batch": 3, "micro_batch": 3}
    )
    batch = make_batch(recipe)
    codec = load_codec(recipe)
    model = RecordingModel(make_trainer(recipe).model, make_random_tensor(*batch.latents.shape))
    stage = StageConfig(steps=1, pixel_loss=1, pixel_target=pixel_target, pixel_examples=2)
    generator = torch.Generator().manual_seed(0)
    actual = compute_losses(model, batch, FlowConfig(), stage, codec, generator)

    def decode_halves(latents):
        """Decode two examples. Each has two halves: RGB and normals, or two stills."""
        halves = [half for example in latents[:2] for half in example.chunk(2, dim=1)]
        return torch.cat([codec.decode(half) for half in halves])

    # OrbitNVS's notation: x1 is the data, x0 the noise, and t runs from noise to data.
    t = 1 - model.timestep.view(-1, 1, 1, 1, 1) / 1000
    x1 = batch.latents
    xt = model.noisy
    x0 = (xt - t * x1) / (1 - t)
    v = -model.velocity
    assert float(x0.std()) == pytest.approx(1, abs=0.05)
    if pixel_target == "noisy":
        pixel_loss = F.mse_loss(decode_halves(xt), decode_halves(x0 + t * v))
    else:
        pixel_loss = F.mse_loss(decode_halves(x1), decode_halves(xt + (1 - t) * v))
    expected = torch.stack([F.mse_loss(v, x1 - x0), pixel_loss])
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=0)


def test_text_dropout_replaces_configured_fraction_of_captions(tmp_path):
    recipe = make_recipe(tmp_path)
    example = make_batch(recipe)
    latents = example.latents.repeat(2000, 1, 1, 1, 1)
    batch = MicroBatch(example.tensors | {"latents": latents}, example.stills)
    model = RecordingModel(make_trainer(recipe).model, latents)
    flow = FlowConfig(text_dropout=0.25)
    compute_losses(model, batch, flow, StageConfig(steps=1), None, torch.Generator())
    is_dropped = (model.text == example.tensors["no_text"]).all((1, 2))
    is_retained = (model.text == example.tensors["text"]).all((1, 2))
    assert (is_dropped ^ is_retained).all()
    assert float(is_dropped.float().mean()) == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize(
    ("flow", "expected_quartiles"),
    [
        (FlowConfig(), [0.5, 0.75, 0.9]),
        (FlowConfig(levels="logit_normal", shift=1), [0.337, 0.5, 0.663]),
    ],
)
def test_sample_sigmas_follows_configured_distribution(flow, expected_quartiles):
    sigmas = sample_sigmas(50_000, flow, OrbitNVS(), torch.Generator())
    quartiles = sigmas.quantile(torch.tensor([0.25, 0.5, 0.75])).tolist()
    assert quartiles == pytest.approx(expected_quartiles, abs=0.01)


@pytest.mark.parametrize(("expert", "expected_range"), [("high", (0.947, 1)), ("low", (0, 0.947))])
def test_sample_sigmas_stays_on_expert_side_of_boundary(expert, expected_range):
    sigmas = sample_sigmas(50_000, FlowConfig(expert=expert), LingBotWorld(), torch.Generator())
    assert (float(sigmas.min()), float(sigmas.max())) == pytest.approx(expected_range, abs=1e-3)


def test_optimizer_matches_adamw_with_groups_accumulation_clipping_and_ema(tmp_path):
    config = {
        "base_learning_rate": 1e-4,
        "rates": {"layers.rays.*": 1e-5},
        "warmup": 2,  # nothing steps the schedulers here, so the multiplier stays at 0.5
        "weight_decay": 0.5,
        "betas": [0.8, 0.9],
        "max_gradient_norm": 50,
        "ema": 0.15,
    }
    optimizer = make_trainer(make_recipe(tmp_path, "orbit_nvs", optimiser=config)).optimizer
    reference = {
        name: weight.detach().clone().requires_grad_()
        for name, weight in optimizer.parameters.items()
    }
    reference_ema = {name: weight.detach().clone() for name, weight in reference.items()}

    def make_group(name, weight):
        peak_rate = 1e-4 if name.startswith("wan") else 1e-5 if "rays" in name else 1e-3
        has_decay = weight.ndim > 1 and "modulation" not in name
        return {"params": [weight], "lr": peak_rate / 2, "weight_decay": 0.5 * has_decay}

    def add_random_gradients(weights, scale, seed):
        terms = (weight * make_random_tensor(*weight.shape, seed=seed) for weight in weights)
        sum(scale * term.sum() for term in terms).backward()

    groups = [make_group(name, weight) for name, weight in reference.items()]
    adamw = torch.optim.AdamW(groups, betas=(0.8, 0.9))
    for step, scale in enumerate([1.0, 0.01, 3.0]):
        adamw.zero_grad()
        for seed in (2 * step, 2 * step + 1):
            add_random_gradients(reference.values(), scale, seed)
            add_random_gradients(optimizer.parameters.values(), scale, seed)
            optimizer.accumulate_gradients()
        expected_norm = float(torch.nn.utils.clip_grad_norm_(reference.values(), 50))
        adamw.step()
        assert float(optimizer.apply_gradients(step)) == pytest.approx(expected_norm, rel=1e-4)
        for name, weight in reference.items():
            reference_ema[name].lerp_(weight.detach(), 0.85 if step else 0.9)
    torch.testing.assert_close(optimizer.parameters, reference, rtol=0, atol=1e-6)
    torch.testing.assert_close(optimizer.get_export_weights(), reference_ema, rtol=0, atol=1e-6)


def test_master_weights_accumulate_updates_below_bf16_resolution(tmp_path):
    recipe = make_recipe(tmp_path, optimiser={"learning_rate": 1e-3, "weight_decay": 0})
    context = DistributedContext(SINGLE_PROCESS.device, torch.bfloat16)
    optimizer = make_trainer(recipe, context).optimizer
    weight = optimizer.parameters["wan.blocks.0.norm3.weight"]  # near 1, where bf16 steps by 4e-3
    initial = weight.detach().float()
    for step in range(40):
        weight.sum().backward()
        optimizer.accumulate_gradients()
        optimizer.apply_gradients(step)
    torch.testing.assert_close(weight.float(), initial - 0.04, rtol=0, atol=4e-3)


def test_batched_muon_matches_torch_muon():
    shapes = [(12, 20), (12, 20), (20, 12), (8, 8)]
    weights = [make_random_tensor(*shape, seed=index) for index, shape in enumerate(shapes)]
    reference_weights = [weight.clone() for weight in weights]
    initial = flatten_tensors(weights)
    muon = BatchedMuon(weights, {"lr": 0.01, "weight_decay": 0.1})
    muon.state.update({weight: {"exp_avg": torch.zeros_like(weight)} for weight in weights})
    reference = torch.optim.Muon(
        reference_weights, lr=0.01, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"
    )
    for step in range(3):
        for index, shape in enumerate(shapes):
            gradient = (index + 1) * make_random_tensor(*shape, seed=10 + 4 * step + index)
            weights[index].grad = gradient
            reference_weights[index].grad = gradient.clone()
        muon.step()
        reference.step()
    actual = flatten_tensors(weights) - initial
    expected = flatten_tensors(reference_weights) - initial
    assert compute_relative_error(actual, expected) < 0.03  # both orthogonalize in bf16


def test_lr_multiplier_warms_up_then_decays():
    def list_multipliers(decay):
        config = OptimizerConfig(warmup=2, decay=decay)
        return [get_lr_multiplier(step, config, total_steps=6) for step in range(6)]

    assert list_multipliers("none") == [0.5, 1, 1, 1, 1, 1]
    assert list_multipliers("linear") == [0.5, 1, 1, 0.75, 0.5, 0.25]
    assert list_multipliers("cosine") == pytest.approx([0.5, 1, 1, 0.8536, 0.5, 0.1464], abs=1e-4)


@pytest.mark.parametrize("warmup", [2, 4])  # with 4, the warmup ends at the last step
def test_train_step_schedules_adamw_and_muon_from_any_first_step(tmp_path, warmup):
    config = {"algorithm": "muon", "warmup": warmup, "decay": "linear"}
    recipe = make_recipe(tmp_path, optimiser=config)
    trainer = make_trainer(recipe)
    batch = make_batch(recipe)

    def get_learning_rates():
        adamw, muon = trainer.optimizer.optimizers
        return {group["lr"] for group in (*adamw.param_groups, *muon.param_groups)}

    rates_by_step = []
    for step in range(recipe.steps):
        rates_by_step.append(get_learning_rates())
        result = trainer.train_step(step, {0: batch})
        assert rates_by_step[step] == {1e-3 * result.lr_multiplier}
    for step in range(recipe.steps):
        create_lr_schedulers(trainer.optimizer.optimizers, recipe.optimiser, recipe.steps, step)
        assert get_learning_rates() == rates_by_step[step]


def test_rate_pattern_without_match_is_rejected(tmp_path):
    recipe = make_recipe(tmp_path, "orbit_nvs", optimiser={"rates": {"layers.ray.*": 1e-5}})
    with pytest.raises(TrainingError, match=r"'layers\.ray\.\*', which matches no trained weight"):
        make_trainer(recipe)


@pytest.mark.parametrize("mode", ["adapters", "lora", "full"])
@pytest.mark.parametrize(
    "family_name", [name for name, cls in get_family_registry().items() if cls.is_trainable]
)
def test_exported_adapter_reproduces_trained_model(tmp_path, family_name, mode):
    recipe = make_recipe(
        tmp_path,
        family_name,
        model={"mode": mode, "lora_rank": 4, "lora_alpha": 12},
        optimiser={"learning_rate": 0.01},
    )
    trainer = make_trainer(recipe)
    batch = make_batch(recipe)
    parameters = trainer.optimizer.parameters
    initial = {name: weight.clone() for name, weight in parameters.items()}
    prompt = make_model_prompt(trainer.model.camera_model)
    arguments = (batch.latents, torch.tensor([500.0]), prompt, batch.inputs)
    initial_velocity = trainer.model(*arguments).detach()
    if trainer.model.family.checkpoint.release == "checkpoint":  # the base has the camera layers
        base_velocity = load_model(recipe.model.base).predict_velocity(*arguments)
        assert compute_relative_error(initial_velocity, base_velocity) < 1e-5

    for step in range(3):
        trainer.train_step(step, {0: batch})
    unchanged = [name for name, weight in parameters.items() if torch.equal(weight, initial[name])]
    assert [name for name in unchanged if "img_emb" not in name] == []  # unused by FrameCrafter

    trainer.model.export_weights(trainer.optimizer.get_export_weights(), tmp_path)
    adapter = load_adapter(tmp_path / "adapter.safetensors")
    assert len(adapter.lora) == (20 if mode == "lora" else 0)
    assert bool(adapter.replaced) == (mode == "full")
    assert adapter.family == recipe.model.build_family()
    assert adapter.base_name == recipe.model.base.name
    trained_velocity = trainer.model(*arguments).detach()
    exported_velocity = load_model(recipe.model.base, adapter).predict_velocity(*arguments)
    assert compute_relative_error(exported_velocity, trained_velocity) < 1e-5
    assert compute_relative_error(initial_velocity, trained_velocity) > 0.01


def test_batched_forward_matches_per_example_forward(tmp_path):
    recipe = make_recipe(tmp_path, "orbit_nvs", optimiser={"batch": 3, "micro_batch": 3})
    trainer = make_trainer(recipe)
    batch = make_batch(recipe)
    trainer.train_step(0, {0: batch})  # the camera layers are zero-initialized
    timesteps = torch.tensor([100.0, 500, 900])
    text = batch.tensors["text"]
    batched = trainer.model(batch.latents, timesteps, Prompt(text), batch.inputs).detach()
    for row in range(3):
        example = make_batch(make_recipe(tmp_path, "orbit_nvs"), batch_index=row)
        expected = trainer.model(
            example.latents, timesteps[[row]], Prompt(text[[row]]), example.inputs
        )
        assert compute_relative_error(batched[[row]], expected.detach()) < 1e-5


def test_model_from_scratch_overfits_example_and_renders_it(tmp_path):
    sampling = {"cfg": 1, "steps": 8, "solver": "euler", "shift": 1}
    scratch = {"dim": 96, "ffn_dim": 96, "heads": 2, "blocks": 1, "in_channels": 32, "text_dim": 8}
    recipe = make_recipe(
        tmp_path,
        "fun_camera",
        model={
            "base": None,
            "scratch": scratch,
            "export_precision": "fp16",
            "settings": {"sampling": sampling, "size": [16, 16]},
        },
        data={"shapes": {"procedural": {"count": 1, "clips": 1, "frames": 5}}},
        tasks={"follow": {"examples": 16}},
        stages=[{"steps": 300}],
        optimiser={
            "batch": 16,
            "micro_batch": 16,
            "learning_rate": 5e-3,
            "rates": {"layers.*": 1e-5},
            "decay": "linear",
        },
        machine={"checkpointing": "off"},
        checkpoints={"every": 300},
    )
    run = tmp_path / "run"
    adapter = load_adapter(run_training(recipe, run))
    assert not adapter.replaced
    base_tensors = load_file(run / "base.safetensors").values()
    assert {tensor.dtype for tensor in base_tensors} == {torch.float16}

    (training_bucket,) = build_buckets(recipe, adapter.family)
    example = read_examples(training_bucket, batch_index=0)[0]
    codec = load_codec(recipe)
    model = load_model(run / "base.safetensors", adapter)
    frames = render(model, example.shot, codec, Prompt(torch.zeros(1, 3, 8))).frames
    expected = codec.decode(codec.encode(example.frames))
    error = F.mse_loss(frames, expected)
    noise_error = F.mse_loss(codec.decode(make_random_tensor(16, 2, 2, 2)), expected)
    assert error < noise_error / 10
