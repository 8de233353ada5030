"""Default and alternative values of a node's widgets, derived from its schema."""

import torch
from comfy_api.latest import io


def get_widget_default(widget):
    if isinstance(widget, io.Combo.Input):
        return widget.default or widget.options[0]
    return widget.default if isinstance(widget, io.WidgetInput) else None


def list_widget_alternatives(widget, value):
    """Return valid values of the menu, switch or number `widget` other than `value`."""
    if isinstance(widget, io.Combo.Input):
        return [option for option in widget.options if option != value]
    if isinstance(value, bool):
        return [not value]
    return [min(value + 2, widget.max)]


def flatten_cameras(cameras):
    values = [cameras.c2w.flatten(), cameras.intrinsics.flatten(), cameras.times]
    return torch.cat([*values, torch.tensor([*cameras.size, cameras.subject_distance or 0])])
