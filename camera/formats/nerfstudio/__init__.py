"""The JSON formats of nerfstudio and related NeRF tools."""
