"""Cameras in glTF 2.0 scenes (.gltf and .glb)."""
