"""Pose, intrinsics, distortion and ray mathematics."""
