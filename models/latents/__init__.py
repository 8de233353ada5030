"""The latent space: its geometry, codecs, and the tensors that describe a shot."""
