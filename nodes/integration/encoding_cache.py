"""An LRU cache of VAE and CLIP encodings, so that a new camera or seed re-encodes no view."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from weakref import WeakKeyDictionary

from torch import Tensor

from ...models.vae.streaming import mark_repeated_frames

# Both limits are per encoder. The latents of an 832x480 clip of 81 frames take 8 MB.
MAX_CACHE_BYTES = 64 * 2**20
MAX_CACHE_ENTRIES = 64

_CacheKey = tuple[bytes, tuple[int, ...]]  # the images' digest and shape
_caches_by_encoder = WeakKeyDictionary[object, OrderedDict[_CacheKey, Tensor]]()


def encode_with_cache(
    encoder: object, images: Tensor, encode: Callable[[Tensor], Tensor]
) -> Tensor:
    """Return a copy of `encode(images)` for `images` [N, H, W, 3], cached while `encoder` lives."""
    key = (_hash_images(images), tuple(images.shape))
    cache = _caches_by_encoder.setdefault(encoder, OrderedDict())
    if key not in cache:
        cache[key] = encode(images)
    cache.move_to_end(key)
    encoding = cache[key].clone()
    while _is_over_limit(cache):
        cache.popitem(last=False)
    return encoding


def _hash_images(images: Tensor) -> bytes:
    """Hash each run of equal images once. Comparing is several times faster than hashing."""
    digest = hashlib.sha256()
    for image, is_repeat in mark_repeated_frames(images):
        digest.update(bytes([is_repeat]))
        if not is_repeat:
            digest.update(image.float().contiguous().numpy(force=True).data)
    return digest.digest()


def _is_over_limit(cache: OrderedDict[_CacheKey, Tensor]) -> bool:
    total_bytes = sum(encoding.nbytes for encoding in cache.values())
    return len(cache) > MAX_CACHE_ENTRIES or total_bytes > MAX_CACHE_BYTES
