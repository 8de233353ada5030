"""Access to the VAE's tensors by their checkpoint keys."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, takewhile

from torch import Tensor


@dataclass(frozen=True)
class LayerWeights:
    """The tensors below one key prefix of wan_2.1_vae.safetensors."""

    tensors: Mapping[str, Tensor]
    prefix: str = ""

    def __getitem__(self, key: str) -> Tensor:
        return self.tensors[self.prefix + key]

    def has_child(self, name: str | int) -> bool:
        return any(key.startswith(f"{self.prefix}{name}.") for key in self.tensors)

    def get_child(self, name: str | int) -> "LayerWeights":
        return LayerWeights(self.tensors, f"{self.prefix}{name}.")

    def iterate_children(self) -> Iterator["LayerWeights"]:
        """Yield the layers of an `nn.Sequential`."""
        return map(self.get_child, takewhile(self.has_child, count()))
