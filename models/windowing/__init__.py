"""Splitting a long shot into windows, and stitching the rendered windows."""
