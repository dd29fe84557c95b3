"""Instance-space methods score instances and aggregate the scores."""
