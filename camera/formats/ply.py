"""Encoding a point cloud as a binary PLY file."""

import numpy as np

from .colmap.writer import PointCloud

_DTYPES = {"float": "<f4", "uchar": "u1"}
_PROPERTIES = dict.fromkeys("xyz", "float") | dict.fromkeys(("red", "green", "blue"), "uchar")


def encode_ply(cloud: PointCloud) -> bytes:
    """Return the contents of a PLY file with float32 positions and 8-bit colors."""
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(cloud.positions)}",
        *(f"property {ply_type} {name}" for name, ply_type in _PROPERTIES.items()),
        "end_header\n",
    ]
    columns = [*cloud.positions.T.numpy(), *cloud.colors.T.numpy()]
    dtype = [(name, _DTYPES[ply_type]) for name, ply_type in _PROPERTIES.items()]
    return "\n".join(header).encode() + np.rec.fromarrays(columns, dtype=dtype).tobytes()
