"""Scenario generators and their registry."""
