"""Measures whether a demo model follows the camera, on held-out scenes and against baselines."""

from dataclasses import replace

from tqdm import trange

from ...camera import Cameras
from ...demo import models
from ...models import CameraControlModel, LatentCodec, Prompt, RenderOutput, Shot, prepare_shot
from ...models.families.orbit_nvs import OrbitNVS
from ...sampling import render
from ...utils.types import Size
from ..data.synthetic.procedural import ProceduralDataset
from .baselines import compute_copy_baseline_psnr, compute_sample_psnr
from .contact_sheet import ContactSheet
from .metrics import Scores, average_scores, compute_psnr
from .protocols import EvaluationSample, iterate_orbit_samples
from .runner import score_sample

DEFAULT_SCENE_COUNT = 48
REFERENCE_COUNT = 3
_CONTACT_SHEET_SCENE_COUNT = 6


def evaluate_demo_model(
    model: CameraControlModel, codec: LatentCodec, seed: int, count: int, sheet: ContactSheet
) -> Scores:
    """Return mean scores over `count` held-out scenes, and add the first few to `sheet`."""
    family = model.family
    scenes = make_held_out_scenes(seed, count, family.size, family.frames)
    rows = []
    for index in trange(count, desc=family.title, disable=None):
        scene = scenes[index]
        (sample,) = iterate_orbit_samples(scene, REFERENCE_COUNT, family.size, family.frames)
        shots = (
            sample.shot,
            _replace_trajectory(model, sample, scenes.sample_trajectory(index, clip_index=1)),
            _keep_first_reference(sample.shot),
        )
        output, wrong_camera, one_reference = (
            _render_shot(model, codec, shot, seed=index) for shot in shots
        )
        baselines = {
            "wrong_camera_psnr": compute_sample_psnr(sample, wrong_camera.frames),
            "copy_reference_psnr": compute_copy_baseline_psnr(sample),
            "one_reference_psnr": compute_sample_psnr(sample, one_reference.frames),
        }
        rows.append(score_sample(sample, output, {"psnr": compute_psnr}) | baselines)
        if index < _CONTACT_SHEET_SCENE_COUNT:
            sheet.add_sample(f"{family.title}, {scene.name}", sample, output)
    return average_scores(rows)


def make_held_out_scenes(seed: int, count: int, size: Size, frame_count: int) -> ProceduralDataset:
    """Return single-clip evaluation scenes of the shapes that the demo models were trained on."""
    return ProceduralDataset(
        seed, count, size, frame_count, clips=1, held_out=True, kinds=models.SHAPE_KINDS
    )


def _replace_trajectory(
    model: CameraControlModel, sample: EvaluationSample, trajectory: Cameras
) -> Shot:
    """Return the sample's shot with the same reference images and another target trajectory."""
    (view,) = sample.shot.views
    if isinstance(model.family, OrbitNVS):  # its references must be frames of the target
        indices = [index for index in range(len(trajectory)) if index not in sample.scored_indices]
        view = replace(view, cameras=trajectory[indices])
    return replace(sample.shot, target=trajectory, views=(view,))


def _keep_first_reference(shot: Shot) -> Shot:
    (view,) = shot.views
    return replace(shot, views=(replace(view, frames=view.frames[:1], cameras=shot.target[0]),))


def _render_shot(
    model: CameraControlModel, codec: LatentCodec, shot: Shot, seed: int
) -> RenderOutput:
    prompt = Prompt(models.text(model.config))
    return render(model, prepare_shot(model.family, shot), codec, prompt, seed=seed)
