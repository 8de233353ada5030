"""Batches on a real ComfyUI server: their outputs, and which jobs a resumed batch repeats."""

import json
import shutil
import signal
import time

import av
import pytest
from PIL import Image
from torch.testing import assert_close

from wanview.batch.output_store import OutputStore
from wanview.batch.runner import MAX_LOST_SUBMISSIONS
from wanview.camera import load, orbit, save
from wanview.camera.formats.writer import WRITERS
from wanview.comfy_client.client import ComfyClient, ServerUnreachableError
from wanview.utils.filesystem import PACKAGE_ROOT


def write_image_jobs(harness, *gray_levels):
    """Write a uniform image and a manifest row for each gray level."""
    for gray_level in gray_levels:
        harness.write_image(f"{gray_level}.png", gray_level)
    harness.write_manifest("image\n" + "".join(f"{level}.png\n" for level in gray_levels))


def test_image_directory_is_rendered_once(harness, count_submissions):
    harness.write_image("my photos/café 1.PNG", 10)
    harness.write_image("my photos/mug.jpg", 20)
    harness.write_file("my photos/notes.txt", "")
    harness.write_file("my photos/._mug.jpg", "")
    first = harness.run_batch(jobs="my photos")
    second = harness.run_batch(jobs="my photos")
    assert first.exit_status == second.exit_status == 0
    assert count_submissions() == 2
    assert harness.read_gray_levels() == [10, 20]
    assert "such as notes.txt." in first.stderr
    assert second.stdout.startswith("2 done (2 earlier), 0 failed")
    row = harness.read_report()[0]
    directory = harness.output_directory / row["folder"]
    assert directory.name.startswith("café_1-")
    assert sorted(path.name for path in directory.iterdir()) == ["blurred_00001_.png", "job.json"]
    assert harness.read_record(row)["inputs"] == {"image": "café 1.PNG"}


def test_template_runs_by_name(harness):
    harness.write_manifest("frames,width,height,steps,normals\n5,32,32,1,yes\n")
    assert harness.run_batch("--set", "count=1", workflow="demo_orbit").exit_status == 0
    (row,) = harness.read_report()
    assert row["message"] == ""
    assert "32x32" in row["report"]
    video_paths = [path for path in harness.list_outputs(row) if path.suffix == ".mp4"]
    assert len(video_paths) == 2
    for path in video_paths:
        with av.open(path) as video:
            assert len(list(video.decode(video=0))) == 5


def test_saver_without_output_is_named_in_message(harness, monkeypatch):
    original_get_outputs = ComfyClient.get_outputs
    monkeypatch.setattr(
        ComfyClient, "get_outputs", lambda *args: original_get_outputs(*args) | {"second": {}}
    )
    write_image_jobs(harness, 10)
    harness.add_node("second", "SaveImage", images=["load", 0], filename_prefix="second")
    assert harness.run_batch().exit_status == 0
    assert harness.read_report()[0]["message"] == "Nothing was saved by: Second."


def test_resume_renders_only_changed_rows_changed_inputs_and_deleted_outputs(
    harness, count_submissions
):
    for name, gray_level in {"a/x.png": 10, "b/x.png": 20, "c/x.png": 30, "d/x.png": 40}.items():
        harness.write_image(name, gray_level)
    harness.write_manifest("image,sigma\na/x.png,1\nb/x.png,1\nc/x.png,1\nd/x.png,1\n")
    harness.run_batch()
    assert harness.read_gray_levels() == [10, 20, 30, 40]
    harness.list_outputs(harness.read_report()[2])[0].unlink()
    harness.write_image("a/x.png", 50)
    harness.write_manifest("sigma;image\n1,0;d/x.png\n1;c/x.png\n2;b/x.png\n1;a/x.png\n")
    assert harness.run_batch().stdout.startswith("4 done (1 earlier)")
    assert count_submissions() == 7
    assert harness.read_gray_levels() == [40, 30, 20, 50]


def test_failed_job_does_not_stop_batch_and_is_retried(harness, count_submissions):
    harness.write_image("a.png", 10)
    # A radius of 30 exceeds the image's height.
    harness.write_manifest("image,blur_radius\na.png,1\na.png,30\na.png,2\n")
    assert [harness.run_batch().exit_status for _ in range(2)] == [3, 3]
    report = harness.read_report()
    assert [row["status"] for row in report] == ["done", "failed", "done"]
    assert report[1]["message"].startswith("ImageBlur: ")
    assert count_submissions() == 4


