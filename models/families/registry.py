"""Discovery of the family classes in this package."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path
from typing import Any

from .base import ModelFamily


@cache
def get_family_registry() -> dict[str, Any]:
    """Return every family class by name. A new module in this package needs no registration."""
    names = (info.name for info in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = (importlib.import_module(f".{name}", __package__) for name in names)
    return {
        cls.name: cls
        for module in modules
        for cls in vars(module).values()
        if isinstance(cls, type) and issubclass(cls, ModelFamily) and cls is not ModelFamily
    }
