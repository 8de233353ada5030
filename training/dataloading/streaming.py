"""Examples encoded during the run by workers that each hold the small codec. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from ...models import LatentCodec
from .buckets import ShapeBucket, SkippedScenes
from .loader import BatchKey, MicroBatch

_MAX_ATTEMPTS = 64
_RETRY_INDEX_STRIDE = 1_000_003  # between an empty micro-batch and its replacement


@dataclass(frozen=True, eq=False)
class StreamingBatchSource:
    """A `BatchSource` that reads and encodes each micro-batch on demand."""

    buckets: Sequence[ShapeBucket]
    codec: LatentCodec
    blank_text: Tensor  # [1, S, 4096], for every example
    codec_fingerprint: str

    @property
    def fingerprint(self) -> str:
        """Identifies a source only by its length, since it may be too large to enumerate."""
        scene_counts = [len(bucket.scenes) for bucket in self.buckets if bucket.is_training]
        return f"{self.codec_fingerprint} {scene_counts}"

    def __getitem__(self, key: BatchKey) -> MicroBatch:
        bucket_index, batch_index = key
        bucket = self.buckets[bucket_index]
        skipped = SkippedScenes()
        for attempt in range(_MAX_ATTEMPTS):
            specs = bucket.select_examples(batch_index + attempt * _RETRY_INDEX_STRIDE, skipped)
            if examples := list(bucket.read_examples(specs, skipped).values()):
                tensors = bucket.encode_examples(examples, self.codec)
                tensors |= {"text": self.blank_text, "no_text": self.blank_text}
                return MicroBatch(tensors, examples[0].shot.stills, tuple(skipped.errors))
        raise bucket.make_empty_error(skipped)
