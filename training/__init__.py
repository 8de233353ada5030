"""Datasets, training and evaluation. Requires the `train` extra; `nodes/` never imports it."""
