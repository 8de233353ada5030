"""Tensor operations with device-specific implementations."""
