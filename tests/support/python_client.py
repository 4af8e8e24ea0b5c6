"""The official Python client, driven by python.mjs: one line of JSON in, one line out."""

import asyncio
import json
import sys
from typing import Any

import httpx2
from mcp import Client, MCPError
from mcp.client.oauth import BrowserAuth
from mcp.client.session import ClientRequestContext
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitRequestParams, ElicitResult


def send(**message: object) -> None:
    print(json.dumps(message), flush=True)


async def receive() -> Any:
    return json.loads(await asyncio.to_thread(sys.stdin.readline) or "null")


async def elicit(context: ClientRequestContext, params: ElicitRequestParams) -> ElicitResult:
    send(question={"message": params.message})
    return ElicitResult.model_validate(await receive())


async def visit(url: str) -> None:
    """Does what a browser would at an issuer that asks the person nothing."""
    async with httpx2.AsyncClient(follow_redirects=True, trust_env=False) as browser:
        await browser.get(url)


async def main(url: str, mode: str, token: str | None = None) -> None:
    if token is None:
        visits: list[asyncio.Task[None]] = []

        async def open_url(url: str) -> None:
            visits.append(asyncio.create_task(visit(url)))

        http = httpx2.AsyncClient(auth=BrowserAuth("tests", open_url=open_url), trust_env=False)
    else:
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False)

    transport = streamable_http_client(url, http_client=http)
    async with http, Client(transport, mode=mode, elicitation_callback=elicit) as client:
        send(result=client.protocol_version)
        while request := await receive():
            try:
                result = await (client.call_tool(**request["call"]) if "call" in request else client.list_tools())
                send(result=result.model_dump(mode="json", by_alias=True, exclude_none=True))
            except MCPError as error:
                send(error=error.message)


def first_cause(error: BaseException) -> BaseException:
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


try:
    asyncio.run(main(*sys.argv[1:]))
except* MCPError as refusals:
    send(error=str(first_cause(refusals)))
