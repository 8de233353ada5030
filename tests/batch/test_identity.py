"""Which result is current after a row, a model or a file on the server changes."""

import json
import os
import shutil

import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from wanview.batch.runner import MAX_LOST_SUBMISSIONS
from wanview.camera import load, orbit, save
from wanview.comfy_client.client import ComfyClient
from wanview.utils.file_reference import FILE_DIGESTS_ROUTE
from wanview.utils.filesystem import PACKAGE_ROOT, hash_file


def count_results(harness):
    """Return the number of current results, and the number of superseded ones."""
    patterns = ("*/job.json", "superseded/*/*/job.json")
    return tuple(len(list(harness.output_directory.glob(pattern))) for pattern in patterns)


def fetch_digest(server, name, **fields):
    return server.request_json(FILE_DIGESTS_ROUTE, {"references": [{"name": name, **fields}]})[0]


@pytest.fixture
def server_directory(server, tmp_path):
    """An empty directory in the server's input directory."""
    directory = server.base_directory / "input" / tmp_path.name
    directory.mkdir()
    yield directory
    shutil.rmtree(directory)


@pytest.fixture
def write_server_image(harness, server_directory):
    """A function that writes the image that the workflow of a one-row batch names."""
    harness.update_inputs("LoadImage", image=f"{server_directory.name}/plate.png")
    harness.write_manifest("sigma\n1\n")
    return lambda gray_level: Image.new("L", (32, 16), gray_level).save(
        server_directory / "plate.png"
    )


def test_result_follows_contents_of_server_file(harness, write_server_image, count_submissions):
    for gray_level, expected_count in ((10, 1), (10, 1), (20, 2), (10, 2)):
        write_server_image(gray_level)
        assert harness.run_batch().exit_status == 0
        assert harness.read_gray_levels() == [gray_level]
        assert count_submissions() == expected_count
    assert count_results(harness) == (1, 1)


def test_record_without_digests_is_current_until_file_changes(harness, write_server_image):
    write_server_image(10)
    harness.run_batch()
    (record_path,) = harness.output_directory.glob("*/job.json")
    record = json.loads(record_path.read_bytes())
    del record["server_files"]
    record_path.write_text(json.dumps(record))
    assert harness.run_batch().stdout.startswith("1 done (1 earlier)")
    write_server_image(20)
    assert harness.run_batch().stdout.startswith("1 done (0 earlier)")
    assert harness.read_gray_levels() == [20]


def test_upgrade_of_template_renders_only_changed_rows(harness, monkeypatch):
    template_directory = harness.directory / "templates"
    template_directory.mkdir()
    for module in ("batch.workflow", "cli.batch"):
        monkeypatch.setattr(f"wanview.{module}.API_TEMPLATE_DIRECTORY", template_directory)

    def run_template(sigma):
        harness.update_inputs("ImageBlur", sigma=sigma)
        harness.write_file("templates/blur.json", json.dumps(harness.graph))
        return harness.run_batch(workflow="blur", jobs="photos").stdout

    harness.write_image("photos/a.png", 10)
    harness.write_image("photos/b.png", 20)
    run_template(sigma=1)
    shutil.rmtree(harness.output_directory / ".wanview" / "batches")  # as written by 0.1.0
    harness.write_image("photos/b.png", 30)
    assert run_template(sigma=2).startswith("2 done (1 earlier)")
    assert run_template(sigma=2).startswith("2 done (2 earlier)")
    assert harness.read_gray_levels() == [10, 30]
    assert count_results(harness) == (2, 1)
    assert run_template(sigma=3).startswith("2 done (0 earlier)")  # an edit after the upgrade
    assert count_results(harness) == (2, 3)


def test_file_replaced_before_download_gives_new_render(harness, write_server_image, monkeypatch):
    def interrupt_download(*_):
        raise KeyboardInterrupt

    write_server_image(10)
    with monkeypatch.context() as patch:
        patch.setattr(ComfyClient, "download_file", interrupt_download)
        assert harness.run_batch().exit_status == 130
    write_server_image(20)
    assert harness.run_batch().exit_status == 0
    assert harness.read_gray_levels() == [20]
    assert count_results(harness) == (1, 1)


def test_replaced_model_is_reloaded_by_builtin_loader(harness, server):
    path = server.base_directory / "models" / "model_patches" / "unused" / "weights.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    harness.write_image("a.png", 10)
    harness.write_manifest("image\na.png\n")
    # An output node stands in for a loader: it names the file, and is cached by that name.
    harness.add_node("loader", "PreviewAny", source="unused/weights.safetensors")
    for value in (1.0, 2.0):
        save_file({"weight": torch.tensor([value])}, path)
        assert harness.run_batch().stdout.startswith("1 done (0 earlier)")
        record = harness.read_record(harness.read_report()[0])
        assert record["server_files"] == {"loader.source": hash_file(path)}
    (entry,) = server.request_json(f"/history/{record['prompt_id']}").values()
    assert dict(entry["status"]["messages"])["execution_cached"]["nodes"] == []
    shutil.rmtree(path.parent)


