"""Slow float64 implementations of the papers' equations. They share only weights with WanView.

Every function handles one batch item, and loops over tokens where that is clearest.
"""

import math
from itertools import product

import torch
import torch.nn.functional as F


def get_float64_weights(module):
    return {key: tensor.double() for key, tensor in module.state_dict().items()}


def apply_linear(weights, name, x):
    return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def apply_layer_norm(x, eps=1e-6):
    return (x - x.mean(-1, keepdim=True)) / (x.var(-1, correction=0, keepdim=True) + eps).sqrt()


def apply_affine_norm(weights, name, x, eps=1e-6):
    return apply_layer_norm(x, eps) * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def apply_rms_norm(weights, name, x):
    return x / (x.square().mean(-1, keepdim=True) + 1e-6).sqrt() * weights[f"{name}.weight"]


def make_rope_matrix(position, head_dim):
    """Return the RoPE rotation at `position` (time, row, column), as a block-diagonal matrix."""
    spatial_dim = 2 * (head_dim // 6)
    axis_dims = (head_dim - 2 * spatial_dim, spatial_dim, spatial_dim)
    rotations = []
    for coordinate, axis_dim in zip(position, axis_dims, strict=True):
        for pair_index in range(axis_dim // 2):
            angle = coordinate * 10000 ** (-2 * pair_index / axis_dim)
            cos = math.cos(angle)
            sin = math.sin(angle)
            rotations.append(torch.tensor([[cos, -sin], [sin, cos]], dtype=torch.float64))
    return torch.block_diag(*rotations)


def apply_rope_matrices(x, positions):
    """Rotate each token of x [L, n, d] by the RoPE matrix of its position."""
    matrices = [make_rope_matrix(position, x.shape[-1]) for position in positions]
    return torch.stack([token @ matrix.T for token, matrix in zip(x, matrices, strict=True)])


def compute_scores(q, k):
    """Return the unscaled attention scores [n, L, M] of q [L, n, d] and k [M, n, d]."""
    return torch.einsum("lnd,mnd->nlm", q, k)


def apply_attention_scores(scores, v):
    """Return the attention output [L, n d] from unscaled `scores` [n, L, M] and v [M, n, d]."""
    probabilities = (scores / math.sqrt(v.shape[-1])).softmax(-1)
    return torch.einsum("nlm,mnd->lnd", probabilities, v).flatten(1)


def project_heads(weights, attention_name, projection, x, head_count):
    """Project x [L, D] to heads [L, n, d]. Queries and keys are RMS-normalized; values are not."""
    x = apply_linear(weights, f"{attention_name}.{projection}", x)
    if not projection.startswith("v"):
        x = apply_rms_norm(weights, f"{attention_name}.norm_{projection}", x)
    return x.unflatten(-1, (head_count, -1))


def embed_timesteps(weights, timesteps):
    """Return the time embeddings [L, D] of one timestep per token."""
    angles = [[timestep * 10000 ** (-i / 128) for i in range(128)] for timestep in timesteps]
    angles = torch.tensor(angles, dtype=torch.float64)
    hidden = apply_linear(weights, "time_embedding.0", torch.cat([angles.cos(), angles.sin()], 1))
    return apply_linear(weights, "time_embedding.2", F.silu(hidden))


def embed_prompt(weights, prompt):
    """Return the cross-attention contexts [S, D], keyed by the suffix of their k and v layers."""
    text = apply_linear(weights, "text_embedding.0", prompt.text[0].double())
    contexts = {"": apply_linear(weights, "text_embedding.2", F.gelu(text, approximate="tanh"))}
    if prompt.image is not None:
        image = apply_affine_norm(weights, "img_emb.proj.0", prompt.image[0].double(), eps=1e-5)
        image = F.gelu(apply_linear(weights, "img_emb.proj.1", image))
        image = apply_linear(weights, "img_emb.proj.3", image)
        contexts["_img"] = apply_affine_norm(weights, "img_emb.proj.4", image, eps=1e-5)
    return contexts


def run_cross_attention(weights, name, x, contexts, head_count):
    """Attend from x [L, D] to each context separately, and project the sum."""
    q = project_heads(weights, name, "q", x, head_count)
    output = 0
    for suffix, context in contexts.items():
        k = project_heads(weights, name, f"k{suffix}", context, head_count)
        v = project_heads(weights, name, f"v{suffix}", context, head_count)
        output = output + apply_attention_scores(compute_scores(q, k), v)
    return apply_linear(weights, f"{name}.o", output)


def run_wan(
    model,
    latents,
    times,
    timesteps,
    prompt,
    *,
    post_patch_embedding=lambda x: x,
    modify_scores=lambda block_index, scores, positions: scores,
    post_self_attention=lambda block_index, x: x,
):
    """Return the velocity [16, F, h, w] of `latents` [C, F, h, w].

    `times` and `timesteps` hold each frame's RoPE time and diffusion timestep. The three callbacks
    are where a paper modifies Wan.
    """
    weights = get_float64_weights(model.wan)
    head_count = model.config.heads
    _, frame_count, height, width = latents.shape
    grid = list(product(range(frame_count), range(height // 2), range(width // 2)))
    positions = [(times[frame], row, column) for frame, row, column in grid]
    patch_slices = [
        (slice(None), frame, slice(2 * row, 2 * row + 2), slice(2 * column, 2 * column + 2))
        for frame, row, column in grid
    ]
    patches = torch.stack([latents[patch].flatten() for patch in patch_slices]).double()
    x = patches @ weights["patch_embedding.weight"].flatten(1).T + weights["patch_embedding.bias"]
    x = post_patch_embedding(x)
    time_embedding = embed_timesteps(weights, [timesteps[frame] for frame, _, _ in grid])
    time_projection = apply_linear(weights, "time_projection.1", F.silu(time_embedding))
    contexts = embed_prompt(weights, prompt)

    for index in range(model.config.blocks):
        block = f"blocks.{index}"
        modulation = weights[f"{block}.modulation"] + time_projection.unflatten(1, (6, -1))
        shift, scale, gate, ffn_shift, ffn_scale, ffn_gate = modulation.unbind(1)
        y = apply_layer_norm(x) * (1 + scale) + shift
        q, k, v = (project_heads(weights, f"{block}.self_attn", p, y, head_count) for p in "qkv")
        scores = compute_scores(
            apply_rope_matrices(q, positions), apply_rope_matrices(k, positions)
        )
        y = apply_attention_scores(modify_scores(index, scores, positions), v)
        x = post_self_attention(index, x + gate * apply_linear(weights, f"{block}.self_attn.o", y))

        y = apply_affine_norm(weights, f"{block}.norm3", x)
        x = x + run_cross_attention(weights, f"{block}.cross_attn", y, contexts, head_count)

        y = apply_layer_norm(x) * (1 + ffn_scale) + ffn_shift
        y = F.gelu(apply_linear(weights, f"{block}.ffn.0", y), approximate="tanh")
        x = x + ffn_gate * apply_linear(weights, f"{block}.ffn.2", y)

    shift, scale = (weights["head.modulation"] + time_embedding[:, None]).unbind(1)
    output = apply_linear(weights, "head.head", apply_layer_norm(x) * (1 + scale) + shift)
    velocity = output.new_empty(16, frame_count, height, width)
    for token, patch in zip(output, patch_slices, strict=True):
        velocity[patch] = token.view(2, 2, 16).permute(2, 0, 1)
    return velocity


def group_frames_by_latent(frame_count, clip):
    """Return the four video frame indices that each latent frame encodes."""
    if not clip:
        return [[index] * 4 for index in range(frame_count)]
    latent_count = (frame_count + 3) // 4
    return [[max(0, 4 * index + k - 3) for k in range(4)] for index in range(latent_count)]


def compute_ray_patches(cameras, clip, reference_c2w, world_scale):
    """Return Plücker rays [F, rows, columns, 6144], ordered by component, frame, y and x."""
    width, height = cameras.size
    y, x = torch.meshgrid(torch.arange(height) + 0.5, torch.arange(width) + 0.5, indexing="ij")
    pixels = torch.stack([x, y, torch.ones_like(x)], -1).double()
    rays = []
    for c2w, (fx, fy, cx, cy) in zip(cameras.c2w, cameras.intrinsics.tolist(), strict=True):
        pose = reference_c2w.inverse() @ c2w
        intrinsics = torch.tensor([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], dtype=torch.float64)
        directions = F.normalize(pixels @ (pose[:3, :3] @ intrinsics.inverse()).T, dim=-1)
        origins = (pose[:3, 3] * world_scale).expand_as(directions)
        rays.append(torch.cat([torch.linalg.cross(origins, directions), directions], -1))
    frame_groups = torch.tensor(group_frames_by_latent(len(cameras), clip))
    volumes = torch.stack(rays)[frame_groups]  # [F, 4, H, W, 6]
    patches = volumes.unflatten(3, (-1, 16)).unflatten(2, (-1, 16))
    return patches.permute(0, 2, 4, 6, 1, 3, 5).flatten(3)


def run_orbit_nvs(model, shot, view_indices, codec, noisy, timestep, prompt):
    """Run OrbitNVS on a shot whose only view has its images at the frames `view_indices`."""
    weights = get_float64_weights(model.layers)
    frame_count = len(shot.target)
    video = torch.full((frame_count, *shot.views[0].frames.shape[1:]), 0.5)
    video[view_indices] = shot.views[0].frames
    video_latents = codec.encode(video)
    frame_groups = group_frames_by_latent(frame_count, clip=True)
    mask = torch.tensor([[frame in view_indices for frame in group] for group in frame_groups])
    mask = mask.T[..., None, None] * torch.ones_like(video_latents[:4])
    condition = torch.cat([mask, video_latents])
    modality_count = noisy.shape[1] // condition.shape[1]
    world_scale = model.family.subject_distance / shot.target.subject_distance
    rays = compute_ray_patches(shot.target, True, shot.target.c2w[0], world_scale)
    ray_features = apply_linear(weights, "rays", rays)

    def apply_camera_adapter(name, x):
        hidden = ray_features.movedim(-1, 1)
        for conv in (f"{name}.conv1", f"{name}.conv2"):
            update = F.conv2d(hidden, weights[f"{conv}.weight"], weights[f"{conv}.bias"], padding=1)
            hidden = hidden + F.silu(update)
        hidden = hidden.movedim(1, -1).flatten(0, 2)
        shift, scale = apply_linear(weights, f"{name}.out", hidden).chunk(2, 1)
        return torch.cat([(1 + scale) * tokens + shift for tokens in x.chunk(modality_count)])

    def condition_patch_embedding(x):
        rgb_token_count = ray_features.shape[:3].numel()
        x[rgb_token_count:] += weights["branch.weight"][:, 0]  # the normals' modality embedding
        return apply_camera_adapter("first", x)

    latents = torch.cat([noisy, torch.cat([condition] * modality_count, 1)])
    times = list(range(condition.shape[1])) * modality_count
    return run_wan(
        model,
        latents,
        times,
        [timestep] * len(times),
        prompt,
        post_patch_embedding=condition_patch_embedding,
        post_self_attention=lambda index, x: apply_camera_adapter(f"blocks.{index}", x),
    )


def run_omni_view(model, shot, codec, noisy, timestep, prompt):
    """Run OmniView with the paper's token order: the context first, then the targets."""
    weights = get_float64_weights(model.layers)
    family = model.family
    reference_c2w = (shot.views[0].cameras if shot.views else shot.target).c2w[0]
    world_scale = family.subject_distance / shot.target.subject_distance
    sequences = [(view.cameras, view.clip, view.start) for view in shot.views]
    sequences.append((shot.target, not shot.stills, 0.0))
    rays = []
    times = []
    for cameras, clip, start in sequences:
        rays.append(compute_ray_patches(cameras, clip, reference_c2w, world_scale).flatten(0, 2))
        for group in group_frames_by_latent(len(cameras), clip):
            seconds = start + clip * float(cameras.times[group[-1]] - cameras.times[0])
            times.append(seconds * family.fps / 4)
    context_latents = []
    for view in shot.views:
        context_latents += map(codec.encode, [view.frames] if view.clip else view.frames[:, None])
    context_frame_count = len(times) - noisy.shape[1]
    context_token_count = sum(map(len, rays[:-1]))

    def add_camera_scores(index, scores, positions):
        features = apply_linear(weights, f"blocks.{index}.mlp.0", torch.cat(rays))
        features = apply_linear(weights, f"blocks.{index}.mlp.2", F.silu(features))
        spatial_positions = [(0, row, column) for _, row, column in positions]

        def project_camera_heads(projection):
            heads = apply_linear(weights, f"blocks.{index}.{projection}", features)
            return apply_rope_matrices(heads.unflatten(1, (len(scores), -1)), spatial_positions)

        scores = scores + compute_scores(project_camera_heads("q"), project_camera_heads("k"))
        if family.frozen_context:
            scores[:, :context_token_count, context_token_count:] = -math.inf
        return scores

    timesteps = [0.0] * context_frame_count + [timestep] * noisy.shape[1]
    latents = torch.cat([*context_latents, noisy], 1)
    velocity = run_wan(model, latents, times, timesteps, prompt, modify_scores=add_camera_scores)
    return velocity[:, context_frame_count:]
