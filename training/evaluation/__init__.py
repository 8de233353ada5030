"""Evaluation of models, images, normal maps and camera poses."""
