"""Helpers for validating stored files with pydantic."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

_MAX_LOCATION_LENGTH = 80  # a location can contain a key of any length from the input


class VersionField(BaseModel):
    """The `version` of a JSON document, which is parsed before the fields that depend on it."""

    version: int


def format_error_location(details: Mapping[str, Any]) -> str:
    """Return the dotted field path of an item of `ValidationError.errors()`, or "" for the root."""
    return ".".join(map(str, details["loc"]))[:_MAX_LOCATION_LENGTH]


def get_field_errors(error: ValidationError) -> dict[str, Mapping[str, Any]]:
    """Return the first error of each invalid field, keyed by its dotted path."""
    field_errors: dict[str, Mapping[str, Any]] = {}
    for details in error.errors(include_url=False):
        field_errors.setdefault(format_error_location(details), details)
    return field_errors


def format_validation_error(
    error: ValidationError, *, root_name: str = "", max_errors: int = 1
) -> str:
    """Format the first `max_errors` invalid fields as "frames.0.time: message; ...".

    An error in the document as a whole is labeled `root_name`, or has no label if that is empty.
    """
    descriptions = [
        ": ".join(filter(None, (location or root_name, details["msg"])))
        for location, details in get_field_errors(error).items()
    ]
    return "; ".join(descriptions[:max_errors])
