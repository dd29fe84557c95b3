"""The errors that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the cause, and is all that the command line shows."""


class UnavailableError(InputError):
    """A named dataset is not on this computer and could not be downloaded."""
