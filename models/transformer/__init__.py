"""The Wan diffusion transformer: its modules, forward pass and extension points."""
