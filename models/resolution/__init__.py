"""Resolving a shot: its defaults, framing, scale and limits."""
