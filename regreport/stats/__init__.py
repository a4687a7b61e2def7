"""Statistics. `model` is the interface that `linear/` implements and `analyses/` uses."""
