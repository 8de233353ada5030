"""Nodes that prepare views, and that encode, sample and decode a shot."""
