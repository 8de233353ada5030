"""Adapting a shot to a family, with errors that name the families that support it."""

from collections.abc import Iterator
from contextlib import suppress

from ..errors import ShotError, UnsupportedShotError
from ..guides import validate_guide
from ..resolution.defaults import TrainedFormat
from ..resolution.resolver import ShotLayout, resolve_layout
from ..resolution.validation import validate_token_count
from ..shot import ResolvedShot, Shot
from .base import ModelFamily
from .constraints import require_forward_time
from .registry import get_family_registry


def prepare_shot(family: ModelFamily, shot: Shot) -> ResolvedShot:
    """Resolve `shot` and adapt it for one pass of `family`. Raises ShotError."""
    return prepare_layout(family, resolve_family_layout(family, shot))


def prepare_layout(family: ModelFamily, layout: ShotLayout) -> ResolvedShot:
    """Fit the images of `layout`, and adapt it for one pass of `family`. Raises ShotError."""
    prepare_window(family, layout.placeholder)  # refuse the shot before resizing its images
    return prepare_window(family, fit_layout(family, layout))


def fit_layout(family: ModelFamily, layout: ShotLayout) -> ResolvedShot:
    """Fit the images of `layout`, and validate any guide that `family` draws from them."""
    shot = layout.fit_images()
    if family.guide_style is not None:
        validate_guide(shot)
    return shot


def resolve_family_layout(family: ModelFamily, shot: Shot) -> ShotLayout:
    """Resolve the cameras of `shot`, with defaults from its first view or else from `family`."""
    unresolved = ResolvedShot(shot.target, (), shot.stills, 1.0, shot.normals, output_indices=())
    return resolve_layout(shot, TrainedFormat(family.size, family.get_window_size(unresolved)))


def prepare_window(family: ModelFamily, shot: ResolvedShot) -> ResolvedShot:
    """Adapt `shot` for one pass of `family`. Raises ShotError."""
    adapted = validate_shot(family, shot)
    if family.has_fixed_length and len(adapted.target) > family.frames:
        raise ShotError(
            f"{family.title} renders at most {family.frames} frames at once, and the shot has "
            f"{len(shot.target)}. Shorten it, or let Render split it."
        )
    if not family.window_strategy.is_streamed:
        validate_token_count(adapted)
    return adapted


def validate_shot(family: ModelFamily, shot: ResolvedShot) -> ResolvedShot:
    """Adapt a `shot` of any length to `family`. Raises ShotError."""
    try:
        return _adapt_shot(family, shot)
    except UnsupportedShotError as error:
        titles = ", ".join(_find_supporting_titles(shot))
        alternatives = f" These families can take the shot as it is: {titles}." if titles else ""
        raise ShotError(f"{family.title} {error}{alternatives}") from None


def _adapt_shot(family: ModelFamily, shot: ResolvedShot) -> ResolvedShot:
    if not family.supports_reversed_time:
        require_forward_time(shot)
    return family.adapt_shot(shot)


def _find_supporting_titles(shot: ResolvedShot) -> Iterator[str]:
    for cls in get_family_registry().values():
        with suppress(UnsupportedShotError):
            _adapt_shot(cls(), shot)
            yield cls.title
