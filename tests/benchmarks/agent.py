"""What a round over MCP costs an agent: python -m tests.benchmarks.agent REPOSITORY [TOOL...]

It needs the `tokenizers` package, 1.0 or later, and downloads GPT-2's vocabulary.
"""

import json
import os
import sys
import time

from tokenizers import Tokenizer

from tests.support.agents import mcp_session

ROUND = ("scan", "next", "score")


def main(folder, *tools):
    tokenizer = Tokenizer.from_pretrained("openai-community/gpt2").compile()

    def tokens(text):
        return len(tokenizer.encode(text).ids)

    with mcp_session(folder, dict(os.environ)) as agent:
        listing = [[t.name, t.description, t.input_schema] for t in agent.tools.values()]
        print(f"The list of tools: {tokens(json.dumps(listing, separators=(',', ':')))} tokens")
        print("tool", "seconds", "characters", "read", "written", sep="\t")
        for tool in tools or ROUND:
            start = time.monotonic()
            answer = agent.call(tool, project=".")
            seconds = time.monotonic() - start
            assert not answer.is_error, answer.content
            read = "".join(block.text for block in answer.content)
            written = json.dumps({"name": tool, "arguments": {"project": "."}})
            print(tool, f"{seconds:.1f}", len(read), tokens(read), tokens(written), sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
