"""The fields that the client reads from ComfyUI's JSON responses."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

_QueueItem = Annotated[list[Any], Field(min_length=2)]  # the number, the prompt ID and more


class ServerFeatures(BaseModel):
    """The response to GET /features."""

    max_upload_size: int  # in bytes


class QueueState(BaseModel):
    """The response to GET /queue."""

    queue_running: list[_QueueItem]
    queue_pending: list[_QueueItem]


class UploadResponse(BaseModel):
    """The response to POST /upload/image."""

    name: str


class _ExecutionStatus(BaseModel):
    messages: list[tuple[str, dict[str, Any]]]  # event names and their details


class HistoryEntry(BaseModel):
    """One job in the response to GET /history."""

    status: _ExecutionStatus
    outputs: dict[str, dict[str, Any]]  # by node ID

    def describe_failure(self) -> str | None:
        """Return the node and the message of the job's error, or None if it succeeded."""
        for event, details in self.status.messages:
            if event in ("execution_error", "execution_interrupted"):
                reason = details.get("exception_message", "The job was interrupted on the server.")
                return f"{details.get('node_type')}: {str(reason).strip()}"
        return None


class _ErrorDescription(BaseModel):
    message: str
    details: Any = ""


class _NodeErrors(BaseModel):
    class_type: str
    errors: list[_ErrorDescription]


class PromptResponse(BaseModel):
    """The response to POST /prompt. `prompt_id` is None if the job was not queued."""

    node_errors: dict[str, _NodeErrors]
    prompt_id: str | None = None
    error: _ErrorDescription = _ErrorDescription(message="The server did not queue the job.")

    def describe_errors(self) -> str:
        """Describe why the workflow failed the server's validation."""
        reasons = [
            f"{node.class_type}: {error.message}: {error.details}"
            for node in self.node_errors.values()
            for error in node.errors
        ]
        return "; ".join(dict.fromkeys(reasons)) or f"{self.error.message} {self.error.details}"
