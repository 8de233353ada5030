"""Device meshes, FSDP and sequence parallelism, shared by sampling and training."""
