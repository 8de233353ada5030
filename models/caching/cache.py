"""Storage for results that are constant across the denoising steps of one shot."""

from collections.abc import Callable, Hashable, Iterable
from copy import copy
from typing import Any, TypeVar

import torch
from torch import Tensor

Value = TypeVar("Value")
PromptStore = dict[Hashable, Any]


class InferenceCache:
    """Results for one shot with its CLIP features, one set of weights and one device.

    Only the caches in `enabled_names` store anything; the others recompute on every request.
    `InferenceCache()` therefore disables caching, as training requires.
    """

    def __init__(self, enabled_names: Iterable[str] = (), prompt_count: int = 2) -> None:
        self.enabled_names = frozenset(enabled_names)
        self._max_prompt_count = prompt_count
        self._results: dict[tuple[str, Hashable], Any] = {}
        self._prompt_stores: list[tuple[Tensor, PromptStore]] = []

    def get_or_compute(self, name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return the prompt-independent entry `key` of the cache `name`."""
        if name not in self.enabled_names:
            return compute()
        if (name, key) not in self._results:
            self._results[name, key] = compute()
        return self._results[name, key]

    def get_prompt_stores(self, name: str, text: Tensor) -> list[PromptStore]:
        """Return a store for each row of `text` [B, S, 4096], or [] unless every row has one.

        Prompts are compared by value, so no CFG branch or batch item can read another's entries.
        """
        if name not in self.enabled_names:
            return []
        stores = [store for row in text if (store := self._find_prompt_store(row)) is not None]
        return stores if len(stores) == len(text) else []

    def exclude_caches(self, *names: str) -> "InferenceCache":
        """Return a view of the same storage that neither reads nor writes the caches `names`."""
        view = copy(self)
        view.enabled_names = self.enabled_names.difference(names)
        return view

    def clear(self) -> None:
        self._results.clear()
        self._prompt_stores.clear()

    def _find_prompt_store(self, text: Tensor) -> PromptStore | None:
        for stored_text, store in self._prompt_stores:
            if torch.equal(stored_text, text):
                return store
        if len(self._prompt_stores) == self._max_prompt_count:
            return None
        self._prompt_stores.append((text.clone(), {}))
        return self._prompt_stores[-1][1]
