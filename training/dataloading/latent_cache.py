"""A content-addressed disk cache of latents and text embeddings, filled before training starts.

A file's key is a digest of all its inputs. A changed scene, caption, encoder or task gives another
key, so a stale file is never read. The keys also determine the data fingerprint in
`checkpoint.json`: a change to their derivation prevents existing runs from resuming.
"""

import hashlib
import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from ...model_loaders.state_dict_io import open_safetensors, save_safetensors
from ...models import LatentCodec, ModelError
from ...models.transformer.config import TEXT_TOKENS
from ...utils.console import log_message
from ..encoders import EncoderLoader, ImageEncoderFn
from ..errors import TrainingError
from ..metrics_logger import log_skipped_scenes, make_progress_bar
from ..process_group import DistributedContext
from ..recipe import TrainingRecipe
from .buckets import ExampleSpec, ShapeBucket, SkippedScenes
from .examples import TrainingExample
from .loader import BatchKey, MicroBatch, count_required_batches, prefetch_items
from .tasks import FrameSelection

FORMAT_VERSION = 1  # increment when the same scene and settings give different stored tensors

_KEY_LENGTH = 32  # hexadecimal digits
# Family settings that are left out of a key, so that runs that differ in them share files.
_UNHASHED_SETTINGS = {"sampling", "size", "width", "frozen_context"}
_MAX_SEARCHED_SCENES = 4096  # for one that suits a task
_MAX_INITIAL_FAILURES = 100  # consecutive unreadable scenes at the start of a bucket


@dataclass(frozen=True)
class LatentCache:
    """The cache directory. Concurrent runs may share it, and it may be deleted between runs."""

    directory: Path
    image_fingerprint: str  # of the codec and CLIP
    text_fingerprint: str  # of the text encoder

    def compute_example_key(self, bucket: ShapeBucket, specs: Iterable[ExampleSpec]) -> str:
        """Return the key of the micro-batch that `specs` give in `bucket`."""
        settings = {
            name: value
            for name, value in asdict(bucket.family).items()
            if name not in _UNHASHED_SETTINGS
        }
        sources = [
            (scene.name, scene.version, scene.subject_distance, _serialize_selection(selection))
            for scene, selection in specs
        ]
        shape = (bucket.size, bucket.micro_batch_size)
        parts = (self.image_fingerprint, bucket.family.name, settings, shape, sources)
        # A validation entry also holds the frames that samples are scored against.
        return _compute_digest(*parts) if bucket.is_training else _compute_digest("frames", *parts)

    def compute_text_key(self, text: str) -> str:
        """Return the key of the embedding of `text`."""
        return _compute_digest(self.text_fingerprint, text)

    def has_entry(self, key: str) -> bool:
        """Return whether the file of `key` exists and is not truncated."""
        try:
            with open_safetensors(self._get_path(key)):
                return True
        except ModelError:
            return False

    def get_entry_bytes(self, key: str) -> int:
        """Return the size of the file of `key`."""
        return self._get_path(key).stat().st_size

    def load_entry(self, key: str) -> dict[str, Tensor]:
        """Return the memory-mapped tensors of `key`."""
        return load_file(self._get_path(key))

    def save_entry(self, key: str, tensors: dict[str, Tensor]) -> None:
        """Write the file of `key` atomically. Concurrent writers do not collide."""
        save_safetensors(self._get_path(key), tensors, {})

    def _get_path(self, key: str) -> Path:
        return self.directory / key[:2] / f"{key}.safetensors"


@dataclass(frozen=True, eq=False)
class CachedBatchSource:
    """A `BatchSource` on a filled cache. It holds only keys: at most 64 bytes per example."""

    cache: LatentCache
    # For each bucket, [micro-batches, 1 + B]: a micro-batch's key, then those of its captions.
    key_tables: Sequence[np.ndarray]
    blank_text: Tensor | None  # [1, S, 4096], in place of every caption
    seed: int
    fingerprint: str

    def __getitem__(self, key: BatchKey) -> MicroBatch:
        """Load a micro-batch. Each epoch of a bucket is shuffled differently."""
        bucket_index, batch_index = key
        table = self.key_tables[bucket_index]
        epoch, position = divmod(batch_index, len(table))
        row = table[_get_permutation(len(table), self.seed, bucket_index, epoch)[position]]
        entry_key, *text_keys = (cache_key.decode() for cache_key in row)
        # Cloning reads the mapped file now, so that the worker waits for disk, not the trainer.
        entry = self.cache.load_entry(entry_key)
        tensors = {name: tensor.clone() for name, tensor in entry.items()}
        stills = bool(tensors.pop("stills"))
        tensors["text"] = self._load_texts(text_keys)
        tensors["no_text"] = self._load_texts([self.cache.compute_text_key("")])
        return MicroBatch(tensors, stills)

    def _load_texts(self, keys: list[str]) -> Tensor:
        """Return zero-padded text embeddings [B or 1, S, 4096]."""
        if self.blank_text is not None:
            return self.blank_text
        texts = [self.cache.load_entry(key)["text"] for key in keys]
        return torch.stack([F.pad(text, (0, 0, 0, TEXT_TOKENS - len(text))) for text in texts])


