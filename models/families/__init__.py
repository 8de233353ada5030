"""The model family interface, and one module for each family."""
