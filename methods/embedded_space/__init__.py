"""Embedded-space methods map each bag to one vector."""