def fill_cache(
    recipe: TrainingRecipe,
    buckets: Sequence[ShapeBucket],
    encoders: EncoderLoader,
    context: DistributedContext,
    blank_text: Tensor | None,
    *,
    sample_only: bool = False,
    logged_messages: set[str] | None = None,
) -> CachedBatchSource:
    """Encode the missing or stale entries that the run will read, dividing them among the ranks.

    Call this before the model is loaded, so that the encoders never share the GPU with it.
    `sample_only` limits each training bucket to one micro-batch. Skipped scenes are logged unless
    they are in `logged_messages`, to which they are added.
    """
    fingerprints = context.run_on_main_process(
        lambda: (encoders.image_fingerprint, encoders.text_fingerprint)
    )
    cache = LatentCache(recipe.machine.cache, *fingerprints)
    worker_count = 0 if sample_only else recipe.machine.workers
    logged_messages = set() if logged_messages is None else logged_messages
    builder = _CacheBuilder(cache, encoders, context, worker_count, logged_messages)
    required_counts = {} if sample_only else count_required_batches(recipe, buckets)
    key_tables = []
    for index, bucket in enumerate(buckets):
        batch_count = bucket.count_cached_batches(required_counts.get(index, 1))
        key_tables.append(builder.fill_bucket(bucket, batch_count))
    missing_texts = sorted(set().union(*context.gather_objects(builder.missing_texts)))
    del builder  # releases the VAE before the text encoder is loaded
    if blank_text is None and missing_texts:
        context.run_on_all_ranks(lambda: _encode_texts(missing_texts, cache, encoders, context))
    _require_shared_directory(cache, key_tables, context)
    if context.is_main_process and not sample_only:
        log_message(f"{sum(map(len, key_tables))} micro-batches are cached in {cache.directory}.")
    torch.cuda.empty_cache()
    fingerprint = _compute_data_fingerprint(key_tables, buckets)
    return CachedBatchSource(cache, key_tables, blank_text, recipe.seed, fingerprint)


@dataclass(frozen=True)
class _EncodeRequest:
    """A worker's result for one micro-batch."""

    skipped: SkippedScenes
    key: str = ""  # empty if no scene was usable
    captions: Sequence[str] = ()
    # Empty on a cache hit. Pickled, so that the transfer needs no shared memory or file handles.
    pickled_examples: bytes = b""


@dataclass(frozen=True)
class _EncodeRequestDataset:
    """Looks up micro-batches in a worker, and reads the images of those that are not cached."""

    bucket: ShapeBucket
    cache: LatentCache

    def __getitem__(self, batch_index: int) -> _EncodeRequest:
        skipped = SkippedScenes()
        examples = {}
        specs = self.bucket.select_examples(batch_index, skipped)
        if not self.cache.has_entry(self.cache.compute_example_key(self.bucket, specs)):
            examples = self.bucket.read_examples(specs, skipped)
            specs = [specs[index] for index in examples]
        if not specs:
            return _EncodeRequest(skipped)
        key = self.cache.compute_example_key(self.bucket, specs)  # without the unreadable scenes
        captions = self.bucket.pad_to_micro_batch(
            [self.bucket.get_caption(spec.scene) for spec in specs]
        )
        if not examples or self.cache.has_entry(key):
            return _EncodeRequest(skipped, key, captions)
        return _EncodeRequest(skipped, key, captions, pickle.dumps(list(examples.values())))


