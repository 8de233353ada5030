"""Mixed-precision optimization: AdamW, Muon, EMA and the learning rate schedule."""