def test_partially_valid_workflow_fails(harness):
    harness.write_image("a.png", 10)
    harness.write_manifest("Load.image\na.png\n")
    harness.add_node("other", "LoadImage", image="not on the server.png")
    harness.add_node("second", "SaveImage", images=["other", 0], filename_prefix="other")
    assert harness.run_batch().exit_status == 3
    assert "Invalid image file: not on the server.png" in harness.read_report()[0]["message"]


def test_batches_share_output_directory_sequentially_only(harness, count_submissions):
    harness.write_image("one/x.png", 10)
    harness.write_image("two/x.png", 20)
    with OutputStore(harness.output_directory).acquire_lock():
        assert "Another batch is writing" in harness.run_batch(jobs="one").stderr
    assert [harness.run_batch(jobs=name).exit_status for name in ("one", "two", "one")] == [0, 0, 0]
    assert len(list(harness.output_directory.glob("x-*/*.png"))) == 2
    assert len(list(harness.output_directory.glob("report-*.csv"))) == 2
    assert count_submissions() == 2


def test_cell_text_is_escaped_in_report_and_sanitized_in_paths(harness):
    texts = ['=HYPERLINK("x")', "../../up", "@SUM(A1)", "a;-2+3", "CON", "%year% 猫", "-5"]
    escaped = ["'" + texts[0], "../../up", "'@SUM(A1)", "a;'-2+3", "CON", "%year% 猫", "-5"]
    stems = ["HYPERLINK_x", "up", "SUM_A1", "a_-2_3", "CON", "year_猫", "5"]
    harness.write_image("a.png", 10)
    rows = ({"name": text, "image": "a.png", "filename_prefix": text} for text in texts)
    harness.write_file("jobs.jsonl", "\n".join(map(json.dumps, rows)))
    assert harness.run_batch(jobs="jobs.jsonl").exit_status == 0
    report = harness.read_report()
    assert [row["name"] for row in report] == [row["filename_prefix"] for row in report] == escaped
    assert [row["folder"][:-13] for row in report] == stems
    filenames = [harness.list_outputs(row)[0].name for row in report]
    assert filenames == [f"{stem}_00001_.png" for stem in stems]
    assert [harness.read_record(row)["name"] for row in report] == texts


def test_server_file_names_cannot_escape_job_directory(harness, monkeypatch):
    def get_outputs(self, prompt_id):
        saver_directory = f"wanview-batch/{prompt_id}/0"
        locations = [
            ("", "../../../a"),
            ("", f"{harness.directory}/b"),
            (saver_directory, "../../../../c"),
            (saver_directory, "..\\..\\..\\d"),
            (saver_directory, "C:e"),
            (saver_directory, ""),
            ("..", "f"),
        ]
        files = [
            {"subfolder": directory, "filename": name, "type": "output"}
            for directory, name in locations
        ]
        return {"save": {"images": files}}

    monkeypatch.setattr(ComfyClient, "get_outputs", get_outputs)
    monkeypatch.setattr(ComfyClient, "download_file", lambda self, path, file: file.write(b"data"))
    write_image_jobs(harness, 10)
    assert harness.run_batch().exit_status == 0
    all_files = (path for path in harness.directory.rglob("*") if path.is_file())
    downloads = [path for path in all_files if path.read_bytes() == b"data"]
    job_directory = harness.output_directory / harness.read_report()[0]["folder"]
    assert len(downloads) == 7
    assert all(path.is_relative_to(job_directory) for path in downloads)


def test_camera_upload_includes_dependencies_and_every_format_is_downloaded(harness):
    harness.add_camera_nodes()
    del harness.graph["save"]
    orbits = [orbit(3, radius=radius) for radius in range(1, len(WRITERS) + 1)]
    for index, cameras in enumerate(orbits):
        save(cameras, harness.directory / f"scene {index}" / "sparse" / "0")
    rows = (f"scene {index}/sparse/0/images.bin,{name}\n" for index, name in enumerate(WRITERS))
    harness.write_manifest("camera,format\n" + "".join(rows))
    assert harness.run_batch().exit_status == 0
    for expected, row in zip(orbits, harness.read_report(), strict=True):
        assert_close(load(harness.list_outputs(row)[0]).c2w, expected.c2w, atol=1e-4, rtol=0)


