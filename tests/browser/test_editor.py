"""The Edit Path widget in the real frontend."""

import io
import json
import random
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch.testing import assert_close

from wanview.camera import CameraError, load
from wanview.camera.keyframes import KeyedPath

VERSION_1_PATH = Path(__file__).parents[1] / "camera" / "samples" / "path_v1.json"
EDITOR_URL = "/extensions/wanview/editor"

# Returns, for each path and frame, the flattened camera-to-world matrix and the image bounds.
INTERPOLATE_SCRIPT = """async ([editorUrl, texts]) => {
    const { parsePath } = await import(`${editorUrl}/path_schema.mjs`);
    const { interpolatePoses } = await import(`${editorUrl}/interpolation.mjs`);
    const { getCameraToWorld, getImageBounds } = await import(`${editorUrl}/pose.mjs`);
    const { limits } = LiteGraph.getNodeType("WanViewEditPath").nodeData.inputs.path;
    const pathToRows = (path) => interpolatePoses(path, 97).map((pose) => [
        ...getCameraToWorld(pose, path.framing).transpose().elements,
        ...Object.values(getImageBounds(pose, path, { width: 832, height: 480 })),
    ]);
    return JSON.stringify(texts.map((text) => pathToRows(parsePath(text, limits))));
}"""

# Dispatches each count of pointer moves within one animation frame. Returns the number of renders
# and the milliseconds of script time for each.
COUNT_RENDERS_SCRIPT = """async ([editorUrl, moveCounts]) => {
    const { prototype } = (await import(`${editorUrl}/viewport.mjs`)).EditorViewport;
    const originalRender = prototype.render;
    const canvas = document.querySelector(".wanview-editor canvas");
    const bounds = canvas.getBoundingClientRect();
    const waitForFrame = () => new Promise(requestAnimationFrame);
    const renderCounts = [];
    const durations = [];
    const pointer = { clientX: bounds.x + bounds.width / 2, clientY: bounds.y + bounds.height / 2 };
    let renderCount;
    prototype.render = function () {
        renderCount++;
        originalRender.call(this);
    };
    for (const moveCount of moveCounts) {
        await waitForFrame();
        await waitForFrame();
        let frameStart;
        requestAnimationFrame(() => (frameStart = performance.now()));
        renderCount = 0;
        const dispatchStart = performance.now();
        for (let i = 0; i < moveCount; i++) {
            pointer.clientX += 4;
            canvas.dispatchEvent(new PointerEvent("pointermove", pointer));
        }
        const dispatchDuration = performance.now() - dispatchStart;
        await waitForFrame();
        durations.push(dispatchDuration + performance.now() - frameStart);
        renderCounts.push(renderCount);
    }
    prototype.render = originalRender;
    return [renderCounts, durations];
}"""


def make_editor_node(**widget_values):
    return {"Editor": ["WanViewEditPath", widget_values]}


def get_path_cameras(frontend, frame_count):
    return KeyedPath.from_json(frontend.get_path_text()).cameras(frame_count)


def make_random_path(seed):
    rng = random.Random(seed)

    def sample_point():
        return [rng.choice([0, rng.uniform(-5, 5)]) for _ in range(3)]

    keys = [
        {
            "at": thousandths / 1000,
            "azimuth": rng.choice([0, rng.uniform(-800, 800)]),
            "elevation": rng.choice([90, rng.uniform(-200, 200)]),
            "distance": rng.uniform(0.5, 9),
            "roll": rng.choice([0, rng.uniform(-400, 400)]),
            "focal_length": rng.uniform(12, 200),
            "aim": rng.choice([None, None, sample_point()]),
            "ease": rng.random() < 0.2,
        }
        for thousandths in sorted(rng.sample(range(1001), seed % 9 + 1))
    ]
    framing = rng.choice([[0, 0, 0, 1], [0.28, 0, 0, 0.96]])
    return json.dumps({"version": 2, "pivot": sample_point(), "keys": keys, "framing": framing})


def assert_handle_follows_drag(frontend, handle, delta_x, delta_y):
    x, y = frontend.get_screen_point(handle)
    frontend.drag_mouse((x, y), delta_x, delta_y)
    assert frontend.get_screen_point(handle) == pytest.approx((x + delta_x, y + delta_y), abs=1.5)


def save_and_reload_workflow(frontend):
    frontend.press_key("Control+s")
    frontend.page.get_by_role("dialog").get_by_role("textbox").fill("edited")
    with frontend.page.expect_response(lambda response: "edited.json" in response.url):
        frontend.press_key("Enter")
    workflow_path = frontend.server.base_directory / "user/default/workflows/edited.json"
    workflow = json.loads(workflow_path.read_text())
    frontend.load_page()
    frontend.page.wait_for_function("app.graph.findNodeByTitle('Editor')")
    frontend.page.evaluate("(workflow) => app.loadGraphData(workflow)", workflow)
    frontend.wait_for_editor()


