"""Datasets of posed images and video, for training and evaluation."""
