"""Triangulation of polygons, including concave ones."""

import numpy as np

from ..scene import DataError

_MAX_CONCAVE_CORNERS = 2000


def triangulate_polygons(points: np.ndarray) -> np.ndarray:
    """Return corner indices [P, C - 2, 3] for the polygons `points` [P, C, 3]."""
    polygon_count, corner_count, _ = points.shape
    fan = [(0, index, index + 1) for index in range(1, corner_count - 1)]
    triangles = np.tile(fan, (polygon_count, 1, 1))
    if corner_count == 3:
        return triangles
    points = points - points[:, :1]
    areas = np.cross(points[:, 1:-1], points[:, 2:])
    normals = areas.sum(axis=1)
    has_inverted_triangle = (np.einsum("pci,pi->pc", areas, normals) < 0).any(axis=1)
    for index in np.flatnonzero(has_inverted_triangle):
        triangles[index] = _clip_ears(points[index], normals[index])
    return triangles


def _clip_ears(points: np.ndarray, normal: np.ndarray) -> list[list[int]]:
    """Triangulate the polygon `points` [C, 3], which is counterclockwise about `normal` [3]."""
    if len(points) > _MAX_CONCAVE_CORNERS:
        raise DataError(
            f"has a concave face of {len(points):,} corners, and the limit is "
            f"{_MAX_CONCAVE_CORNERS:,}. Export it triangulated."
        )
    remaining = list(range(len(points)))
    triangles = []
    attempt_count = 0
    while len(remaining) > 3:
        # A self-intersecting polygon may have no ear, so any corner is accepted after a full lap.
        if attempt_count >= len(remaining) or _is_ear(points[remaining], normal):
            triangles.append(remaining[:3])
            del remaining[1]
            attempt_count = 0
        else:
            remaining.append(remaining.pop(0))
            attempt_count += 1
    return [*triangles, remaining]


def _is_ear(points: np.ndarray, normal: np.ndarray) -> bool:
    """Return whether the first three of `points` [C, 3] are convex and enclose no other point."""
    corners = points[:3]
    inward = np.cross(normal, np.roll(corners, -1, axis=0) - corners)
    offsets = points[:, None] - corners
    distances = np.einsum("pci,ci->pc", offsets, inward)
    is_corner = (offsets == 0).all(axis=2).any(axis=1)  # a bridge to a hole repeats its endpoints
    return bool(distances[2, 0] >= 0 and not ((distances >= 0).all(axis=1) & ~is_corner).any())
