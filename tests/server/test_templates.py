"""The templates' API-format workflows, queued on a real ComfyUI server."""

import shutil
from fractions import Fraction

import numpy as np
import pytest
from PIL import ExifTags, Image

from support.templates import (
    FRAME_COUNT,
    HEIGHT,
    NEEDS_TRAINING_SUFFIX,
    TEMPLATE_DIRECTORY,
    TEMPLATE_MODELS,
    TEMPLATE_NAMES,
    TEMPLATE_PATHS,
    WIDTH,
    add_node,
    get_node_inputs,
    get_titled_inputs,
    load_api_workflow,
    load_template,
    make_tiny_workflow,
    run_and_read_outputs,
)
from support.videos import get_beep_time, get_flash_time, read_video, write_video
from wanview import camera
from wanview.batch.columns import ColumnResolver
from wanview.batch.workflow import BatchWorkflow, find_workflow, read_workflow
from wanview.camera import Fact, Origin
from wanview.camera.scene import Z_UP
from wanview.utils.filesystem import PACKAGE_ROOT

DEMO_VIDEO_COUNTS = {"demo_orbit": 2, "demo_new_views": 1}
TINY_SHAPE = (FRAME_COUNT, HEIGHT, WIDTH, 3)
VIDEO_SHAPE = (FRAME_COUNT, 74, 132, 3)  # of video.mp4
OUTPUT_SHAPES = {  # for each template that does not save one clip of `TINY_SHAPE`
    "another_angle": [(1, *TINY_SHAPE[1:])],
    "fast_reshoot": [VIDEO_SHAPE],
    "four_views_for_mesh": [(1, *TINY_SHAPE[1:])] * 4,
    "long_shot": [(2 * FRAME_COUNT - 1, *TINY_SHAPE[1:])],
    "multi_camera_video": [(FRAME_COUNT, 74, 74, 3)],
    "product_turntable": [TINY_SHAPE] * 2,
    "reshoot_long_video": [VIDEO_SHAPE],
    "reshoot_plate": [VIDEO_SHAPE],
    "reshoot_video": [VIDEO_SHAPE],
}
BATCH_COLUMNS = {
    "blender_or_nuke_camera": ("image", "camera"),
    "bullet_time": ("video", "Freeze at.value"),
    "fun_camera": ("image", "sweep", "frames", "steps", "Photo.focal_length"),
    "keyframed_camera": ("image",),
    "long_shot": ("image",),
    "multi_camera_video": ("Video 2.file", "New camera.path"),
    "multi_gpu": ("image", "preset"),
    "new_views_from_capture": ("photos", "camera"),
    "orbit_from_photos": ("Photo 2.image", "sweep"),
    "product_turntable": ("image", "sweep"),
    "reshoot_long_video": ("video",),
    "reshoot_plate": ("video", "Tracked camera.path", "New camera.path"),
    "reshoot_video": ("video",),
    "walk_into_photo": ("image",),
}


def read_saved_cameras(server, outputs):
    """Load the file of the one Save Cameras node among `outputs`."""
    (file,) = (file for output in outputs.values() for file in output.get("wanview_files", []))
    return camera.load(server.base_directory / "output" / file["subfolder"] / file["filename"])


def plan_cameras(server, graph):
    """Return the cameras that the Render node of `graph` would give its model, without sampling."""
    render_inputs = get_node_inputs(graph, "WanViewRender")
    shot_inputs = {key: render_inputs[key] for key in ("model", "cameras", "views.view0", "kind")}
    graph = {
        key: node
        for key, node in graph.items()
        if "Save" not in node["class_type"] and "Preview" not in node["class_type"]
    }
    preview_id, _ = add_node(
        graph, "WanViewPreviewCameras", **shot_inputs, resolution=16, subject_distance=0
    )
    save_inputs = {"filename_prefix": "plan", "format": "json", "upright": False}
    add_node(graph, "WanViewSaveCameras", cameras=[preview_id, 2], **save_inputs)
    return read_saved_cameras(server, server.run_workflow(graph))


def test_every_template_is_covered():
    assert set(TEMPLATE_NAMES) == {*TEMPLATE_MODELS, *DEMO_VIDEO_COUNTS}
    assert set(TEMPLATE_NAMES) == {path.stem for path in TEMPLATE_DIRECTORY.glob("api/*.json")}


