"""COLMAP sparse models, in the text and binary formats."""
