"""Nodes that load a MODEL or change how it samples."""
