"""Errors about models and shots."""


class ModelError(ValueError):
    """A model or adapter cannot be used. The message names what to load instead."""


class ShotError(ValueError):
    """A shot cannot be rendered as specified. The message names what to change."""


class UnsupportedShotError(Exception):
    """One family cannot render a shot. `validate_shot` prefixes the message with its title."""
