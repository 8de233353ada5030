"""Each protocol must select the references of its paper, and must never score a reference."""

from dataclasses import replace

import pytest
import torch

from wanview.camera import orbit
from wanview.models import RenderOutput, Shot
from wanview.training.data.scene import DataError
from wanview.training.data.synthetic.procedural import ProceduralDataset
from wanview.training.dataloading.tasks import UnsuitableSceneError
from wanview.training.evaluation.baselines import compute_copy_baseline_psnr, invert_camera_motion
from wanview.training.evaluation.metrics import compute_psnr
from wanview.training.evaluation.protocols import (
    PROTOCOLS,
    iterate_orbit_samples,
    iterate_photo_samples,
)
from wanview.training.evaluation.runner import ProtocolEvaluator, summarize_results

SIZE = (32, 16)
STATIC = ProceduralDataset(count=2, size=SIZE, frames=20, clips=3)
MOVING = replace(STATIC, moving=1.0)


def make_oracle_evaluator(dataset, protocol_name):
    """Return an evaluator whose model is the ray tracer, with normals in the first view's axes."""

    def render_shot(scene, shot):
        frames = dataset.render_scene(int(scene.name[-6:]), shot.target)
        axes = shot.views[0].cameras.rotations[0]
        return RenderOutput(frames.rgb, shot.target, frames.normals @ axes.float(), axes)

    protocol = PROTOCOLS[protocol_name]
    return ProtocolEvaluator(render_shot, protocol, SIZE, frames=9, metrics={"psnr": compute_psnr})


@pytest.mark.parametrize(
    ("name", "dataset"),
    [("orbit", STATIC), ("photos", STATIC), ("follow", MOVING), ("reshoot", MOVING)],
)
def test_oracle_model_gets_perfect_scores(name, dataset):
    results, skip_reasons = make_oracle_evaluator(dataset, name).evaluate_scenes(dataset, 2)
    means = summarize_results(results)
    assert not skip_reasons
    assert {row["views"] for row in means} == set(PROTOCOLS[name].views)
    assert all(row["psnr"] == 100 for row in means)
    assert all(row["normal_error_deg"] < 0.01 for row in means)
    assert all(max(row["wrong_camera_psnr"], row["copy_reference_psnr"]) < 50 for row in means)


def test_wrong_camera_baseline_orbits_the_other_way():
    sample = next(iterate_orbit_samples(STATIC[0], view_count=1, size=SIZE, max_frames=6))
    target = orbit(6, size=SIZE, sweep=90)
    view = replace(sample.shot.views[0], cameras=target[0])
    shot = invert_camera_motion(replace(sample, shot=Shot(target, (view,))))
    torch.testing.assert_close(shot.target.c2w, orbit(6, size=SIZE, sweep=-90).c2w)


@pytest.mark.parametrize("name", PROTOCOLS)
def test_references_match_their_cameras_and_are_not_scored(name):
    for sample in PROTOCOLS[name].iterate_samples(STATIC[1], 2, SIZE, 9):
        scored_positions = sample.shot.target[list(sample.scored_indices)].positions
        for view in sample.shot.views:
            assert torch.equal(view.frames, STATIC.render_scene(1, view.cameras).rgb)
            assert torch.cdist(view.cameras.positions, scored_positions).min() > 0.01


def test_orbit_protocol_spaces_three_references_evenly():
    scene = replace(STATIC, frames=61, clips=1)[0]
    (sample,) = iterate_orbit_samples(scene, view_count=3, size=SIZE, max_frames=61)
    assert set(range(61)) - set(sample.scored_indices) == {0, 20, 41}


def test_photos_protocol_holds_out_every_eighth_image_and_crops_cameras():
    scene = replace(STATIC, clips=1)[0]
    samples = list(iterate_photo_samples(scene, view_count=3, size=(16, 16), max_frames=9))
    c2w = scene.clips[0].cameras.c2w
    assert torch.equal(torch.cat([sample.shot.target.c2w for sample in samples]), c2w[[0, 8, 16]])
    assert torch.equal(samples[0].shot.views[0].cameras.c2w, c2w[[1, 10, 19]])
    expected = STATIC.render_scene(0, samples[1].shot.target)
    torch.testing.assert_close(samples[1].ground_truth.rgb, expected.rgb)


def test_photos_protocol_rejects_scene_with_too_few_images():
    with pytest.raises(UnsuitableSceneError, match="18 photos"):
        next(iterate_photo_samples(STATIC[0], view_count=18, size=SIZE, max_frames=9))


def test_evaluator_skips_and_reports_unsuitable_and_corrupt_scenes():
    def raise_read_error(_):
        raise DataError("The image is corrupt.")

    clips = STATIC[1].clips
    corrupt_scene = replace(STATIC[1], clips=(clips[0], replace(clips[1], read=raise_read_error)))
    evaluator = make_oracle_evaluator(STATIC, "orbit")
    results, skip_reasons = evaluator.evaluate_scenes([MOVING[0], corrupt_scene, STATIC[0]], 3)
    assert {result.scene for result in results} == {STATIC[0].name}
    assert skip_reasons == ["scene 0: It needs a static scene.", "scene 1: The image is corrupt."]
    with pytest.raises(DataError, match="needs a static scene"):
        evaluator.evaluate_scenes(MOVING, 2)


@pytest.mark.parametrize(
    ("brightness", "expected_psnr"),
    [([0.0, 0.1, 0.9, 1.0, 0.9, 0.1], 20), ([0.0, 0.51, 0.51] * 2, 40)],
)
def test_copy_baseline_uses_better_of_nearest_and_mean_reference(brightness, expected_psnr):
    sample = next(iterate_orbit_samples(STATIC[0], view_count=2, size=SIZE, max_frames=6))
    target = orbit(6, size=SIZE)
    white = torch.ones(1, 16, 32, 3)
    references = torch.cat([0 * white, white])
    view = replace(sample.shot.views[0], frames=references, cameras=target[[0, 3]])
    rgb = torch.tensor(brightness).view(6, 1, 1, 1) * white
    sample = replace(
        sample,
        shot=replace(sample.shot, target=target, views=(view,)),
        ground_truth=replace(sample.ground_truth, rgb=rgb),
    )
    assert compute_copy_baseline_psnr(sample) == pytest.approx(expected_psnr, abs=1e-3)
