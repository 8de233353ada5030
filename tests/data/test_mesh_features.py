"""Each glTF and OBJ feature must be drawn as specified, or be named in an error."""

import base64
import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from wanview.training.data.scene import DataError
from wanview.training.data.synthetic.mesh_loader import load_mesh
from wanview.training.data.synthetic.mesh_renderer import MeshRenderer
from wanview.training.data.synthetic.trajectories import make_evaluation_orbits
from wanview.training.data.synthetic.triangulation import triangulate_polygons

MESHES = Path(__file__).with_name("samples") / "meshes"
SIZE = (96, 96)
RED, GREEN = 0, 1


@pytest.fixture(scope="module")
def render_front():
    """A function that returns the RGB [H, W, 3] and alpha [H, W] of a mesh's front view."""
    renderer = MeshRenderer(SIZE)
    camera = next(iter(make_evaluation_orbits(4, SIZE).values()))[[0]]

    def render_mesh(path):
        frames = renderer.render_frames(load_mesh(path), camera)
        return frames.rgb[0].numpy(), frames.alpha[0].numpy()

    return render_mesh


def read_sample(name):
    return json.loads((MESHES / name).read_text())


def save_document(directory, document):
    (directory / "mesh.gltf").write_text(json.dumps(document))
    return directory / "mesh.gltf"


def add_accessor(document, values, accessor_type):
    """Append `values` to `document` as uint16 if they are integers, or else as float32."""
    values = np.asarray(values)
    is_integer = values.dtype.kind == "i"
    data = values.astype("<u2" if is_integer else "<f4").tobytes()
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    document["bufferViews"].append({"buffer": len(document["buffers"]), "byteLength": len(data)})
    document["buffers"].append({"uri": uri, "byteLength": len(data)})
    accessor = {"bufferView": len(document["bufferViews"]) - 1, "count": len(values)}
    accessor |= {"componentType": 5123 if is_integer else 5126, "type": accessor_type}
    document["accessors"].append(accessor)
    return len(document["accessors"]) - 1


def measure_height_ratio(path):
    extents = np.ptp(np.concatenate([part.positions for part in load_mesh(path)]), axis=0)
    return extents[2] / extents[0]


def get_center_channel(rgb):
    """Return the index of the only bright channel of the center pixel."""
    (channel,) = np.flatnonzero(rgb[48, 48] > 0.5)
    return channel


@pytest.mark.parametrize(
    "name",
    [
        *("texture_transform.gltf", "second_uv.gltf", "clamped.gltf", "emissive.gltf"),
        *("two_libs.obj", "map_options.obj"),
    ],
)
def test_material_feature_selects_green(render_front, name):
    assert get_center_channel(render_front(MESHES / name)[0]) == GREEN


@pytest.mark.parametrize("name", ["sparse.gltf", "shape_key.gltf", "instances.gltf"])
def test_geometry_feature_quadruples_height(name):
    assert measure_height_ratio(MESHES / name) == pytest.approx(4)


def test_concave_polygon_covers_its_area(render_front):
    alpha = render_front(MESHES / "concave.obj")[1]
    box_area = alpha.max(0).sum() * alpha.max(1).sum()
    assert alpha.sum() / box_area == pytest.approx(0.52, abs=0.01)


@given(st.lists(st.floats(0.1, 1), min_size=4, max_size=20), st.sampled_from([1, -1]))
def test_triangulation_preserves_area_of_star_polygon(radii, direction):
    angles = direction * np.arange(len(radii)) * 2 * math.pi / len(radii)
    points = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)]) * np.c_[radii]
    a, b, c = points[triangulate_polygons(points[None])[0]].swapaxes(0, 1)
    expected = np.dot(radii, np.roll(radii, 1)) * math.sin(2 * math.pi / len(radii))
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() == pytest.approx(expected)


@pytest.mark.parametrize(("wrap", "expected"), [(10497, RED), (33648, GREEN)])
def test_sampler_repeats_or_mirrors(render_front, tmp_path, wrap, expected):
    document = read_sample("clamped.gltf") | {"samplers": [{"wrapS": wrap}]}
    assert get_center_channel(render_front(save_document(tmp_path, document))[0]) == expected