def test_camera_upload_preserves_focal_length_in_directory_name(harness):
    harness.add_camera_nodes()
    del harness.graph["save"]
    name = "f50_aperture2.4/scene/cameras/camera_extrinsics.json"
    (harness.directory / name).parent.mkdir(parents=True)
    frames = {f"frame{i}": {"cam01": f"[1 0 0 0] [0 1 0 0] [0 0 1 0] [{i} 0 0 1] "} for i in (0, 1)}
    harness.write_file(name, json.dumps(frames))
    harness.write_manifest(f"camera\n{name}\n")
    assert harness.run_batch().exit_status == 0
    actual = load(harness.list_outputs(harness.read_report()[0])[0])
    assert_close(actual.intrinsics, load(name).intrinsics)


def use_workflow_with_every_saver(harness):
    harness.graph = {}
    numeric_inputs = {"width": 16, "height": 16, "subject_distance": 0}
    text_inputs = dict.fromkeys(("path", "select", "camera", "photos"), "")
    harness.add_node("photos", "WanViewLoadPhotos", **text_inputs, **numeric_inputs)
    images = ["photos", 1]
    animation = {"images": images, "fps": 8}
    harness.add_node("video", "CreateVideo", **animation)
    savers = {
        "SaveImage": {"images": images},
        "SaveVideo": {"video": ["video", 0], "format": "auto", "codec": "auto"},
        "SaveWEBM": animation | {"codec": "vp9", "crf": 32},
        "SaveAnimatedPNG": animation | {"compress_level": 1},
        "SaveAnimatedWEBP": animation | {"lossless": True, "quality": 1, "method": "fastest"},
        "WanViewSaveDataset": {"frames": images, "normals": images, "cameras": ["photos", 2]},
    }
    for class_type, inputs in savers.items():
        harness.add_node(class_type, class_type, filename_prefix="same", **inputs)


def test_outputs_of_every_saver_are_recovered_without_history(harness, server, monkeypatch):
    shutil.copytree(PACKAGE_ROOT / "demo" / "photos", harness.directory / "capture")
    use_workflow_with_every_saver(harness)
    harness.write_manifest("photos\ncapture\n")
    server_output = server.base_directory / "output"
    existing_paths = set(server_output.rglob("*"))
    monkeypatch.setattr(ComfyClient, "get_outputs", lambda self, prompt_id: None)
    assert harness.run_batch().exit_status == 0
    new_files = (path for path in set(server_output.rglob("*")) - existing_paths if path.is_file())
    expected = sorted(path.read_bytes() for path in new_files if path.parent.name != "done")
    actual = sorted(path.read_bytes() for path in harness.list_outputs(harness.read_report()[0]))
    assert actual == expected
    assert len(expected) == 3 + 4 + 11


def test_output_without_receipt_is_rendered_again(harness, server, monkeypatch):
    write_image_jobs(harness, 10)
    harness.add_node("second", "SaveImage", images=["load", 0], filename_prefix="second")
    original_get_outputs = ComfyClient.get_outputs
    crashed_ids = []

    def get_outputs(self, prompt_id):
        """Simulate a server crash in the second saver of the first submission."""
        if crashed_ids:
            return original_get_outputs(self, prompt_id)
        crashed_ids.append(prompt_id)
        saver_directory = server.base_directory / "output" / "wanview-batch" / prompt_id / "1"
        shutil.rmtree(saver_directory / "done")
        (saver_directory / "second_00001_.png").write_bytes(b"\x89PNG")
        return None

    monkeypatch.setattr(ComfyClient, "get_outputs", get_outputs)
    assert harness.run_batch().exit_status == 0
    paths = harness.list_outputs(harness.read_report()[0])
    assert [Image.open(path).size for path in paths] == [(32, 16)] * 2