@pytest.mark.parametrize("is_linked", [False, True])
def test_dependency_of_server_camera_file_is_part_of_identity(harness, server_directory, is_linked):
    harness.add_camera_nodes()
    del harness.graph["save"]
    harness.add_node("path", "PrimitiveString", value=server_directory.name)
    path = ["path", 0] if is_linked else server_directory.name
    harness.update_inputs("WanViewLoadCameras", path=path)
    harness.write_manifest("format\njson\n")
    for size in ((32, 32), (64, 64)):  # changes cameras.bin, but not images.bin
        save(orbit(3, size=size), server_directory, "colmap")
        assert harness.run_batch().exit_status == 0
        assert load(harness.list_outputs(harness.read_report()[0])[0]).size == size


def test_digest_of_capture_covers_its_images(server, server_directory):
    shutil.copytree(PACKAGE_ROOT / "demo" / "photos", server_directory, dirs_exist_ok=True)
    image_path = min(
        path for path in server_directory.rglob("*") if path.suffix in (".png", ".jpg")
    )
    original_digest = fetch_digest(server, server_directory.name, kind="photos")
    os.utime(image_path, (0, 0))
    assert fetch_digest(server, server_directory.name, kind="photos") == original_digest
    image_path.write_bytes(image_path.read_bytes() + b"\0")
    assert fetch_digest(server, server_directory.name, kind="photos") not in (original_digest, None)


@pytest.mark.parametrize("kind", ["file", "camera"])
def test_digest_route_reads_only_input_and_model_directories(server, kind):
    log_path = server.base_directory / "comfyui.log"
    for name in (str(log_path), "../comfyui.log", "../../comfyui.log", "wanview/LICENSE", "a\0.b"):
        assert fetch_digest(server, name, kind=kind) is None


@pytest.mark.parametrize(
    ("before", "after", "expected_counts"),
    [
        ("image,sigma\na.png,1\na.png,2", "image,sigma\na.png,1\na.png,3", (2, 1)),
        ("image,sigma\na.png,1\nb.png,1", "image,sigma\nb.png,1\na.png,2", (2, 1)),
        ("image,sigma\na.png,1", "image,sigma\nb.png,1", (1, 1)),
        ("name,image\nold,a.png", "name,image\nnew,a.png", (1, 1)),
        ("name,image\nmug,a.png", "name,image\nvase,b.png", (2, 0)),  # an unrelated row
        ("image,sigma\na.png,1\na.png,2", "image,sigma\na.png,2", (2, 0)),  # a removed row
    ],
)
def test_changed_row_supersedes_its_result_and_restores_it(harness, before, after, expected_counts):
    harness.write_image("a.png", 10)
    harness.write_image("b.png", 20)
    for manifest in (before, after):
        harness.write_manifest(manifest)
        assert harness.run_batch().exit_status == 0
    assert count_results(harness) == expected_counts
    harness.write_manifest(before)
    row_count = before.count("\n")
    assert harness.run_batch().stdout.startswith(f"{row_count} done ({row_count} earlier)")
    assert count_results(harness) == expected_counts


def test_result_stays_until_replacement_is_done_and_retains_added_files(harness):
    harness.write_image("a.png", 10)
    harness.write_manifest("image,blur_radius\na.png,1\n")
    harness.run_batch()
    harness.list_outputs(harness.read_report()[0])[0].with_name("notes.txt").touch()
    shutil.rmtree(harness.output_directory / ".wanview" / "batches")  # as written by 0.1.0
    for radius, expected_counts in ((30, (1, 0)), (2, (1, 1))):  # 30 exceeds the image's height
        harness.write_manifest(f"image,blur_radius\na.png,{radius}\n")
        harness.run_batch()
        assert count_results(harness) == expected_counts
    assert len(list(harness.output_directory.glob("superseded/*/1/notes.txt"))) == 1


def test_result_shared_with_another_batch_is_not_superseded(harness):
    harness.write_image("a.png", 10)
    for filename, sigma in (("one.csv", 1), ("two.csv", 1), ("one.csv", 2)):
        harness.write_file(filename, f"image,sigma\na.png,{sigma}\n")
        harness.run_batch(jobs=filename)
    assert count_results(harness) == (2, 0)


def test_repeated_interruption_on_busy_server_fails_no_job(harness, monkeypatch):
    def interrupt_after_submission(*_):  # the job never runs, as if it were pending
        raise KeyboardInterrupt

    harness.write_image("a.png", 10)
    harness.write_manifest("image\na.png\n")
    with monkeypatch.context() as patch:
        patch.setattr(ComfyClient, "queue_workflow", interrupt_after_submission)
        assert {harness.run_batch().exit_status for _ in range(MAX_LOST_SUBMISSIONS + 1)} == {130}
    assert harness.run_batch().exit_status == 0


@pytest.mark.parametrize(
    ("contents", "expected_message"),
    [('{"version": 2}', "has version 2"), ('{"version": 1}', "is corrupt"), ("[]", "is corrupt")],
)
def test_unreadable_record_gives_message(harness, contents, expected_message):
    harness.write_image("a.png", 10)
    harness.write_manifest("image\na.png\n")
    harness.run_batch()
    (record_path,) = harness.output_directory.glob("*/job.json")
    record_path.write_text(contents)
    result = harness.run_batch()
    assert result.exit_status == 1
    assert f"job.json {expected_message}" in result.stderr
