"""Suites, folds, the runner, the result store and the command line."""
