"""Selecting and uploading camera files in the real frontend."""

from wanview.camera import load, orbit, save

BUILD_GRAPH_SCRIPT = """() => {
    const graphId = app.graph.id;
    app.clean();
    app.graph.id = graphId;
    Object.assign(app.canvas.ds, { scale: 1, offset: [0, 0] });
    const [loader, saver] = ["WanViewLoadCameras", "WanViewSaveCameras"].map((type, index) => {
        const node = LiteGraph.createNode(type);
        node.pos = [120 + 420 * index, 160];
        return app.graph.add(node);
    });
    window.loader = loader;
    loader.connect(0, saver, "cameras");
}"""
DROP_FILE_SCRIPT = """([text, selector]) => {
    loader.widgets[0].value = "";
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "poses.txt"));
    const [clientX, clientY] = app.canvasPosToClientPos([loader.pos[0] + 20, loader.pos[1] + 10]);
    const options = { dataTransfer, clientX, clientY, bubbles: true, cancelable: true };
    for (const type of ["dragover", "drop"])
        document.querySelector(selector).dispatchEvent(new DragEvent(type, options));
}"""


def get_loader_inputs(frontend):
    return frontend.get_api_workflow()[str(frontend.page.evaluate("loader.id"))]["inputs"]


def wait_for_path(frontend, suffix):
    """Wait until the loader's path ends with `suffix`, and return the path that it would queue."""
    frontend.page.wait_for_function(
        "(suffix) => loader.widgets[0].value.endsWith(suffix)", arg=suffix
    )
    return get_loader_inputs(frontend)["path"]


def upload_path(frontend, button_name, path):
    with frontend.page.expect_file_chooser() as file_chooser:
        frontend.page.get_by_role("button", name=button_name, exact=True).click()
    file_chooser.value.set_files(path)


def wait_for_report(frontend, text):
    frontend.page.wait_for_function(
        "(text) => [...document.querySelectorAll('.wanview-report')]"
        ".some((report) => report.value.includes(text))",
        arg=text,
    )


def wait_for_empty_reports(frontend):
    frontend.page.wait_for_function(
        "[...document.querySelectorAll('.wanview-report')].every((report) => !report.value)"
    )


def test_upload_and_file_menu_set_path_and_reports_follow_inputs(frontend, tmp_path):
    save(orbit(5), tmp_path / "my <b>shot.chan")
    save(orbit(7), tmp_path / "scan" / "sparse" / "0")
    frontend.page.evaluate(BUILD_GRAPH_SCRIPT)

    upload_path(frontend, "Upload", tmp_path / "my <b>shot.chan")
    chan_path = wait_for_path(frontend, "/my <b>shot.chan")
    upload_path(frontend, "Upload folder", tmp_path / "scan")
    input_directory = frontend.server.base_directory / "input"
    assert (input_directory / wait_for_path(frontend, "scan") / "sparse" / "0").is_dir()
    frontend.run_workflow()
    wait_for_report(frontend, "COLMAP: 7 cameras")
    wait_for_report(frontend, "Saved wanview/cameras_")
    with frontend.page.expect_download() as download:
        frontend.page.get_by_role("link", name="Download cameras_").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    assert len(load(tmp_path / download.value.suggested_filename)) == 7

    menu = frontend.page.get_by_title("Files in the input and output directories")
    menu.hover()
    menu.select_option(label=chan_path)
    wait_for_empty_reports(frontend)
    frontend.run_workflow()
    wait_for_report(frontend, "Nuke .chan: 5 cameras")
    assert "report" not in get_loader_inputs(frontend)
    assert None not in frontend.page.evaluate("loader.serialize().widgets_values")

    tab = frontend.get_active_tab()
    frontend.open_new_tab()
    frontend.switch_tab(tab)
    wait_for_report(frontend, "Nuke .chan: 5 cameras")
    (input_directory / chan_path).write_text("not cameras")
    frontend.page.evaluate("app.queuePrompt(0)")
    wait_for_empty_reports(frontend)


def test_each_dropped_file_is_uploaded_to_its_own_directory(frontend):
    frontend.page.evaluate(BUILD_GRAPH_SCRIPT)
    # A node has no hit area until it is drawn.
    frontend.page.wait_for_function(
        "app.graph.getNodeOnPos(loader.pos[0] + 20, loader.pos[1] + 10) === loader"
        " && loader.widgets.at(-1).element.isConnected"
    )
    input_directory = frontend.server.base_directory / "input"
    loader_report = "div:has(> div > select) > .wanview-report"
    for text, selector in (("first", "#graph-canvas"), ("second", loader_report)):
        frontend.page.evaluate(DROP_FILE_SCRIPT, [text, selector])
        path = input_directory / wait_for_path(frontend, "/poses.txt")
        assert [file.read_text() for file in path.parent.iterdir()] == [text]
