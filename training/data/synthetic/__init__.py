"""Synthetic scenes: ray-traced procedural shapes, and meshes rendered with OpenGL."""
