"""Interpretation and cleanup of the masks that mark a subject."""

import torch
from torch import Tensor

_MIN_COMPONENT_AREA = 0.01  # of the largest connected component; smaller ones are mask noise


def remove_small_components(mask: Tensor) -> Tensor:
    """Return boolean `mask` [H, W], which must not be empty, without its specks."""
    from scipy import ndimage  # lazy: slow to import

    labels = torch.from_numpy(ndimage.label(mask.numpy())[0])
    areas = labels[mask].bincount()
    return mask & (areas >= _MIN_COMPONENT_AREA * areas.max())[labels]


def is_background_mask(mask: Tensor, image: Tensor) -> bool:
    """Guess whether `mask` [H, W] is 1 on the background of `image` [H, W, C], not on its subject.

    The border alone cannot tell, since a cutout that is trimmed to its bounds covers most of it.
    """
    is_marked = mask > 0.5
    border = torch.cat([is_marked[[0, -1]].flatten(), is_marked[:, [0, -1]].flatten()])
    if border.all() or not border.any():
        return bool(border[0])
    is_cleared = [_is_cleared(image[region]) for region in (is_marked, ~is_marked)]
    if is_cleared[0] != is_cleared[1]:
        return is_cleared[0]
    marked_corner_count = int(is_marked[[0, 0, -1, -1], [0, -1, 0, -1]].sum())
    if marked_corner_count != 2:
        return marked_corner_count > 2
    return bool(border.float().mean() > is_marked.float().mean())


def _is_cleared(pixels: Tensor) -> bool:
    """Return whether `pixels` [P, C] are all black or all white, as transparent ones often are."""
    return bool((pixels[:, :3] == 0).all() or (pixels[:, :3] == 1).all())
