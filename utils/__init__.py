"""Shared helpers that import neither torch nor any other WanView package."""
