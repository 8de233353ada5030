"""Caches for results that are constant across denoising steps or CFG branches."""
