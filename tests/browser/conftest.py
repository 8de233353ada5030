"""Fixtures that drive ComfyUI's real frontend in Chromium, against the test server."""

import json
import shutil

import pytest

CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
FRONTEND_SETTINGS = {
    # Starts with an empty graph. The default graph requests files from a model hub.
    "Comfy.TutorialCompleted": False,
    "Comfy.Minimap.Visible": False,
    "Comfy.VueNodes.Enabled": False,
}
TIMEOUT_MS = 120_000
LAST_VERSION_WITH_FIRST_RUN_DIALOG = (1, 47)
BUILD_GRAPH_SCRIPT = """async ([nodes, links, zoom]) => {
    const lastNodeId = app.graph.last_node_id; // The frontend caches values by node ID.
    const graphId = app.graph.id;
    app.clean();
    app.graph.id = graphId;
    app.graph.last_node_id = lastNodeId;
    await new Promise(requestAnimationFrame);
    Object.assign(app.canvas.ds, { scale: zoom, offset: [0, 0] });
    Object.entries(nodes).forEach(([title, [type, values]], index) => {
        const node = LiteGraph.createNode(type, title);
        node.pos = [120 + 3000 * index, 130];
        app.graph.add(node);
        for (const [name, value] of Object.entries(values))
            node.widgets.find((widget) => widget.name === name).value = value;
    });
    const findNode = (title) => app.graph.findNodeByTitle(title);
    for (const [source, target, input] of links)
        findNode(source).connect(0, findNode(target), input);
}"""
SET_WIDGET_SCRIPT = """([title, name, value]) => {
    app.graph.findNodeByTitle(title).widgets.find((widget) => widget.name === name).value = value;
}"""


class FrontendPage:
    """A page object for ComfyUI's frontend and the path editor. Nodes are identified by title."""

    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.request_urls = []
        self.page_errors = []
        page.set_default_timeout(TIMEOUT_MS)
        page.on("request", lambda request: self.request_urls.append(request.url))
        page.on("pageerror", lambda error: self.page_errors.append(error.stack))
        server.request_json("/settings", FRONTEND_SETTINGS)
        self.load_page()
        self._dismiss_first_run_dialog()
        self.startup_request_urls = list(self.request_urls)

    def _dismiss_first_run_dialog(self):
        page = self.page
        page.wait_for_function("app.extensionManager.setting.get('Comfy.TutorialCompleted')")
        version = tuple(map(int, page.evaluate("__COMFYUI_FRONTEND_VERSION__").split(".")[:2]))
        if version <= LAST_VERSION_WITH_FIRST_RUN_DIALOG:
            page.get_by_role("dialog").wait_for()
            page.keyboard.press("Escape")
            page.get_by_role("dialog").wait_for(state="hidden")

    def load_page(self):
        self.page.goto(self.server.url)
        self.page.wait_for_function("window.app?.extensionManager?.workflow?.activeWorkflow")

    def build_graph(self, nodes, links=(), zoom=1):
        """Replace the graph. Only the first node is on screen.

        `nodes` maps titles to [node type, widget values]. Each of `links` is
        (source title, target title, input name).
        """
        self.page.evaluate(BUILD_GRAPH_SCRIPT, [nodes, list(links), zoom])
        self.wait_for_editor()

    def set_widget(self, title, name, value):
        self.page.evaluate(SET_WIDGET_SCRIPT, [title, name, value])

    def open_new_tab(self):
        self.page.evaluate("app.extensionManager.command.execute('Comfy.NewBlankWorkflow')")

    def get_active_tab(self):
        return self.page.evaluate("app.extensionManager.workflow.activeWorkflow.filename")

    def switch_tab(self, name):
        self.page.locator(".workflow-tabs").get_by_text(name, exact=True).click()
        self.page.wait_for_function(
            "(name) => app.extensionManager.workflow.activeWorkflow.filename === name", arg=name
        )

    def wait_for_editor(self):
        self.locate_element(".key-marker").first.wait_for()
        self.wait_for_render()

    def wait_for_render(self):
        """Wait until the editor has rendered and ComfyUI has handled any key event."""
        self.page.evaluate(
            "async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); }"
        )

    def locate_element(self, selector):
        return self.page.locator(f".wanview-editor {selector}")

    def locate_field(self, label):
        return self.page.locator(".wanview-editor").get_by_label(label, exact=True)

    def click_button(self, name):
        self.page.locator(".wanview-editor").get_by_role("button", name=name, exact=True).click()
        self.wait_for_render()

    def press_key(self, key):
        self.page.keyboard.press(key)
        self.wait_for_render()

    def fill_field(self, label, value):
        self.locate_field(label).fill(str(value))
        self.press_key("Enter")

    def get_screen_point(self, locator, x_fraction=0.5, y_fraction=0.5):
        box = locator.bounding_box()
        return box["x"] + box["width"] * x_fraction, box["y"] + box["height"] * y_fraction

    def seek_timeline(self, fraction):
        self.page.mouse.click(*self.get_screen_point(self.locate_element(".track"), fraction, 0.15))
        self.wait_for_render()

    def drag_mouse(self, start, delta_x, delta_y, button="left"):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down(button=button)
        mouse.move(start[0] + delta_x, start[1] + delta_y, steps=2)
        mouse.up(button=button)
        self.wait_for_render()

    def get_api_workflow(self):
        """Return the graph in the API format, as the frontend would queue it."""
        return self.page.evaluate("async () => (await app.graphToPrompt()).output")

    def get_path_text(self):
        nodes = self.get_api_workflow().values()
        (node,) = (node for node in nodes if node["class_type"] == "WanViewEditPath")
        return node["inputs"]["path"]

    def get_path_keys(self):
        return json.loads(self.get_path_text())["keys"]

    def run_workflow(self):
        """Click Run, wait for the job, and return its history entry."""
        with self.page.expect_response("**/prompt") as response:
            self.page.get_by_role("button", name="Run", exact=True).first.click()
        prompt_id = response.value.json()["prompt_id"]
        self.server.wait_for_outputs(prompt_id)
        return self.server.request_json(f"/history/{prompt_id}")[prompt_id]


@pytest.fixture(scope="module")
def module_frontend(request):
    playwright_api = pytest.importorskip("playwright.sync_api")
    if not (chromium_path := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    server = request.getfixturevalue("server")
    with playwright_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path, args=CHROMIUM_FLAGS)
        yield FrontendPage(browser.new_page(viewport={"width": 1366, "height": 768}), server)
        browser.close()


@pytest.fixture
def frontend(module_frontend):
    """The module's page. A JavaScript error or a request to another host fails the test."""
    yield module_frontend
    local_prefixes = (module_frontend.server.url, "data:", "blob:")
    assert [url for url in module_frontend.request_urls if not url.startswith(local_prefixes)] == []
    page_errors = list(module_frontend.page_errors)
    module_frontend.page_errors.clear()
    assert page_errors == []
