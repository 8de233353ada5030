"""Locating, starting and calling ComfyUI from outside a node, without importing torch."""
