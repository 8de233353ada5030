"""Image and video I/O and tensor operations, independent of cameras and models."""
