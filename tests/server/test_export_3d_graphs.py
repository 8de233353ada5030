"""From a photo with depth to a splat, its renders, a check and a dataset, on a real server."""

import pycolmap
from PIL import Image

from support.textured_scene import render_scene
from wanview.camera import orbit, save
from wanview.media.image_ops import to_uint8


def make_node(class_type, **inputs):
    return {"class_type": class_type, "inputs": inputs}


def test_splat_rendered_along_move_passes_check_and_saves(server):
    cameras = orbit(4, size=(256, 160), sweep=15, focal_length=50)
    frames, depth, _ = render_scene(cameras[0])
    input_directory = server.base_directory / "input"
    Image.fromarray(to_uint8(frames[0]).numpy()).save(input_directory / "ball.png")
    Image.fromarray(to_uint8(depth.min() / depth[0]).numpy()).save(input_directory / "ball_z.png")
    save(cameras, input_directory / "ball.json")
    load_options = {"path": "ball.json", "select": "", "width": 0, "height": 0, "frames": 0}
    load_defaults = server.request_json("/object_info/WanViewLoadCameras")["WanViewLoadCameras"]
    defaults = {
        name: options.get("default", options.get("options", [None])[0])
        for name, (_, options) in load_defaults["input"]["required"].items()
    }
    graph = {
        "cameras": make_node("WanViewLoadCameras", **defaults | load_options),
        "photo": make_node("LoadImage", image="ball.png"),
        "depth": make_node("LoadImage", image="ball_z.png"),
        "view": make_node(
            "WanViewView", images=["photo", 0], depth=["depth", 0], kind="stills", start=0, fps=0
        ),
        "fuse": make_node(
            "WanViewFuseViews",
            max_points=50_000,
            subject_only=False,
            cameras=["cameras", 0],
            **{"views.view0": ["view", 0]},
        ),
        "convert": make_node("WanViewCamerasTo3D", cameras=["cameras", 0]),
        "render": make_node(
            "RenderSplat",
            splat=["fuse", 0],
            camera_info=["convert", 1],
            width=["convert", 2],
            height=["convert", 3],
            frames=1,
            splat_scale=1,
            sharpen=2,
            headlight_shading=0,
            opacity_threshold=0,
            render_style="color",
            background="#000000",
        ),
        "batch": make_node("RebatchImages", images=["render", 0], batch_size=4096),
        "check": make_node("WanViewCheckCameras", cameras=["cameras", 0], frames=["batch", 0]),
        "save": make_node(
            "WanViewSaveDataset",
            frames=["batch", 0],
            cameras=["cameras", 0],
            filename_prefix="ball",
        ),
    }
    outputs = server.run_workflow(graph)
    assert outputs["check"]["text"][0].startswith("Passed")
    assert outputs["check"]["scores"][0]["epipolar_error_px"] < 1
    assert (server.base_directory / "temp" / outputs["check"]["images"][0]["filename"]).is_file()
    assert "triangulated" in outputs["save"]["text"][0]
    (model_directory,) = (server.base_directory / "output").glob("ball*/sparse/0")
    assert pycolmap.Reconstruction(model_directory).num_images() == 4
