"""LangChain's chains in Python, whose parts come from many packages."""

from checkyourself.dataflow import calls
from checkyourself.dataflow.models import Call, Model
from checkyourself.dataflow.shapes import arguments_of, data, primary
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.texts import PIPELINE
from checkyourself.dataflow.values import External, Value
from checkyourself.project.regex import Regex


def _its_model(call: Call) -> Value | None:
    """A chain or an agent stands for the model that it is made of."""
    retrieves = call.method == "create_retrieval_chain"
    given = call.option("llm", "model", "agent", "combine_docs_chain")
    model = given or call.argument(int(retrieves))
    return model if isinstance(primary(model), External) else None


def _run_parts(call: Call) -> Value | None:
    answers = [
        calls.call_method(call.interp, part, call.method, call.arguments, call.site)
        for part in arguments_of(call.receiver)
        if isinstance(primary(part), External)
    ]
    return next((answer for answer in answers if answer.comes_from(Source.LLM)), None)


MODELS = (
    Model(
        Regex(
            r"^langchain(?:_classic)?\.(?:chains|agents)\.(?:.*\.)?(?:(?:create|load)\w*_(?:chain"
            r"|agent)|\w*Chain|AgentExecutor|from_llm|from_chain_type)$"
        ),
        _its_model,
        "langchain_classic.agents.create_agent(langchain_openai.ChatOpenAI()).invoke(input)",
        "model gives:llm",
    ),
    Model(
        Regex(rf"^{PIPELINE}\.a?(?:invoke|stream)$"),
        _run_parts,
        "(prompt | require('langchain_openai').ChatOpenAI()).invoke(input)",
        "model gives:llm",
    ),
    Model(
        Regex(r"^langchain_.*(?i:ollama).*\.a?(?:invoke|stream|predict)$"),
        lambda call: data(Source.LLM),  # It runs on the server, and costs nothing per call.
        "langchain_ollama.ChatOllama().invoke(input)",
        "!model gives:llm",
    ),
)
