"""The real MCP server, reached through the SDK's own client from plain synchronous tests."""

import json
from contextlib import contextmanager

import pytest

from tests.support.repos import COMMAND


class Session:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}

    def call(self, tool, /, **arguments):
        """The raw result, held to the budget. The client checks it against the output schema."""
        answer = self._portal.call(self.client.call_tool, tool, arguments)
        if answer.is_error or arguments.get("detail") != "full":
            assert sum(len(block.text) for block in answer.content) <= 20_000, tool
        return answer

    def result(self, tool, /, **arguments):
        answer = self.call(tool, **arguments)
        assert not answer.is_error, answer.content
        assert json.loads(answer.content[0].text) == answer.structured_content
        return answer.structured_content

    def full(self, tool, /, **arguments):
        return self.result(tool, **arguments, detail="full")

    def pages(self, tool, /, **arguments):
        offset = 0
        while offset is not None:
            yield (page := self.result(tool, **arguments, offset=offset))
            offset = page["next_offset"]

    def prompt(self, name, **arguments):
        (message,) = self._portal.call(self.client.get_prompt, name, arguments).messages
        return message.content.text

    def prompts(self):
        return [prompt.name for prompt in self._portal.call(self.client.list_prompts).prompts]

    def error(self, tool, /, **arguments):
        answer = self.call(tool, **arguments)
        assert answer.is_error, answer.content
        return json.loads(answer.content[0].text)


@contextmanager
def mcp_session(cwd, env, mode="auto"):
    mcp = pytest.importorskip("mcp")
    from anyio.from_thread import start_blocking_portal

    program, *args = COMMAND
    server = mcp.StdioServerParameters(command=program, args=[*args, "mcp"], cwd=cwd, env=env)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(server, mode=mode)) as client,
    ):
        yield Session(portal, client)
