"""An analytic scene with exact depth: a textured ball in a textured spherical room."""

import torch
import torch.nn.functional as F

BALL_RADIUS = 1.0
ROOM_RADIUS = 7.0

_TEXTURE = torch.rand(1, 3, 96, 96, 96, generator=torch.Generator().manual_seed(0))


def render_scene(cameras):
    """Ray trace images [N, H, W, 3], z-depth [N, H, W] and the ball's masks [N, H, W]."""
    renders = [_render_frame(cameras[index]) for index in range(len(cameras))]
    return tuple(torch.stack(parts) for parts in zip(*renders, strict=True))


def compute_surface_distances(points):
    """Return the distance of each of `points` [P, 3] from a surface, over that surface's radius."""
    radii = torch.as_tensor(points).norm(dim=1)
    return torch.minimum((radii / BALL_RADIUS - 1).abs(), (radii / ROOM_RADIUS - 1).abs())


def _render_frame(camera):
    width, height = camera.size
    fx, fy, cx, cy = camera.intrinsics[0].tolist()
    y, x = torch.meshgrid(torch.arange(height) + 0.5, torch.arange(width) + 0.5, indexing="ij")
    rays = torch.stack([(x - cx) / fx, (y - cy) / fy, torch.ones_like(x)], dim=-1)
    rays = rays @ camera.rotations[0].float().T
    origin = camera.positions[0].float()
    squared_lengths = rays.square().sum(-1)
    closest = -(rays @ origin) / squared_lengths
    ball, room = (
        (closest**2 - (origin @ origin - radius**2) / squared_lengths).sqrt()
        for radius in (BALL_RADIUS, ROOM_RADIUS)
    )
    is_ball = closest - ball > 0
    depth = torch.where(is_ball, closest - ball, closest + room)
    directions = F.normalize(origin + depth[..., None] * rays, dim=-1)
    grid = directions * torch.where(is_ball, 0.3, 1.0)[..., None]
    image = F.grid_sample(_TEXTURE, grid[None, None], align_corners=True)[0, :, 0].movedim(0, -1)
    return image, depth, is_ball.float()
