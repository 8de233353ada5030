"""Hypothesis strategies for rigid transforms and orbits."""

import torch
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from wanview.camera import orbit
from wanview.camera.geometry.poses import compose_poses


def make_float_strategy(minimum, maximum):
    return st.floats(minimum, maximum, allow_subnormal=False)


def make_vector_strategy(max_component):
    return st.tuples(*[make_float_strategy(-max_component, max_component)] * 3)


def make_rigid_transform(rotation_vector, translation):
    """Return a float64 matrix [4, 4] from an axis-angle vector and a translation."""
    rotation = torch.from_numpy(Rotation.from_rotvec(rotation_vector).as_matrix())
    return compose_poses(rotation[None], torch.tensor([translation], dtype=torch.float64))[0]


RIGID_TRANSFORMS = st.builds(
    make_rigid_transform, make_vector_strategy(3), make_vector_strategy(100)
)
IMAGE_SIZES = st.tuples(st.integers(4, 70), st.integers(4, 70))
ORBITS = st.builds(
    orbit,
    frames=st.integers(1, 12),
    radius=make_float_strategy(0.1, 50),
    elevation_amplitude=make_float_strategy(-120, 120),
    size=IMAGE_SIZES,
    sweep=make_float_strategy(-800, 800),
    azimuth=make_float_strategy(-180, 180),
    elevation=make_float_strategy(-90, 90),
    pivot=make_vector_strategy(10),
    focal_length=make_float_strategy(12, 200),
)