def assert_navigation_preserves_execution_cache(frontend):
    frontend.seek_timeline(0.7)
    canvas = frontend.locate_element("canvas")
    frontend.drag_mouse(frontend.get_screen_point(canvas, 0.9, 0.2), -40, 10)
    frontend.press_key("Space")
    frontend.locate_element(".frame-counter").filter(has_not_text="28 / 40").wait_for()
    for key in ("c", "Space", "c", "f"):
        frontend.press_key(key)
    events = dict(frontend.run_workflow()["status"]["messages"])
    assert len(events["execution_cached"]["nodes"]) == 2


def test_edited_path_survives_save_and_reload_and_matches_queued_cameras(frontend):
    assert [url for url in frontend.startup_request_urls if "three.min" in url] == []
    save_node = {"Save": ["WanViewSaveCameras", {"filename_prefix": "browser/path"}]}
    links = [("Editor", "Save", "cameras")]
    frontend.build_graph(make_editor_node(frames=41) | save_node, links, zoom=0.8)
    for fraction in (0.25, 0.5):
        frontend.seek_timeline(fraction)
        frontend.click_button("Add key")
    cameras_before_drag = get_path_cameras(frontend, 41)
    assert_handle_follows_drag(frontend, frontend.locate_element(".handle.key").nth(2), -50, 20)
    frontend.fill_field("Roll", 15)
    frontend.fill_field("Lens mm", 28)
    assert [key["at"] for key in frontend.get_path_keys()] == [0, 0.25, 0.5, 1]
    path_text = frontend.get_path_text()
    displayed_position = [float(frontend.locate_field(axis).input_value()) for axis in "xyz"]

    save_and_reload_workflow(frontend)
    assert frontend.get_path_text() == path_text
    assert frontend.locate_element(".key-marker").count() == 4

    frontend.run_workflow()
    (output_path,) = (frontend.server.base_directory / "output" / "browser").iterdir()
    actual = load(output_path)
    expected = KeyedPath.from_json(path_text).cameras(41)
    assert_close(actual.c2w, expected.c2w, atol=1e-12, rtol=0)
    assert_close(actual.intrinsics, expected.intrinsics)
    assert actual.positions[20].tolist() == pytest.approx(displayed_position, abs=1e-3)
    assert (actual.positions[20] - cameras_before_drag.positions[20]).norm() > 0.2
    assert actual.intrinsics[20, 0] == pytest.approx(28 / 36 * 832)

    assert_navigation_preserves_execution_cache(frontend)


def test_javascript_interpolation_matches_python(frontend):
    path_texts = [make_random_path(seed) for seed in range(27)]
    path_texts.append(json.dumps(json.loads(VERSION_1_PATH.read_text()) | {"world": [0, 0, 0, 1]}))
    results = json.loads(frontend.page.evaluate(INTERPOLATE_SCRIPT, [EDITOR_URL, path_texts]))
    for path_text, rows in zip(path_texts, results, strict=True):
        cameras = KeyedPath.from_json(path_text).cameras(97)
        focal_lengths, principal_points = cameras.intrinsics.split(2, dim=1)
        image_bounds = [-principal_points / focal_lengths, torch.tensor([832, 480]) / focal_lengths]
        expected = torch.cat([cameras.c2w.flatten(1), *image_bounds], dim=1)
        assert_close(torch.tensor(rows, dtype=torch.float64), expected, atol=1e-9, rtol=0)


def test_focused_editor_handles_undo_and_delete_shortcuts(frontend):
    frontend.build_graph(make_editor_node())
    frontend.seek_timeline(0.5)
    frontend.press_key("k")
    text_after_add = frontend.get_path_text()
    marker_point = frontend.get_screen_point(frontend.locate_element(".key-marker").nth(1))
    track_width = frontend.locate_element(".track").bounding_box()["width"]
    frontend.drag_mouse(marker_point, track_width / 4, 0)
    assert [key["at"] for key in frontend.get_path_keys()] == [0, 0.75, 1]
    frontend.press_key("Delete")
    assert len(frontend.get_path_keys()) == 2
    frontend.press_key("Control+z")
    for shortcut, expected_text in [
        ("Control+z", text_after_add),
        ("Control+z", ""),
        ("Control+Shift+z", text_after_add),
    ]:
        frontend.press_key(shortcut)
        assert frontend.get_path_text() == expected_text
    frontend.click_button("Reset")
    assert frontend.get_path_text() == ""


