"""Tidy tables in; statistics, figures and one page out."""

from .errors import ReportError

__all__ = ["ReportError"]
