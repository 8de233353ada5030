"""Cameras in USD stages. `layers` and `sampling` require the optional usd-core."""