def test_specular_glossiness_material_uses_diffuse_color(render_front, tmp_path):
    extensions = {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 1, 0, 1]}}
    document = read_sample("clamped.gltf") | {"materials": [{"extensions": extensions}]}
    assert get_center_channel(render_front(save_document(tmp_path, document))[0]) == GREEN


@pytest.mark.parametrize(("double_sided", "expected"), [(False, GREEN), (True, RED)])
def test_single_sided_outline_shell_is_culled(render_front, tmp_path, double_sided, expected):
    document = read_sample("clamped.gltf")
    shell = trimesh.creation.box((3, 3, 3))
    attributes = {"POSITION": add_accessor(document, shell.vertices, "VEC3")}
    indices = add_accessor(document, shell.faces[:, ::-1].ravel(), "SCALAR")
    primitive = {"attributes": attributes, "indices": indices, "material": 1}
    document["meshes"][0]["primitives"].append(primitive)
    red = {"baseColorFactor": [1, 0, 0, 1]}
    document["materials"].append({"pbrMetallicRoughness": red, "doubleSided": double_sided})
    assert get_center_channel(render_front(save_document(tmp_path, document))[0]) == expected


def test_skin_replaces_node_transform(tmp_path):
    document = read_sample("clamped.gltf")
    attributes = document["meshes"][0]["primitives"][0]["attributes"]
    attributes["JOINTS_0"] = add_accessor(document, [[0, 1, 0, 0]] * 8, "VEC4")
    attributes["WEIGHTS_0"] = add_accessor(document, [[0.5, 0.5, 0, 0]] * 8, "VEC4")
    binds = add_accessor(document, [np.eye(4), np.diag([1, 0.5, 1, 1])], "MAT4")
    document["nodes"] = [{"mesh": 0, "skin": 0, "scale": [9, 1, 1]}, {}, {"scale": [1, 10, 1]}]
    document["skins"] = [{"joints": [1, 2], "inverseBindMatrices": binds}]
    assert measure_height_ratio(save_document(tmp_path, document)) == pytest.approx(3)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_triangle_strip_and_fan_fill_square(render_front, tmp_path, mode, order):
    document = read_sample("sparse.gltf")
    corners = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])[order]
    attributes = {"POSITION": add_accessor(document, corners, "VEC3")}
    document["meshes"] = [{"primitives": [{"attributes": attributes, "mode": mode}]}]
    assert render_front(save_document(tmp_path, document))[1][22:74, 22:74].min() == 1


def test_unsupported_features_are_named(tmp_path):
    document = read_sample("clamped.gltf")
    document["materials"][0]["extensions"] = {
        "KHR_materials_transmission": {"transmissionFactor": 1}
    }
    with pytest.raises(DataError, match="KHR_materials_transmission"):
        load_mesh(save_document(tmp_path, document))
    document["meshes"][0]["primitives"][0]["mode"] = 1
    with pytest.raises(DataError, match="points or lines"):
        load_mesh(save_document(tmp_path, document))


def test_obj_applies_relative_indices_and_opacity(render_front, tmp_path):
    (tmp_path / "my glass.mtl").write_text("newmtl glass\nKd 0 1 0\nd 0.4\n")
    (tmp_path / "mesh.obj").write_text(
        "mtllib my glass.mtl\nusemtl glass\nv 0 0 0\nv 1 0 0\nv 1 1 0\nf -3 -2 -1\n"
        "v 0 1 0\nf -4 -2 -1\nv 50 50 50\n"
    )
    assert render_front(tmp_path / "mesh.obj")[1][22:74, 22:74] == pytest.approx(0.4, abs=0.01)


def test_rerun_detects_modified_material_library(data_command):
    shutil.copytree(MESHES, "meshes")
    arguments = ("render", "meshes/two_libs.obj", "--out", "dataset", "--size", 16, "--frames", 2)
    assert data_command(*arguments).counts["written"] == 1
    Path("meshes/paint.mtl").write_text("newmtl paint\nKd 0 0 1\n")
    assert "changed after" in data_command(*arguments).stderr
