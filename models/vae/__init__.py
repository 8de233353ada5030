"""Wan 2.1's VAE as a frame-by-frame function of its weights."""
