"""The errors of requests to ComfyUI."""


class ServerError(ValueError):
    """ComfyUI did not start, rejected a request, or failed to run a workflow."""


class JobFailedError(ServerError):
    """A workflow was rejected or failed, so it has no outputs to download."""


class NotFoundError(ServerError):
    """The server has no such route or file."""


class ServerUnreachableError(ConnectionError):
    """ComfyUI, or a proxy in front of it, does not respond. The failure may be temporary."""
