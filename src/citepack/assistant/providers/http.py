"""The HTTP client for a model or an MCP server."""

import httpx2

from citepack.assistant.providers.selection import is_loopback


def http_client(url: str, token: str = "") -> httpx2.AsyncClient:
    """It has no time-out of its own: the task's covers a whole reply, however it trickles in."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.AsyncClient(headers=headers, timeout=None, trust_env=not is_loopback(url))
