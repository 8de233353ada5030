"""Scene names must be valid directory names on every platform."""

import pytest

from wanview.training.data.dataset import sanitize_scene_name


@pytest.mark.parametrize(
    ("name", "expected"),
    [("aux", "aux_"), ("COM1.old", "COM1_.old"), ("cone", "cone"), ("a:b?.", "a_b__"), ("é", "é")],
)
def test_sanitize_scene_name_is_windows_safe_and_idempotent(name, expected):
    assert sanitize_scene_name(name) == expected
    assert sanitize_scene_name(expected) == expected
