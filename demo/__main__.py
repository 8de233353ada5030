"""`make demo`: run the demo templates on a local ComfyUI, and print the paths of the videos."""

import json
import tempfile
from pathlib import Path

from ..comfy_client.local_server import LocalComfyServer, run_local_server
from ..utils.filesystem import PACKAGE_ROOT

_OUTPUT_DIRECTORY = PACKAGE_ROOT / "output"
_TEMPLATE_TITLES = {
    "demo_new_views": "OmniView: a new camera move from three photos",
    "demo_orbit": "OrbitNVS: an orbit from three photos, with normals",
}


def main() -> None:
    """Render every demo template. The RGB orbit video is printed last."""
    print("The demo models are tiny: they render only simple shapes, at 64x64. Starting ComfyUI...")
    server_arguments = ["--output-directory", str(_OUTPUT_DIRECTORY)]
    video_paths: list[Path] = []
    with (
        tempfile.TemporaryDirectory() as base_directory,
        run_local_server(Path(base_directory), server_arguments) as server,
    ):
        for name, title in _TEMPLATE_TITLES.items():
            print(title)
            video_paths += _render_template(server, name)
    print(*sorted(video_paths, key=lambda path: path.name.startswith("orbit_0")), sep="\n")


def _render_template(server: LocalComfyServer, name: str) -> list[Path]:
    """Run the template `name`, and return the paths of the files that it saved."""
    graph = json.loads((PACKAGE_ROOT / "workflows" / "api" / f"{name}.json").read_bytes())
    return [
        _OUTPUT_DIRECTORY / file["subfolder"] / file["filename"]
        for node_output in server.run_workflow(graph).values()
        for file in node_output["images"]
    ]


if __name__ == "__main__":
    main()