def test_pivot_drag_rotates_all_cameras_and_camera_view_drag_pans_one(frontend):
    frontend.build_graph(make_editor_node(frames=33))
    frontend.drag_mouse(frontend.get_screen_point(frontend.locate_element(".handle.pivot")), 40, 15)
    cameras = get_path_cameras(frontend, 33)
    pivot = json.loads(frontend.get_path_text())["pivot"]
    assert np.linalg.norm(pivot) > 0.1
    assert cameras.positions[0].tolist() == pytest.approx([0, -4, 0], abs=1e-9)
    pivot_pixels = cameras.project(torch.tensor([pivot], dtype=torch.float64))[:, 0, :2]
    assert_close(pivot_pixels, pivot_pixels.new_tensor([416, 240]).expand(33, 2))

    frontend.press_key("End")
    frontend.click_button("Look through")
    canvas_center = frontend.get_screen_point(frontend.locate_element("canvas"))
    frontend.drag_mouse(canvas_center, 60, 0, button="right")
    panned_cameras = get_path_cameras(frontend, 33)
    assert_close(panned_cameras.positions[-1], cameras.positions[-1])
    assert panned_cameras.project(torch.tensor([pivot]))[-1, 0, 0] > 470


@pytest.mark.parametrize("has_depth", [False, True])
def test_load_inputs_shows_reference_image_and_input_cameras(frontend, has_depth):
    image = np.zeros((64, 96, 3), np.uint8)
    image[:32, :48, 0] = 255
    image[32:, 48:, 1] = 255
    Image.fromarray(image).save(frontend.server.base_directory / "input" / "quadrants.png")
    input_nodes = {
        "Move": ["WanViewMove", {"move": "crane", "width": 96, "height": 64, "frames": 21}],
        "Image": ["LoadImage", {"image": "quadrants.png"}],
    }
    links = [("Move", "Editor", "cameras"), ("Image", "Editor", "image")]
    if has_depth:
        links.append(("Image", "Editor", "depth"))
    frontend.build_graph(make_editor_node() | input_nodes, links)
    frontend.click_button("Load inputs")
    frontend.locate_element(".viewport[data-has-image=true]").wait_for()
    screenshot = frontend.page.screenshot(clip=frontend.locate_element(".inset").bounding_box())
    inset = np.array(Image.open(io.BytesIO(screenshot)).convert("RGB").resize((96, 64)))
    quadrant_colors = np.median(inset.reshape(2, 32, 2, 48, 3), axis=(1, 3))
    assert quadrant_colors.tolist() == image[::32, ::48].tolist()
    frontend.press_key("End")
    assert frontend.locate_element(".frame-counter").inner_text() == "20 / 20"
    assert frontend.get_path_text() == ""
    assert frontend.locate_field("Above").input_value() == "30"


def test_thousand_frame_path_renders_once_per_frame_during_drag_and_never_when_idle(frontend):
    """Also print the script time per pointer move, which `pytest -s` shows."""
    frontend.build_graph(make_editor_node(frames=1000, path=make_random_path(8)))
    frontend.locate_element(".key-marker").nth(4).click()
    frontend.press_key("c")
    frontend.page.mouse.move(*frontend.get_screen_point(frontend.locate_element("canvas")))
    frontend.page.mouse.down()
    text_before_drag = frontend.get_path_text()
    move_counts = [0, 9, *[1] * 20, 0]
    render_counts, durations_ms = frontend.page.evaluate(
        COUNT_RENDERS_SCRIPT, [EDITOR_URL, move_counts]
    )
    assert frontend.get_path_text() == text_before_drag
    frontend.page.mouse.up()
    frontend.wait_for_render()
    assert render_counts == [0, *[1] * 21, 0]
    assert frontend.get_path_text() != text_before_drag
    median_ms = np.median(durations_ms[2:-1])
    print(f"Median script time per pointer move at 1,000 frames: {median_ms:.1f} ms")


def test_invalid_path_is_preserved_and_its_error_is_not_parsed_as_html(frontend):
    invalid_text = json.dumps({"version": 1, "keys": [{"at": 0, "<img src=/x onerror=x()>": 1}]})
    frontend.build_graph(make_editor_node(path=invalid_text))
    frontend.seek_timeline(0.5)
    frontend.press_key("k")
    status = frontend.locate_element(".status")
    assert "keys.0.<img src=/x onerror=x()> is unknown" in status.inner_text()
    assert frontend.locate_element("img").count() == 0
    assert frontend.get_path_text() == invalid_text
    with pytest.raises(CameraError, match="Extra inputs"):
        KeyedPath.from_json(invalid_text)

    frontend.click_button("Reset")
    frontend.fill_field("Distance", -1)
    assert "Distance must be from 0.000001 to 1,000,000,000, got -1" in status.inner_text()
    assert frontend.get_path_text() == ""
    assert frontend.locate_field("Distance").input_value() == "4"
