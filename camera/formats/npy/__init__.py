"""Cameras in NumPy .npy and .npz files."""
