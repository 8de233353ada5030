"""Parsing the text of a manifest cell as the value of a node input."""

import difflib
import math
import re
import unicodedata
from typing import Any

from .errors import BatchError
from .workflow import NodeInput

_INTEGER_PATTERN = re.compile(r"([+-]?\d{1,30})(?:[.,]0{1,2})?")
_FLOAT_PATTERN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS_PATTERN = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_FORMULA_ERRORS = ("#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#ERROR!")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MAX_SUGGESTED_CHOICES = 8


def parse_cell(text: str, target: NodeInput, decimal_separator: str = ".") -> Any:
    """Convert `text` to the widget type of `target`, and check its range or choices."""
    if text in _FORMULA_ERRORS:
        raise BatchError(f"{text} is a spreadsheet formula error. Enter the cell again, as text.")
    if target.widget_type == "STRING":
        return text
    text = text.strip()
    if target.widget_type == "COMBO":
        return parse_choice(text, target)
    if target.widget_type == "BOOLEAN":
        return _parse_boolean(text)
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    is_integer = target.widget_type == "INT"
    value = _parse_integer(text) if is_integer else _parse_float(text, decimal_separator)
    minimum = target.options.get("min", -math.inf)
    maximum = target.options.get("max", math.inf)
    if not minimum <= value <= maximum:
        raise BatchError(f"{target.name} must be between {minimum} and {maximum}, got {text}.")
    return value


def parse_choice(text: str, target: NodeInput) -> Any:
    """Return the option of the combo `target` that equals `text`, ignoring case if necessary."""
    options = {str(option): option for option in target.options.get("options", ())}
    casefolded_options = {name.casefold(): option for name, option in options.items()}
    selected = options.get(text, casefolded_options.get(text.casefold()))
    if selected is not None:
        return selected
    closest = difflib.get_close_matches(text, options, n=_MAX_SUGGESTED_CHOICES, cutoff=0)
    remedy = f"Choose one such as: {', '.join(closest)}." if closest else "Install it there."
    raise BatchError(f"The server has no {text!r} for {target.name}. {remedy}")


def _parse_boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise BatchError(f"{text!r} is not a boolean. Write true or false.")
    return _BOOLEANS[text.lower()]


def _parse_integer(text: str) -> int:
    if match := _INTEGER_PATTERN.fullmatch(text):
        return int(match[1])
    if "e+" in text.lower():
        raise BatchError(
            f"A spreadsheet has rounded {text}. Format the column as text, and enter it again."
        )
    raise BatchError(f"{text!r} is not an integer. Write only its digits.")


def _parse_float(text: str, decimal_separator: str) -> float:
    """Accept either decimal separator, unless the unexpected one could be grouping thousands."""
    match = _THOUSANDS_PATTERN.fullmatch(text)
    if match and match[1] != decimal_separator:
        as_fraction = text.replace(match[1], decimal_separator)
        as_integer = text.replace(match[1], "")
        raise BatchError(f"{text} is ambiguous. Write {as_fraction} or {as_integer}.")
    if not _FLOAT_PATTERN.fullmatch(text) or math.isinf(value := float(text.replace(",", "."))):
        raise BatchError(f"{text!r} is not a number. Write one such as 2{decimal_separator}5.")
    return value
