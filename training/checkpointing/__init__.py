"""Saving and loading checkpoints, and deciding whether a run may resume from one."""
