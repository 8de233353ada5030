"""Nodes that create, edit, convert, preview, load and save cameras."""