@pytest.mark.parametrize("name", TEMPLATE_NAMES)
def test_template_has_groups_note_thumbnail_and_docs_entry(name):
    template = load_template(name)
    assert template["groups"]
    assert "MarkdownNote" in {node["type"] for node in template["nodes"]}
    assert Image.open(TEMPLATE_PATHS[name].with_suffix(".jpg")).format == "JPEG"
    assert f"| `{name}` |" in (PACKAGE_ROOT / "docs" / "templates.md").read_text("utf-8")


@pytest.mark.parametrize("name", TEMPLATE_MODELS)
def test_template_previews_and_saves_cameras(name):
    class_types = {node["class_type"] for node in load_api_workflow(name).values()}
    assert class_types & {"WanViewPreviewCameras", "WanViewEditPath"}
    assert class_types & {"WanViewSaveCameras", "WanViewSaveDataset"}


@pytest.mark.parametrize("name", TEMPLATE_MODELS)
def test_unreleased_adapter_is_announced_before_any_download(name):
    nodes = load_template(name)["nodes"]
    needs_training = TEMPLATE_MODELS[name] in ("orbit", "omni")
    note = next(node["widgets_values"][0] for node in nodes if node["type"] == "MarkdownNote")
    assert TEMPLATE_PATHS[name].stem.endswith(NEEDS_TRAINING_SUFFIX) == needs_training
    assert note.splitlines()[0].endswith("needs an adapter that you train") == needs_training
    assert any("models" in node["properties"] for node in nodes) != needs_training


@pytest.mark.parametrize(("name", "columns"), BATCH_COLUMNS.items())
def test_batch_columns_resolve_to_one_input(server, name, columns):
    resolver = ColumnResolver(BatchWorkflow(read_workflow(find_workflow(name)), server))
    for column in ("prompt", "negative", "seed", *columns):
        assert len(resolver.resolve_column(column)) == 1


@pytest.mark.parametrize("name", TEMPLATE_MODELS)
def test_template_output_depends_on_cameras(template_server, name):
    graph = make_tiny_workflow(name)
    clips = run_and_read_outputs(template_server, graph)
    assert [clip.shape for clip in clips] == OUTPUT_SHAPES.get(name, [TINY_SHAPE])
    render_inputs = get_node_inputs(graph, "WanViewRender")
    cameras = render_inputs["cameras"]
    if name == "another_angle":  # Rescale cannot change a single camera
        get_node_inputs(graph, "WanViewOrbit")["sweep"] *= -1
    else:
        render_inputs["cameras"] = add_node(
            graph, "WanViewRescale", cameras=cameras, amount=-1, units=1, subject_distance=0
        )
    assert not np.array_equal(run_and_read_outputs(template_server, graph), clips)


