"""The request format of the route that hashes files on a ComfyUI server."""

from typing import Literal

from pydantic import BaseModel

FILE_DIGESTS_ROUTE = "/wanview/file_digests"


class FileReference(BaseModel, frozen=True):
    """The value of a node input that may name a file on the server.

    The last three fields are the inputs of a camera loader that select the file's dependencies.
    """

    name: str
    kind: Literal["file", "camera", "photos"] = "file"
    camera: str = ""
    animation: str = ""
    photos: str = ""


class FileDigestRequest(BaseModel):
    """The body of a request. The response has one digest, or null, for each reference."""

    references: list[FileReference]
