"""The layer that runs WanView's forward pass inside a ComfyUI MODEL, under any sampler.

It holds all use of ComfyUI's `ModelPatcher`, sampler wrappers and `model_management`, typed by
`protocols`. A shot passes through it in this order:

1. `model_patching` attaches a family to a MODEL (`attachments`) and installs the `wrappers`.
2. `shot_encoder` encodes the shot, and `conditioning` carries it to the sampler.
3. For the duration of a sampler call, the wrappers replace that conditioning with a `session`,
   which owns the caches. After the Multi-GPU node, `multi_gpu` runs the session on workers.
4. `latent` carries what Decode needs from Shot, past the sampler.
"""
