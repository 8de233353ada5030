"""The exception that training raises for problems that the user can fix."""


class TrainingError(ValueError):
    """A run cannot start or continue. The message says what to change."""
