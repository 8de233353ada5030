"""The editor's state belongs to its own node, workflow and inputs."""

import json

import numpy as np
import pytest
from PIL import Image

from wanview.camera import orbit
from wanview.camera.keyframes import KeyedPath

MOVE_VALUES = {"move": "arc", "width": 64, "height": 64, "frames": 33}


def build_move_graph(frontend, **move_values):
    nodes = {"Editor": ["WanViewEditPath", {}], "Move": ["WanViewMove", MOVE_VALUES | move_values]}
    frontend.build_graph(nodes, [("Move", "Editor", "cameras")])


def load_inputs(frontend, last_frame):
    frontend.click_button("Load inputs")
    wait_for_last_frame(frontend, last_frame)


def wait_for_last_frame(frontend, last_frame):
    frontend.locate_element(".frame-counter").filter(has_text=f"/ {last_frame}").wait_for()


def test_edit_uses_current_move_and_delete_after_run_removes_key(frontend):
    build_move_graph(frontend)
    load_inputs(frontend, 32)
    frontend.set_widget("Move", "move", "dolly")
    frontend.set_widget("Move", "frames", 21)
    wait_for_last_frame(frontend, 20)
    frontend.seek_timeline(0.5)
    frontend.fill_field("Roll", 5)
    keys = frontend.get_path_keys()
    assert [key["azimuth"] for key in keys] == pytest.approx([0, 0, 0])
    assert keys[-1]["distance"] < keys[0]["distance"]

    frontend.locate_element(".key-marker").nth(1).click()
    frontend.run_workflow()
    frontend.press_key("Delete")
    assert len(frontend.get_path_keys()) == 2


def test_changed_image_replaces_reference_image(frontend):
    for color in ("red", "blue"):
        Image.new("RGB", (32, 32), color).save(
            frontend.server.base_directory / f"input/{color}.png"
        )
    nodes = {"Editor": ["WanViewEditPath", {}], "Image": ["LoadImage", {"image": "red.png"}]}
    frontend.build_graph(nodes, [("Image", "Editor", "image")])
    for action, expected_pixel in [
        (lambda: frontend.click_button("Load inputs"), [255, 0, 0]),
        (lambda: frontend.set_widget("Image", "image", "blue.png"), [0, 0, 255]),
    ]:
        with frontend.page.expect_response("**/view?type=temp*") as response:
            action()
        assert list(response.value.body()[:3]) == expected_pixel


def test_tabs_keep_their_own_scene_and_undo_history_and_reload_keeps_timeline(frontend):
    frontend.open_new_tab()
    build_move_graph(frontend)
    load_inputs(frontend, 32)
    frontend.fill_field("Roll", 5)
    first_tab = frontend.get_active_tab()
    workflow = frontend.page.evaluate("app.graph.serialize()")

    frontend.open_new_tab()
    build_move_graph(frontend, move="crane", frames=21)
    node_ids = frontend.page.evaluate("app.graph.serialize().nodes.map(({ id }) => id)")
    assert node_ids == [node["id"] for node in workflow["nodes"]]
    frontend.page.evaluate("app.queuePrompt(0)")
    frontend.switch_tab(first_tab)
    frontend.run_workflow()  # The other tab's job is ahead of this one in the queue.
    wait_for_last_frame(frontend, 32)
    frontend.click_button("Undo")
    assert frontend.get_path_text() == ""
    frontend.fill_field("Roll", 7)
    assert frontend.get_path_keys()[-1]["elevation"] == pytest.approx(0)

    frontend.page.mouse.move(0, 0)
    frontend.load_page()
    frontend.page.wait_for_function("app.graph.findNodeByTitle('Editor')")
    frontend.page.evaluate("(workflow) => app.loadGraphData(workflow).then(() => {})", workflow)
    wait_for_last_frame(frontend, 32)
    assert frontend.locate_element(".format").inner_text().startswith("64\u00d764")