@pytest.mark.parametrize(
    "name", ["fun_camera", "keyframed_camera", "fast_photo_move", "another_angle"]
)
def test_default_shot_has_portrait_photos_shape_and_exif_lens(template_server, name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # stored on its side, as phones do
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 70
    Image.new("RGB", (160, 120)).save(template_server.base_directory / "input/tall.jpg", exif=exif)
    graph = make_tiny_workflow(name, is_reduced=False)
    get_node_inputs(graph, "LoadImage")["image"] = "tall.jpg"
    cameras = plan_cameras(template_server, graph)
    width, height = cameras.size
    assert abs(width - height * 3 / 4) < 16
    assert width * height == pytest.approx(832 * 480, rel=0.06)
    assert float(cameras.intrinsics[0, 1]) * 36 / height == pytest.approx(70, rel=0.02)


@pytest.mark.parametrize("name", ["orbit_from_photos", "four_views_for_mesh"])
def test_prepared_subject_renders_at_trained_area(template_server, name):
    graph = make_tiny_workflow(name, is_reduced=False)
    width, height = plan_cameras(template_server, graph).size
    assert width == height
    assert width * height == pytest.approx(832 * 480, rel=0.06)


def test_camera_file_keeps_its_length_and_rate(template_server):
    path = camera.move("arc", 120, size=(1920, 1080), fps=24)
    camera.save(path, template_server.base_directory / "input" / "hd.usda")
    graph = make_tiny_workflow("blender_or_nuke_camera", is_reduced=False)
    get_node_inputs(graph, "WanViewLoadCameras")["path"] = "hd.usda"
    cameras = plan_cameras(template_server, graph)
    assert (len(cameras), cameras.frame_rate) == (120, 24)
    assert cameras.size[0] * cameras.size[1] == pytest.approx(832 * 480, rel=0.06)


def test_turntable_uses_own_alpha_instead_of_estimated_mask(template_server):
    pixels = np.zeros((60, 80, 4), np.uint8)  # transparent black, where the stub's mask is
    pixels[2:12, 66:76] = (255, 0, 0, 255)
    Image.fromarray(pixels).save(template_server.base_directory / "input" / "cutout.png")
    graph = make_tiny_workflow("product_turntable")
    get_node_inputs(graph, "LoadImage")["image"] = "cutout.png"
    get_node_inputs(graph, "SaveVideo")["video"] = add_node(
        graph, "CreateVideo", fps=1, **get_titled_inputs(graph, "What the model gets")
    )
    (image,) = run_and_read_outputs(template_server, graph)[0]
    np.testing.assert_allclose(image[HEIGHT // 2, WIDTH // 2], (255, 0, 0), atol=20)
    assert image[..., 0].min() > 150


@pytest.mark.parametrize("name", ["orbit_from_caption", "uni3c_photo_move"])
def test_preset_switches_lora_and_schedule_together(template_server, name):
    assert get_node_inputs(load_api_workflow(name), "WanViewPreset")["preset"] == "distilled"

    def render_clip(switch_preset, **render_inputs):
        graph = make_tiny_workflow(name)
        get_node_inputs(graph, "WanViewPreset")["preset"] = switch_preset
        get_node_inputs(graph, "WanViewRender").update(render_inputs)
        return run_and_read_outputs(template_server, graph)

    with_lora = render_clip("distilled", steps=0)
    assert np.array_equal(with_lora, render_clip("distilled", steps=4, cfg=1, preset="distilled"))
    assert not np.array_equal(with_lora, render_clip("final", steps=0, preset="distilled"))


def test_plate_keeps_its_format_audio_world_and_frame_numbers(template_server):
    input_directory = template_server.base_directory / "input"
    rate = Fraction(24000, 1001)
    times = [index / rate for index in range(120)]
    write_video(input_directory / "plate.mp4", size=(192, 128), rate=rate, times=times)
    graph = make_tiny_workflow("reshoot_plate")
    get_node_inputs(graph, "LoadVideo")["file"] = "plate.mp4"
    for title, degrees in (("Tracked camera", 5), ("New camera", 30)):
        path = camera.move("arc", 120, size=(192, 128), degrees=degrees, subject_distance=400)
        path = path.with_fps(rate).with_scene(
            up=Fact(Z_UP, Origin.READ),
            meters_per_unit=Fact(0.01, Origin.READ),
            first_frame=Fact(1001, Origin.READ),
        )
        camera.save(path, input_directory / f"plate_{degrees}.usda")
        get_titled_inputs(graph, title).update(path=f"plate_{degrees}.usda", frames=0)
    outputs = template_server.run_workflow(graph)
    save_id = next(key for key, node in graph.items() if node["class_type"] == "SaveVideo")
    (file,) = outputs[save_id]["images"]
    video = read_video(input_directory.with_name("output") / file["subfolder"] / file["filename"])
    assert video.frames.shape == (120, 128, 192, 3)
    np.testing.assert_allclose(video.times, np.array(times, float), atol=1e-4)
    flash_time = get_flash_time(read_video(input_directory / "plate.mp4"))
    assert get_beep_time(video) == pytest.approx(flash_time, abs=0.005)
    saved = read_saved_cameras(template_server, outputs)
    np.testing.assert_allclose(saved.c2w, path.c2w, atol=1e-3)
    assert saved.frame_rate == rate
    assert saved.scene.meters_per_unit.value == pytest.approx(0.01)
    assert saved.scene.first_frame.value + round(float(saved.times[0]) * rate) == 1001


@pytest.mark.parametrize("name", ["reshoot_long_video", "fast_reshoot"])
def test_default_reshoot_has_videos_length_and_rate(template_server, name):
    times = [index / 24 for index in range(120)]
    write_video(template_server.base_directory / "input" / "long.mp4", times=times)
    graph = make_tiny_workflow(name)
    get_node_inputs(graph, "LoadVideo")["file"] = "long.mp4"
    get_node_inputs(graph, "WanViewMove")["frames"] = 0
    cameras = plan_cameras(template_server, graph)
    assert (len(cameras), cameras.frame_rate) == (120, 24)


@pytest.mark.parametrize(("name", "video_count"), DEMO_VIDEO_COUNTS.items())
def test_demo_template_runs_unmodified(server, name, video_count):
    clips = run_and_read_outputs(server, load_api_workflow(name))
    assert [clip.shape for clip in clips] == [(33, 64, 64, 3)] * video_count


def test_generated_caption_and_user_suffix_both_condition_model(template_server):
    graph = make_tiny_workflow("orbit_from_caption")
    format_inputs = get_node_inputs(graph, "StringFormat")
    format_inputs["f_string"] = "{a} Its back is blue."
    (clip_with_suffix,) = run_and_read_outputs(template_server, graph)
    prompt_link = get_node_inputs(graph, "CLIPTextEncode")["text"]
    preview_id, _ = add_node(graph, "PreviewAny", source=prompt_link)
    prompts = template_server.run_workflow(graph)[preview_id]["text"]
    assert prompts == ["An image 48 pixels wide. Its back is blue."]
    format_inputs["f_string"] = "{a}"
    assert not np.array_equal(run_and_read_outputs(template_server, graph)[0], clip_with_suffix)


def test_bullet_time_moves_camera_only_while_video_is_frozen(template_server):
    graph = make_tiny_workflow("bullet_time")
    cameras = get_node_inputs(graph, "WanViewRender")["cameras"]
    get_node_inputs(graph, "WanViewSaveCameras").update(cameras=cameras, format="json")
    path = read_saved_cameras(template_server, template_server.run_workflow(graph))
    is_playing = path.times.diff() > 0
    is_moving = path.positions.diff(dim=0).norm(dim=1) > 1e-9
    assert is_moving.tolist() == [False] * 2 + [True] * 5 + [False] * 2
    assert is_playing.tolist() == (~is_moving).tolist()


@pytest.mark.parametrize(
    ("name", "image_count"),
    [("fun_camera", 1), ("product_turntable", 3), ("multi_camera_video", 8)],
)
def test_real_images_and_colmap_poses_render_video(template_server, real_data, name, image_count):
    scene_directory = template_server.base_directory / "input" / "banana"
    shutil.copytree(
        real_data / "posed" / "banana",
        scene_directory,
        dirs_exist_ok=True,
        copy_function=shutil.copyfile,
    )
    filenames = sorted(path.name for path in (scene_directory / "images").iterdir())[:image_count]
    graph = make_tiny_workflow(name)
    schema = template_server.request_json("/object_info/WanViewLoadCameras")["WanViewLoadCameras"]
    defaults = {key: spec[1].get("default") for key, spec in schema["input"]["required"].items()}

    def add_camera_loader(**inputs):
        return add_node(graph, "WanViewLoadCameras", **defaults | {"path": "banana"} | inputs)

    shot_inputs = get_node_inputs(graph, "WanViewRender", "WanViewShot")
    shot_inputs["cameras"] = add_camera_loader(select="0-3", width=96, height=64, frames=13)
    for index, filename in enumerate(filenames):
        images = add_node(graph, "LoadImage", image=f"banana/images/{filename}")
        cameras = add_camera_loader(select=filename)
        shot_inputs[f"views.view{index}"] = add_node(
            graph, "WanViewView", images=images, cameras=cameras, kind="stills", start=0, fps=0
        )
    graph = {key: node for key, node in graph.items() if "Save" not in node["class_type"]}
    render_id = next(key for key, node in graph.items() if node["inputs"] is shot_inputs)
    add_node(graph, "SaveImage", images=[render_id, 0], filename_prefix="banana")
    (clip,) = run_and_read_outputs(template_server, graph)
    assert clip.shape == (13, 64, 96, 3)
    assert clip.std() > 1
