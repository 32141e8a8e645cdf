"""Code that runs a model's answer, whether or not a request leads to it."""

from collections.abc import Iterator

from checkyourself.dataflow import calls, classes, names, statements
from checkyourself.dataflow.effects import Act, Source, Step
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import UNKNOWN, Kind, Value
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

MODEL_CALLS = Keywords(
    *("ompletions.create", "Completion.create", "messages.create", "responses.create"),
    *("generateContent", "generate_content", "generateText", "langchain", "litellm"),
)
RUNS = (Act.SQL, Act.SHELL, Act.EVAL)
_ARGUMENTS = (UNKNOWN,) * 6
# A call that runs text which is not written out in it.
_RUNS_TEXT = Regex(
    rb"subprocess|child_process|os\.(?:system|popen)|RawUnsafe|new Function\("
    rb"|(?:[^.\w](?:eval|exec)|\.execute|\.read_sql\w*|(?:pool|client|db)\.query)\(\s*[a-z]",
    linear=True,
)


@fact
def answers_run_in(project: Project, path: str) -> tuple[Step, ...]:
    """Follows the file's top level, and each of its functions and methods."""
    if not _RUNS_TEXT.search(project.text(path)):
        return ()
    steps = (step for walk in _walks(project, path) for step in walk.steps)
    found = {s.site: s for s in steps if s.act in RUNS and s.origins(Source.MODEL)}
    return tuple(found.values())


def _walks(project: Project, path: str) -> Iterator[Walk]:
    module = module_at(project, path)
    top = Walk(project, path, Mode.OPEN)
    for node in module.body:
        top.alive = True
        statements.execute(top, node)
    yield top
    defined = (name for name, node in module.names.items() if node.op in (Op.FUNCTION, Op.CLASS))
    for name in defined:
        for function in _functions(top, names.module_name(project, path, name)):
            walk = Walk(project, path, Mode.OPEN)
            calls.call(walk, function, _ARGUMENTS, function.ref.site)
            yield walk


def _functions(walk: Walk, defined: Value) -> list[Value]:
    if defined.kind is Kind.CLASS:
        instance = classes.instantiate(walk, defined, _ARGUMENTS, defined.ref.site)
        members = classes.definition(walk.project, defined.ref).members
        found = [
            classes.member(walk, instance, name)
            for name in members
            if instance.kind is Kind.INSTANCE
        ]
    else:
        found = [defined]
    return [value for value in found if value.kind is Kind.FUNCTION]
