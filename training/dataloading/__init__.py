"""The input pipeline: frame selection, shape buckets, the latent cache and prefetching."""
