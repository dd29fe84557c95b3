"""The error raised for result folders that cannot be read or merged."""


class ReportError(ValueError):
    """Bad input to the report, with a message that names the cause."""
