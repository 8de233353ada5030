"""Scene facts: precedence, JSON, and propagation through the methods of `Cameras`."""

import json
from fractions import Fraction

import pytest
import torch
from hypothesis import given
from torch.testing import assert_close

from support.worlds import RIGID_TRANSFORMS
from wanview.camera import CameraError, Cameras, Fact, Origin, SceneFacts, orbit
from wanview.camera.scene import Z_UP, settle_fact, to_frame_rate

SCENE = SceneFacts(
    up=Fact(Z_UP, Origin.READ),
    subject=Fact((0.5, 0.2, -0.3), Origin.SPECIFIED),
    meters_per_unit=Fact(0.01, Origin.READ),
    first_frame=Fact(1001, Origin.READ),
    frame_rate=Fact(Fraction(24000, 1001), Origin.READ),
    size_origin=Origin.DEFAULT,
    position_precision=1e-5,
)
CAMERAS = orbit(9).with_fps(23.976).with_scene(**vars(SCENE))


def test_settle_fact_prefers_higher_origin_and_rejects_conflicts():
    facts = [Fact(float(origin), origin) for origin in Origin]
    for count in range(1, 5):
        assert settle_fact("x", None, *facts[:count]) == facts[count - 1]
    assert settle_fact("x", Fact(1, Origin.READ), Fact(2, Origin.READ)).value == 1
    assert settle_fact("x", None) is None
    with pytest.raises(CameraError, match=r"subject_distance differently: 3.0 and 150"):
        settle_fact("subject_distance", *facts, Fact(150, Origin.SPECIFIED))


@pytest.mark.parametrize("scene", [SCENE, SceneFacts()])
def test_json_round_trip(scene):
    assert SceneFacts.from_json(json.loads(json.dumps(scene.to_json()))) == scene


@pytest.mark.parametrize("name", SCENE.to_json())
@pytest.mark.parametrize(
    "value", [[], "x", -1, *({"value": v, "origin": "read"} for v in ([1, 0], -0.5, "x", 1e999))]
)
def test_from_json_names_invalid_field(name, value):
    with pytest.raises(CameraError, match=f"scene.{name}"):
        SceneFacts.from_json({name: value})


def test_to_frame_rate_recognizes_ntsc_rates():
    actual = [str(to_frame_rate(fps)) for fps in (23.976, 23.98, 29.97, 24, 12.5)]
    assert actual == ["24000/1001", "24000/1001", "30000/1001", "24", "25/2"]
    assert CAMERAS[::2].frame_rate == Fraction(12000, 1001)


@given(RIGID_TRANSFORMS)
def test_subject_keeps_its_pixel_and_distance(transform):
    moved = Cameras.concatenate([CAMERAS[2:4], CAMERAS[4:]]).transform(transform).scale(100)
    subject = moved.c2w.new_tensor([moved.scene.subject.value])
    expected = CAMERAS[2:].project(torch.tensor([SCENE.subject.value], dtype=torch.float64))
    assert_close(moved.project(subject)[..., :2], expected[..., :2])
    assert moved.subject_distance == pytest.approx(float((subject - moved.positions[0]).norm()))
    assert moved.scene.up.value == pytest.approx(transform[:3, 2].tolist())
    assert moved.scene.meters_per_unit.value == pytest.approx(1e-4)
    assert CAMERAS.fit((64, 32)).scene == SCENE

    farther = moved.with_subject_distance(900, Origin.SPECIFIED)
    subject = moved.c2w.new_tensor([farther.scene.subject.value])
    assert_close(farther.project(subject)[0, :, :2], expected[0, :, :2])
    assert farther[0].subject_distance == pytest.approx(900)
