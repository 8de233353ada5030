"""The host process: starts the workers, sends them requests and detects their failures."""