def test_repeatedly_lost_job_fails_without_affecting_others(
    harness, monkeypatch, count_submissions
):
    original_queue_workflow = ComfyClient.queue_workflow
    lost_ids = []

    def queue_workflow(self, graph, prompt_id):
        if graph["blur"]["inputs"]["sigma"] == 2:
            lost_ids.append(prompt_id)
            return prompt_id
        return original_queue_workflow(self, graph, prompt_id)

    monkeypatch.setattr(ComfyClient, "queue_workflow", queue_workflow)
    harness.write_image("a.png", 10)
    harness.write_manifest("sigma\n1\n2\n3\n")
    assert harness.run_batch("--set", "image=a.png").exit_status == 3
    assert [row["status"] for row in harness.read_report()] == ["done", "failed", "done"]
    assert len(lost_ids) == MAX_LOST_SUBMISSIONS
    assert count_submissions() == 2


@pytest.mark.parametrize(
    "method_name", ["upload_file", "queue_workflow", "get_outputs", "download_file"]
)
@pytest.mark.parametrize("error_type", [SystemExit, ServerUnreachableError])
def test_interruption_after_any_request_neither_loses_nor_repeats_jobs(
    harness, monkeypatch, count_submissions, method_name, error_type
):
    write_image_jobs(harness, 10, 20)
    for name in ("10.png", "20.png"):  # unique contents, so that the server needs an upload
        data = (harness.directory / name).read_bytes()
        harness.write_file(name, data + str(harness.directory).encode())
    original_method = getattr(ComfyClient, method_name)

    def raise_error(*args):
        raise error_type("Stopped.")

    def raise_after_request(*args):
        original_method(*args)
        patch.setattr(ComfyClient, "get_queued_ids", raise_error)
        raise_error()

    with monkeypatch.context() as patch:
        patch.setattr(ComfyClient, method_name, raise_after_request)
        if error_type is SystemExit:
            with pytest.raises(SystemExit):
                harness.run_batch()
        else:
            assert harness.run_batch("--wait", "0").exit_status == 1
    assert not list(harness.output_directory.glob("[!.]*/*.png"))
    assert harness.run_batch().exit_status == 0
    assert count_submissions() == 2
    assert harness.read_gray_levels() == [10, 20]


def test_truncated_upload_is_replaced(harness, server):
    write_image_jobs(harness, 130)
    (remote_path,) = json.loads(harness.run_batch("--check").stdout.split(" ", 1)[1]).values()
    truncated_path = server.base_directory / "input" / remote_path
    truncated_path.parent.mkdir(exist_ok=True)
    truncated_path.write_bytes(b"\x89PNG")
    assert harness.run_batch().exit_status == 0
    assert harness.read_gray_levels() == [130]


def test_sigint_cancels_pending_jobs(harness, server, count_submissions):
    harness.use_demo_workflow()
    harness.update_inputs("WanViewRender", steps=1000)
    blocking_id = server.queue_workflow(harness.graph)
    harness.write_manifest("seed,steps\n1,1\n2,1\n")
    with harness.spawn_batch() as client:
        while len(server.get_queued_ids()) < 3 and client.poll() is None:
            time.sleep(0.02)
        client.send_signal(signal.SIGINT)
        assert "Repeat the command" in client.stderr.read()
    assert client.returncode == 130
    assert server.get_queued_ids() == {blocking_id}
    server.request_json("/interrupt", {"prompt_id": blocking_id})
    assert harness.run_batch().exit_status == 0
    assert count_submissions() == 3


def test_server_cache_is_invalidated_only_by_changed_camera_file(harness, server):
    harness.use_demo_workflow()
    harness.add_camera_nodes()
    harness.update_inputs("WanViewLoadCameras", path="edited.json")
    harness.update_inputs("WanViewRender", cameras=["cameras", 0])
    del harness.graph[harness.find_node_id("WanViewOrbit")]

    def find_executed_nodes(sweep):
        """Write the camera file, run the graph, and return the nodes that were not cached."""
        save(orbit(5, size=(32, 32), sweep=sweep), server.base_directory / "input" / "edited.json")
        prompt_id = server.queue_workflow(harness.graph)
        server.wait_for_outputs(prompt_id)
        history = server.request_json(f"/history/{prompt_id}")[prompt_id]
        cached_nodes = dict(history["status"]["messages"])["execution_cached"]["nodes"]
        return harness.graph.keys() - cached_nodes

    render_id = harness.find_node_id("WanViewRender")
    find_executed_nodes(sweep=30)
    assert find_executed_nodes(sweep=30) == set()
    assert find_executed_nodes(sweep=40) == {"cameras", "export", render_id, "save"}
