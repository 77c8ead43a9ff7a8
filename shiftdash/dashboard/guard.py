"""Keeps other web sites away from the user's data."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


def local_only(*other_names: str) -> list[Middleware]:
    return [Middleware(_Guard, names={"localhost", *map(str.lower, other_names)})]


class _Guard:
    """Refuses a Host name that DNS rebinding could have supplied, and any foreign Origin.

    Streamlit checks the Host of WebSockets only, and on a foreign Origin it asks a public
    service for this computer's address. This answers first.
    """

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app = app
        self._names = names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._allows(scope):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            refusal = PlainTextResponse("shiftdash answers to local names only.", 403)
            await refusal(scope, receive, send)

    def _allows(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            if origin is not None and urlsplit(origin).netloc != host:
                return False
            name = urlsplit(f"//{host}").hostname or ""
            if name in self._names or name == scope["server"][0]:
                return True
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False
