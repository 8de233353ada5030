"""Resumable batch rendering on a ComfyUI server.

This package never imports ComfyUI, and imports torch only to validate a camera file.
"""
