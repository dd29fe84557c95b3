"""Declining a problem differs from failing at it."""


class SkipError(Exception):
    """Raised by `fit`, before it allocates, when the data is beyond the method. Gives the estimate."""
