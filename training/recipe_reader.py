"""Reads a recipe's TOML file, applies `--set` overrides, and describes validation errors."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..utils.validation import format_error_location
from .errors import TrainingError
from .recipe import WINDOWS_PATH_HINT, TrainingRecipe, format_suggestion


def read_recipe(path: Path, overrides: Iterable[str] = ()) -> TrainingRecipe:
    """Read the recipe at `path`, and apply `overrides` such as "optimiser.batch=8"."""
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TrainingError(f"{path} is not TOML in UTF-8: {error}. {WINDOWS_PATH_HINT}") from error
    override_paths = _apply_overrides(tables, overrides)
    try:
        return TrainingRecipe.model_validate(tables, context=(path.parent, override_paths))
    except ValidationError as error:
        # A missing key is often the result of a misspelled one, so it is listed last.
        errors = sorted(error.errors(), key=lambda details: details["type"] == "missing")
        descriptions = dict.fromkeys(map(_describe_field_error, errors))
        lines = "\n".join(f"  {description}" for description in descriptions)
        raise TrainingError(f"{path} cannot be used:\n{lines}") from error


def _apply_overrides(tables: dict[str, Any], overrides: Iterable[str]) -> set[Path]:
    """Apply `overrides`, and return their values as paths. Held-out sources stay held out."""
    held_out_names = _list_held_out_tables(tables).keys()
    paths = {Path(str(_apply_override(tables, override))) for override in overrides}
    for name, table in _list_source_tables(tables).items():
        if name in held_out_names:
            table["held_out"] = True
    return paths


def _list_source_tables(tables: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the `[data.NAME]` tables of an unvalidated recipe, by name."""
    sources = tables.get("data")
    items = sources.items() if isinstance(sources, dict) else ()
    return {name: table for name, table in items if isinstance(table, dict)}


def _list_held_out_tables(tables: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    validation = tables.get("validation")
    validation_name = validation.get("data") if isinstance(validation, dict) else None
    return {
        name: table
        for name, table in _list_source_tables(tables).items()
        if table.get("held_out") is True or name == validation_name
    }


def _apply_override(tables: dict[str, Any], override: str) -> Any:
    """Apply "KEY=VALUE", or "KEY=" to remove a key, to `tables`. Return the parsed value."""
    key, separator, text = override.partition("=")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:  # a string whose quotes the shell has removed
        value = text
    *parents, leaf = (int(part) if part.isdigit() else part for part in key.strip().split("."))
    table: Any = tables
    try:
        for part in parents:
            table = table[part] if isinstance(part, int) else table.setdefault(part, {})
        if not separator:
            raise KeyError(leaf)
        if text:
            table[leaf] = value
        else:
            del table[leaf]
    except (LookupError, TypeError, AttributeError) as error:
        raise TrainingError(
            f"Cannot set {override!r}. Write KEY=VALUE, as in optimiser.batch=8 or "
            "stages.0.steps=100, or KEY= to remove a key that the recipe has."
        ) from error
    return value


def _describe_field_error(details: Mapping[str, Any]) -> str:
    """Describe an item of `ValidationError.errors()` in the recipe's own keys."""
    location = list(details["loc"])
    if location[:1] == ["tasks"] and len(location) > 2:
        del location[2]  # the task's kind, which pydantic inserts for a discriminated union
    key = format_error_location({"loc": location})
    if details["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        suggestion = format_suggestion(str(location[-1]), _collect_recipe_keys())
        return f"{key} is not a known key.{suggestion}"
    if details["type"] == "missing":
        return f"{key} is missing."
    return f"{key or 'recipe'}: {details['msg'].removeprefix('Value error, ')}"


def _collect_recipe_keys() -> set[str]:
    schema = TrainingRecipe.model_json_schema()
    tables = (schema, *schema["$defs"].values())
    return {key for table in tables for key in table.get("properties", ())}
