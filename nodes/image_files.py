"""Access to uploaded image files, including the one behind a link from Load Image."""

from pathlib import Path

import folder_paths
from comfy_api.latest import io
from torch import Tensor

from ..media.image_io import IMAGE_SUFFIXES, decode_image, open_image
from ..models import ShotError
from ..utils.filesystem import get_natural_sort_key, is_within_roots

SOURCE_LOOKUP_INPUTS = [io.Hidden.prompt, io.Hidden.unique_id]  # what `find_source_file` reads


def list_image_files() -> list[str]:
    """List the names of the images at the top of the input directory."""
    paths = Path(folder_paths.get_input_directory()).glob("*")
    names = (path.name for path in paths if path.suffix.lower() in IMAGE_SUFFIXES)
    return sorted(names, key=get_natural_sort_key)


def resolve_image_file(file: str) -> Path:
    """Resolve the value of an upload widget, which may end in " [output]" or " [temp]"."""
    name, directory = folder_paths.annotated_filepath(file)
    root = Path(directory or folder_paths.get_input_directory())
    path = root / name
    if not (is_within_roots(path, [root]) and path.is_file()):
        raise ShotError(f"file is {file!r}, which is not in ComfyUI's input directory. Upload it.")
    return path


def find_source_file(node_class: type[io.ComfyNode], input_name: str) -> str | None:
    """Return the file of the Load Image node that is linked directly to `input_name`, if any.

    A file from the mask editor does not count: its alpha channel is a painted selection.
    """
    if node_class.hidden is None:  # called from Python, outside a graph
        return None
    graph = node_class.hidden.prompt
    link = graph.get(node_class.hidden.unique_id, {}).get("inputs", {}).get(input_name)
    source = graph.get(link[0], {}) if isinstance(link, list) else {}
    file = source["inputs"].get("image") if source.get("class_type") == "LoadImage" else None
    if not isinstance(file, str) or "clipspace" in file:
        return None
    name, _ = folder_paths.annotated_filepath(file)
    return file if name.lower().endswith(IMAGE_SUFFIXES) else None


def restore_file_alpha(images: Tensor, source_file: str | None) -> Tensor:
    """Return `images` [N, H, W, C] with the alpha channel that Load Image dropped, if any."""
    if source_file is None or len(images) != 1:
        return images
    with open_image(resolve_image_file(source_file), ShotError) as image:
        return decode_image(image)[None] / 255 if image.has_transparency_data else images