@dataclass(eq=False)
class _CacheBuilder:
    """Encodes this rank's micro-batches, and collects the captions that are not cached."""

    cache: LatentCache
    encoders: EncoderLoader
    context: DistributedContext
    worker_count: int
    logged_messages: set[str]
    missing_texts: set[str] = field(default_factory=set)

    @cached_property
    def codec(self) -> LatentCodec:
        return self.encoders.load_codec()

    @cached_property
    def clip_vision(self) -> ImageEncoderFn | None:
        return self.encoders.load_clip_vision()

    def fill_bucket(self, bucket: ShapeBucket, batch_count: int) -> np.ndarray:
        """Cache the first `batch_count` micro-batches of `bucket`, and return their key table.

        If none is usable, the search continues in ranges that double. The rows are sorted, so that
        their order is independent of the world size.
        """
        skipped = SkippedScenes()
        row_dtype = np.dtype((f"S{_KEY_LENGTH}", 1 + bucket.micro_batch_size))

        def fill_local_shard(batch_indices: range) -> np.ndarray:
            local_indices = batch_indices[self.context.rank :: self.context.world_size]
            return np.fromiter(self._iterate_key_rows(bucket, local_indices, skipped), row_dtype)

        max_searched = min(len(bucket.scenes), _MAX_SEARCHED_SCENES)
        batch_indices = range(batch_count)
        while True:
            shards = self.context.run_on_all_ranks(partial(fill_local_shard, batch_indices))
            if len(table := np.concatenate(shards)):
                break
            if batch_indices.stop * bucket.micro_batch_size >= max_searched:
                raise bucket.make_empty_error(self.context.gather_objects(skipped)[0])
            batch_indices = range(batch_indices.stop, 2 * batch_indices.stop)
        self._request_text("")  # for text dropout and CFG
        return table[table[:, 0].argsort()]

    def _iterate_key_rows(
        self, bucket: ShapeBucket, batch_indices: range, skipped: SkippedScenes
    ) -> Iterator[list[str]]:
        """Cache each usable micro-batch, and yield its key followed by its captions' keys."""
        has_usable_batch = False
        dataset = _EncodeRequestDataset(bucket, self.cache)
        requests = prefetch_items(dataset, batch_indices, self.worker_count)
        for request in make_progress_bar(
            requests, f"caching {bucket}", self.context, total=len(batch_indices)
        ):
            skipped.merge_from(request.skipped)
            log_skipped_scenes(request.skipped.errors, self.logged_messages)
            if request.pickled_examples:
                self._encode_batch(bucket, request)
            if request.key:
                has_usable_batch = True
                yield [request.key, *map(self._request_text, request.captions)]
            elif not has_usable_batch and len(set(skipped.errors)) >= _MAX_INITIAL_FAILURES:
                raise bucket.make_empty_error(skipped)

    def _encode_batch(self, bucket: ShapeBucket, request: _EncodeRequest) -> None:
        examples: list[TrainingExample] = pickle.loads(request.pickled_examples)
        tensors = bucket.encode_examples(examples, self.codec, self.clip_vision)
        tensors["stills"] = torch.tensor(examples[0].shot.stills)
        self.cache.save_entry(request.key, tensors)

    def _request_text(self, text: str) -> str:
        """Return the key of `text`, and add it to `missing_texts` if it is not cached."""
        key = self.cache.compute_text_key(text)
        has_encoder = self.encoders.files.text is not None
        if has_encoder and text not in self.missing_texts and not self.cache.has_entry(key):
            self.missing_texts.add(text)
        return key


def _encode_texts(
    texts: list[str], cache: LatentCache, encoders: EncoderLoader, context: DistributedContext
) -> None:
    """Cache the embeddings of this rank's shard of `texts`."""
    encode_text = encoders.load_text_encoder()
    local_texts = texts[context.rank :: context.world_size]
    for text in make_progress_bar(local_texts, "caching text", context):
        cache.save_entry(cache.compute_text_key(text), {"text": encode_text(text)})


def _require_shared_directory(
    cache: LatentCache, key_tables: Sequence[np.ndarray], context: DistributedContext
) -> None:
    """Raise unless every rank can open the last entry of every bucket."""
    is_visible = all(cache.has_entry(table[-1, 0].decode()) for table in key_tables)
    if not all(context.gather_objects(is_visible)):
        raise TrainingError(
            f"The machines do not share machine.cache ({cache.directory}). Set it to a directory "
            "on a shared file system."
        )


def _compute_data_fingerprint(
    key_tables: Sequence[np.ndarray], buckets: Sequence[ShapeBucket]
) -> str:
    """Hash the keys of the training buckets. The validation bucket may change on resume."""
    return _compute_digest(
        [
            hashlib.sha256(table.data).digest()
            for table, bucket in zip(key_tables, buckets, strict=True)
            if bucket.is_training
        ]
    )


def _compute_digest(*parts: Any) -> str:
    """Hash the `repr` of `parts`, which must not depend on the name of a class or field."""
    return hashlib.sha256(repr((FORMAT_VERSION, parts)).encode()).hexdigest()[:_KEY_LENGTH]


class _VerbatimText(str):
    """Text that `repr` does not quote, so that it enters a digest unchanged."""

    def __repr__(self) -> str:
        return str(self)


def _serialize_selection(selection: FrameSelection) -> _VerbatimText:
    """Serialize `selection` for a key. The literals are part of format version 1."""
    views = tuple(
        _VerbatimText(
            f"Known(take={view.frame_indices!r}, clip={view.clip!r}, start={view.start!r})"
        )
        for view in selection.views
    )
    return _VerbatimText(
        f"Draw(target={selection.target!r}, views={views!r}, stills={selection.stills!r})"
    )


@lru_cache(maxsize=256)
def _get_permutation(length: int, *seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(length)
