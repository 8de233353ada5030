"""Generation, timing and interpolation of camera trajectories."""
