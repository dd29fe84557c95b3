"""Tidy tables in; statistics, figures and one page out."""
