"""The errors that are meant for users."""


class HeatbathError(Exception):
    """A failure whose message names its cause."""


class InputError(HeatbathError, ValueError):
    """An argument or a file cannot be used as given."""


class SamplingError(HeatbathError):
    """No guarantee could be given. ``details`` holds what was computed on the way."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details
