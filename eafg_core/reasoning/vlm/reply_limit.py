"""The limit on the size of a server's response. Both SDKs would read a body of any size into memory."""

import json

import httpx2

MAX_BYTES = 4_000_000
"""Of a body, once it is decompressed. A reply of 100,000 tokens takes about a tenth of this."""
_OVER = f"over the limit of {MAX_BYTES // 1_000_000} MB"
TOO_LARGE = f"the reply is {_OVER}, and was not read. Set --max-tokens, and check --base-url and the server's log"


class ReplyTooLarge(Exception):
    """The connection has been closed on the rest."""


def read_within_limit(response: httpx2.Response) -> None:
    """A response hook. It reads the body, and leaves it decompressed for the SDK."""
    # A response can be read only once.
    incoming = httpx2.Response(200, headers=response.headers, stream=response.stream, request=response.request)
    body = bytearray()
    try:
        for chunk in incoming.iter_bytes():
            body += chunk
            if len(body) <= MAX_BYTES:
                continue
            if response.is_success:
                raise ReplyTooLarge
            # The status still tells what is wrong, and whether to try again.
            body = bytearray(json.dumps({"error": {"message": f"its message is {_OVER}"}}).encode())
            break
    finally:
        incoming.close()
    response.headers.pop("Content-Encoding", None)
    response.stream = httpx2.ByteStream(bytes(body))
