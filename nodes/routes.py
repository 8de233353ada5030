"""The HTTP routes that WanView adds to ComfyUI's server."""

import asyncio

from aiohttp import web

from ..utils.file_reference import FILE_DIGESTS_ROUTE, FileDigestRequest
from .file_digests import compute_digests
from .paths import list_camera_files

CAMERA_FILES_ROUTE = "/wanview/camera_files"


def register_routes() -> None:
    """Register the routes for the camera loaders' file menu and for `wanview batch`."""
    from server import PromptServer  # deferred: the nodes also run in a process without a server

    PromptServer.instance.routes.get(CAMERA_FILES_ROUTE)(_handle_camera_files)
    PromptServer.instance.routes.post(FILE_DIGESTS_ROUTE)(_handle_file_digests)


async def _handle_camera_files(request: web.Request) -> web.Response:
    return web.json_response(await asyncio.to_thread(list_camera_files))


async def _handle_file_digests(request: web.Request) -> web.Response:
    try:
        references = FileDigestRequest.model_validate(await request.json()).references
    except ValueError as error:
        raise web.HTTPBadRequest(text=str(error)) from error
    return web.json_response(await asyncio.to_thread(compute_digests, references))