def test_edit_of_one_key_changes_incoming_move_smoothly(frontend):
    source = orbit(81, sweep=120, ease="in and out", elevation_amplitude=20)
    path, _ = KeyedPath.fitted(source)
    frontend.build_graph({"Editor": ["WanViewEditPath", {"path": path.model_dump_json()}]})
    assert frontend.locate_element(".key-marker").count() == 5 < len(path.keys)
    frontend.locate_element(".key-marker").nth(1).click()
    frontend.fill_field("Above", float(frontend.locate_field("Above").input_value()) + 10)
    positions = KeyedPath.from_json(frontend.get_path_text()).cameras(81).positions
    offsets = np.degrees((positions[:, 2] / 4).asin() - (source.positions[:, 2] / 4).asin()).numpy()
    proximity = (1 - np.abs(np.arange(81) - 20) / 20).clip(0)
    assert offsets == pytest.approx(10 * proximity**2 * (3 - 2 * proximity), abs=0.5)


def test_keys_on_one_frame_are_selectable_and_escape_cancels_number(frontend):
    keys = [{"at": at, "azimuth": 100 * at} for at in (0, 0.48, 0.5, 1)]
    values = {"frames": 5, "path": json.dumps({"version": 1, "keys": keys})}
    frontend.build_graph({"Editor": ["WanViewEditPath", values]})
    labels = frontend.locate_element(".handle.key").evaluate_all(
        "(handles) => handles.map((handle) => handle.dataset.label)"
    )
    assert labels == ["0", "2", "", "4"]
    frontend.seek_timeline(0)
    for expected_azimuth in ("48", "50", "100"):
        frontend.press_key("ArrowUp")
        assert frontend.locate_field("Around").input_value() == expected_azimuth
    frontend.locate_field("Around").fill("7")
    frontend.press_key("Escape")
    assert frontend.locate_field("Around").input_value() == "100"
    assert frontend.get_path_text() == values["path"]


def test_path_and_controls_are_in_view_on_small_screen_and_in_narrow_node(frontend):
    frontend.build_graph({"Editor": ["WanViewEditPath", {}]})
    first, last = map(frontend.get_screen_point, frontend.locate_element(".handle.key").all())
    assert np.hypot(*np.subtract(first, last)) > 50
    bounds = frontend.locate_element("").bounding_box()
    assert bounds["y"] + bounds["height"] < 768

    frontend.page.evaluate("app.graph.nodes[0].setSize([320, 560]); app.canvas.draw(true, true)")
    frontend.page.wait_for_function("document.querySelector('.wanview-editor').offsetWidth < 330")
    overflow_script = "(e) => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"
    assert frontend.locate_element("").evaluate(overflow_script) == [0, 0]


def test_editor_in_vue_node_renderer_survives_graph_undo(frontend):
    set_vue_nodes = "(value) => app.extensionManager.setting.set('Comfy.VueNodes.Enabled', value)"
    frontend.page.evaluate(set_vue_nodes, True)
    try:
        frontend.build_graph({"Editor": ["WanViewEditPath", {}]})
        frontend.page.locator("[data-node-id] .wanview-editor").wait_for()
        frontend.drag_mouse(
            frontend.get_screen_point(frontend.locate_element(".handle.key").nth(1)), -40, 10
        )
        assert frontend.get_path_keys()[1]["azimuth"] != 45
        title = frontend.page.locator("[data-node-id]").get_by_text("Editor", exact=True)
        frontend.drag_mouse(frontend.get_screen_point(title), 60, 20)
        frontend.page.evaluate("window.previousNode = app.graph.nodes[0], 0")
        frontend.press_key("Control+z")
        frontend.page.wait_for_function("app.graph.nodes[0] !== previousNode")
        frontend.wait_for_editor()
        frontend.fill_field("Roll", 5)
        assert frontend.get_path_keys()[0]["roll"] + frontend.get_path_keys()[1]["roll"] == 5
    finally:
        frontend.page.evaluate(set_vue_nodes, False)
