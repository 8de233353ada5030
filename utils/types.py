"""Type aliases that several packages share."""

Size = tuple[int, int]  # (width, height) in pixels
