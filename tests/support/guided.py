"""The shots of the golden vectors of the depth-guided and retimed families."""

from dataclasses import replace

import torch

from support.golden_vectors import GoldenVectors
from wanview.camera import Cameras
from wanview.models import Shot, View
from wanview.models.guides import GuideFrame

INSPATIO_CASES = ["inspatio_photo", "inspatio_photos", "inspatio_video"]


def load_guided_case(case):
    """Return the vectors of `case`, and its shot in meters."""
    vectors = GoldenVectors(case)
    target = vectors.get_cameras()
    if case == "uni3c":
        view = View(vectors.frames, target[0], depth=vectors["depth"][None])
    elif case == "spacetimepilot":
        times = vectors["source_frame_times"].double() / 16
        target = replace(target, times=times)
        source = vectors.get_cameras("source_c2w")
        view = View(vectors.frames, source, clip=True, start=-float(times.min()))
    else:
        times = torch.arange(len(vectors.frames)) / 16
        source = Cameras(vectors["source_c2w"], vectors["source_intrinsics"], target.size, times)
        view = View(vectors.frames, source, clip=case.endswith("video"), depth=vectors["depth"])
    return vectors, Shot(target, (view,), subject_distance=4.0)


def use_recorded_guide(monkeypatch, case, vectors):
    """Make the family read the stored guide, which isolates the model from the renderer."""
    from wanview.models.families import inspatio_world, uni3c

    module, first_index = (uni3c, 1) if case == "uni3c" else (inspatio_world, 0)
    iterate_guide = module.iterate_guide

    def iterate_recorded_guide(*arguments):
        for index, frame in enumerate(iterate_guide(*arguments), start=first_index):
            index = min(index, len(vectors["guide"]) - 1)
            coverage = vectors["mask"][index] == (case != "uni3c")
            yield GuideFrame(vectors["guide"][index] / 255, coverage, frame.source_coverage)

    monkeypatch.setattr(module, "iterate_guide", iterate_recorded_guide)
