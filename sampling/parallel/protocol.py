"""The control protocol between the host and one worker.

A message is a length header, a JSON document and a safetensors payload. Nothing is unpickled.
"""

import hmac
import json
import secrets
import socket
import struct
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import safetensors.torch
import torch
from torch import Tensor

_LENGTH_HEADER = struct.Struct("!IQ")  # the byte lengths of the JSON and of the tensor payload
_TOKEN_BYTES = 32  # the length of a challenge, and of an HMAC-SHA256 response


@dataclass(frozen=True)
class WorkerMessage:
    """A request, a reply or a heartbeat."""

    kind: str
    fields: Mapping[str, Any] = field(default_factory=dict)  # must be JSON-serializable
    tensors: Mapping[str, Tensor] = field(default_factory=dict)


class MessageConnection:
    """A TCP connection that carries messages.

    Any thread may send, but only one may receive. Every failure raises an `OSError`.
    """

    def __init__(self, tcp_socket: socket.socket) -> None:
        tcp_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = tcp_socket
        self.bytes_sent = 0
        self._reader = tcp_socket.makefile("rb")
        self._send_lock = threading.Lock()

    def authenticate(self, secret: str, role: Literal["host", "worker"]) -> None:
        """Run mutual HMAC challenge-response authentication. Call it before `receive`.

        Each response includes the sender's role, which prevents reflection attacks.
        """

        def compute_response(sender_role: str, challenges: bytes) -> bytes:
            return hmac.digest(secret.encode(), sender_role.encode() + challenges, "sha256")

        local_challenge = secrets.token_bytes(_TOKEN_BYTES)
        self.socket.sendall(local_challenge)
        peer_challenge = self._read_exactly(_TOKEN_BYTES)
        self.socket.sendall(compute_response(role, peer_challenge + local_challenge))
        peer_role = "worker" if role == "host" else "host"
        expected_response = compute_response(peer_role, local_challenge + peer_challenge)
        if not hmac.compare_digest(self._read_exactly(_TOKEN_BYTES), expected_response):
            raise PermissionError("the peer has a different WANVIEW_SECRET")

    def send(self, message: WorkerMessage) -> None:
        """Send `message`, whose tensors may be on any device and have any strides."""
        document = json.dumps([message.kind, message.fields]).encode()
        tensors = {
            name: tensor.to("cpu", copy=True, memory_format=torch.contiguous_format)
            for name, tensor in message.tensors.items()
        }
        payload = safetensors.torch.save(tensors) if tensors else b""
        with self._send_lock:
            self.socket.sendall(_LENGTH_HEADER.pack(len(document), len(payload)) + document)
            self.socket.sendall(payload)
            self.bytes_sent += _LENGTH_HEADER.size + len(document) + len(payload)

    def receive(self) -> WorkerMessage:
        """Block until the next message arrives, and return it with its tensors on the CPU."""
        document_size, payload_size = _LENGTH_HEADER.unpack(self._read_exactly(_LENGTH_HEADER.size))
        document = self._read_exactly(document_size)
        payload = self._read_exactly(payload_size)
        kind, fields = json.loads(document)
        return WorkerMessage(kind, fields, safetensors.torch.load(payload) if payload else {})

    def close(self) -> None:
        """Close the connection, which unblocks a thread that waits in `receive`."""
        with suppress(OSError):  # the peer may have closed it already
            self.socket.shutdown(socket.SHUT_RDWR)
        self._reader.close()
        self.socket.close()

    def _read_exactly(self, byte_count: int) -> bytes:
        with suppress(ValueError):  # raised if another thread has closed the reader
            data = self._reader.read(byte_count)
            if len(data) == byte_count:
                return data
        raise ConnectionError("the connection was closed")
