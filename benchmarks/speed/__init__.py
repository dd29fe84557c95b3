"""milbench timed beside its peers."""
