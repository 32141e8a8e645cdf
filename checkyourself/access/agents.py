"""Code that runs a model's answer, whether or not a request leads to it."""

from collections.abc import Iterator

from checkyourself.dataflow import calls, classes, names
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import UNKNOWN, Class, Function, Instance, Value
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

MODEL_CALLS = Keywords(
    *("ompletions.create", "Completion.create", "messages.create", "responses.create"),
    *("generateContent", "generate_content", "generateText", "langchain", "litellm"),
)
RUNS = (Action.SQL, Action.SHELL, Action.EVAL)
_ARGUMENTS = (UNKNOWN,) * 6
# A call that runs text which is not written out in it.
_RUNS_TEXT = Regex(
    rb"subprocess|child_process|os\.(?:system|popen)|RawUnsafe|new Function\("
    rb"|(?:[^.\w](?:eval|exec)|\.execute|\.read_sql\w*|(?:pool|client|db)\.query)\(\s*[a-z]",
    linear=True,
)


@fact
def answers_run_in(project: Project, path: str) -> tuple[Effect, ...]:
    """Follows the file's top level, and each of its functions and methods."""
    if not _RUNS_TEXT.search(project.text(path)):
        return ()
    effects = (effect for interp in _runs(project, path) for effect in interp.effects)
    found = {s.site: s for s in effects if s.action in RUNS and s.tainted_by(Source.LLM)}
    return tuple(found.values())


def _runs(project: Project, path: str) -> Iterator[Interpreter]:
    program, module = program_of(project), module_at(project, path)
    top = program.start(path, Mode.OPEN)
    for node in module.body:
        top.alive = True
        top.evaluate(node)
    yield top
    defined = (name for name, node in module.names.items() if node.op in (Op.FUNCTION, Op.CLASS))
    for name in defined:
        for function in _functions(top, names.module_name(program, path, name)):
            interp = program.start(path, Mode.OPEN)
            interp.call(function, _ARGUMENTS, function.closure.site)
            yield interp


def _functions(interp: Interpreter, defined: Value) -> list[Function]:
    found = [defined]
    if isinstance(defined, Class):
        instance = calls.instantiate(interp, defined, _ARGUMENTS, defined.closure.site)
        members = classes.definition(interp.program, defined.closure).members
        found = [
            interp.member(instance, name) for name in members if isinstance(instance, Instance)
        ]
    return [value for value in found if isinstance(value, Function)]
