"""Scene facts from Load Cameras, through operators, Shot and Decode, to Save Cameras."""

import random
from fractions import Fraction

import pytest
from torch.testing import assert_close

from support import comfyui
from support.graphs import make_node_inputs, run_ksampler
from support.tiny_models import FAMILIES, IMAGE_SIZE, make_random_images, make_tiny_model
from wanview.camera import Fact, Origin, load, operators, orbit, save
from wanview.camera.formats.conventions import convert_to_y_up
from wanview.camera.formats.writer import WRITERS
from wanview.models import View
from wanview.nodes.camera.load import LoadCameras
from wanview.nodes.camera.save import SaveCameras
from wanview.nodes.shot.render import Decode, ShotNode

BASE_DIRECTORY = comfyui.import_comfyui()
MODEL = make_tiny_model(FAMILIES["omni"])
VIEW = View(make_random_images(1))
OPERATORS = (
    operators.reverse,
    operators.smooth,
    operators.look_at,
    operators.loop,
    lambda cameras: operators.chain([cameras, cameras]),
    lambda cameras: operators.layer(cameras, cameras),
    lambda cameras: operators.select(cameras, "0-4"),
    lambda cameras: operators.resample(cameras, 9, keep_duration=False),
    lambda cameras: operators.rescale(cameras, amount=0.5),
)


@pytest.mark.parametrize("format", ["json", "transforms", "usda", "chan", "glb", "gltf"])
@pytest.mark.parametrize("seed", range(3))
def test_up_unit_first_frame_and_rate_survive_render(format, seed):
    rng = random.Random(f"{format}{seed}")
    rate = rng.choice([Fraction(24000, 1001), Fraction(25), Fraction(30000, 1001)])
    first_frame = rng.choice([0, 1, 1001])
    unit = 1.0 if format in ("glb", "gltf") else rng.choice([0.01, 0.0254, 1.0])
    source = orbit(5, sweep=40, elevation=60, size=IMAGE_SIZE).with_fps(rate)
    source = source.with_scene(
        meters_per_unit=Fact(unit, Origin.READ), first_frame=Fact(first_frame, Origin.READ)
    )
    if format in ("glb", "gltf", "chan") or rng.random() < 0.5:
        source = convert_to_y_up(source)
    name = f"source_{WRITERS[format].suffix}"
    save(source, BASE_DIRECTORY / "input" / name)

    cameras = LoadCameras.execute(name, width=IMAGE_SIZE[0], height=IMAGE_SIZE[1])[0]
    for operator in rng.sample(OPERATORS, 3):
        cameras = operator(cameras)
    cameras = operators.select(cameras, "0-4")
    inputs = make_node_inputs(MODEL, cameras=cameras, views={"view0": VIEW})
    latent = run_ksampler(*ShotNode.execute(**inputs).args[:4], steps=1, cfg=1)
    decoded_cameras = Decode.execute(latent, inputs["vae"])[2]
    saved = load(
        BASE_DIRECTORY / "output" / SaveCameras.execute(decoded_cameras, "trip", format)[0]
    )

    assert saved.scene.up.value == pytest.approx(source.scene.up.value)
    assert saved.scene.meters_per_unit.value == pytest.approx(unit)
    assert saved.scene.first_frame.value + round(float(saved.times[0]) * rate) == first_frame
    assert saved.frame_rate == rate
    assert_close(saved.c2w, cameras.c2w, atol=1e-4, rtol=0)
