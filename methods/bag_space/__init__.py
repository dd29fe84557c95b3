"""Bag-space methods compare whole bags by a distance or a kernel."""
