"""Runs an evaluation protocol over a dataset."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tqdm import trange

from ...models import RenderOutput, Shot
from ...utils.console import log_message
from ...utils.types import Size
from ..data.scene import DataError, Scene
from ..dataloading.tasks import UnsuitableSceneError
from .baselines import compute_copy_baseline_psnr, compute_sample_psnr, invert_camera_motion
from .contact_sheet import ContactSheet
from .metrics import Metric, Scores, average_scores, compute_normal_errors, score_images
from .protocols import EvaluationProtocol, EvaluationSample


@dataclass(frozen=True)
class EvaluationResult:
    """The scores of one sample. The field names are keys in report.json."""

    scene: str
    group: str
    views: int
    scores: Scores


@dataclass(frozen=True)
class ProtocolEvaluator:
    """Renders and scores the samples of `protocol`, and adds them to `contact_sheet`."""

    render: Callable[[Scene, Shot], RenderOutput]
    protocol: EvaluationProtocol
    size: Size
    frames: int  # the maximum per sample
    metrics: Mapping[str, Metric]
    contact_sheet: ContactSheet = field(default_factory=ContactSheet)

    def evaluate_scenes(
        self, scenes: Sequence[Scene], count: int
    ) -> tuple[list[EvaluationResult], list[str]]:
        """Return the results of the first `count` scenes, and the reason for each skipped scene.

        A scene that fails for one view count is skipped for all, so that the means are comparable.
        """
        results: list[EvaluationResult] = []
        skip_reasons: list[str] = []
        for index in trange(count, unit="scene", disable=None):
            try:
                results += list(self._evaluate_scene(scenes[index]))
            except (ValueError, UnsuitableSceneError) as error:
                reason = f"It needs {error}." if isinstance(error, UnsuitableSceneError) else error
                skip_reasons.append(f"scene {index}: {reason}")
                log_message(f"Skipped {skip_reasons[-1]}")
        if not results:
            raise DataError(f"No scene could be scored. The first failure was {skip_reasons[0]}")
        return results, skip_reasons

    def _evaluate_scene(self, scene: Scene) -> Iterator[EvaluationResult]:
        # The largest view count goes first, so that an unsuitable scene fails before any render.
        for view_count in sorted(self.protocol.views, reverse=True):
            for sample in self.protocol.iterate_samples(scene, view_count, self.size, self.frames):
                output = self.render(scene, sample.shot)
                label = f"{scene.name} {sample.group}".strip()
                self.contact_sheet.add_sample(label, sample, output)
                scores = score_sample(sample, output, self.metrics)
                scores |= self._score_baselines(scene, sample)
                yield EvaluationResult(scene.name, sample.group, view_count, scores)

    def _score_baselines(self, scene: Scene, sample: EvaluationSample) -> Scores:
        wrong_camera = self.render(scene, invert_camera_motion(sample))
        return {
            "wrong_camera_psnr": compute_sample_psnr(sample, wrong_camera.frames),
            "copy_reference_psnr": compute_copy_baseline_psnr(sample),
        }


def score_sample(
    sample: EvaluationSample, output: RenderOutput, metrics: Mapping[str, Metric]
) -> Scores:
    """Score the non-reference frames, and their normals if both sides have them."""
    indices = list(sample.scored_indices)
    ground_truth = sample.ground_truth
    scores = score_images(output.frames[indices].float().cpu(), ground_truth.rgb[indices], metrics)
    if output.normals is None or ground_truth.normals is None:
        return scores
    expected_normals = ground_truth.normals[indices] @ output.normal_axes.float()
    return scores | compute_normal_errors(output.normals[indices].float().cpu(), expected_normals)


def summarize_results(results: Sequence[EvaluationResult]) -> list[dict[str, Any]]:
    """Return the mean scores for each group and view count, as the papers tabulate them."""
    grouped_scores = defaultdict(list)
    for result in results:
        grouped_scores[result.group, result.views].append(result.scores)
    return [
        {"group": group, "views": view_count, "trials": len(rows), **average_scores(rows)}
        for (group, view_count), rows in sorted(grouped_scores.items())
    ]
