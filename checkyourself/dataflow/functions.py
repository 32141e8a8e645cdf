"""Calls of the project's own functions: whether to follow one, and walking its body."""

from typing import NamedTuple

from checkyourself.dataflow import classes, patterns, relevance, statements
from checkyourself.dataflow.effects import (
    UNPROVEN,
    Act,
    Proof,
    Proofs,
    Site,
    Source,
    Step,
)
from checkyourself.dataflow.state import Attached, Frame, Mode, Registration, Walk
from checkyourself.dataflow.values import (
    CALLABLE,
    NONE,
    UNKNOWN,
    Kind,
    Value,
    assuming,
    compound,
    data,
    either,
    proven,
)
from checkyourself.languages.ir import Op, Parameter
from checkyourself.languages.lowered import function_at, is_python
from checkyourself.libraries import externals, requests
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary import words

_MAX_NESTING = 24


class Summary(NamedTuple):
    """A function's behaviour for some arguments. Proofs and trails start at the call."""

    value: Value
    # None if it never returns.
    proofs: Proofs | None
    steps: tuple[Step, ...]
    registrations: tuple[Registration, ...]
    attached: Attached
    partial: bool


def invoke(walk: Walk, function: Value, arguments: tuple[Value, ...], site: Site) -> Value:
    site = site._replace(name=function.text or site.name)
    inline = function.ref.frame is not None or any(map(_holds_closure, arguments))
    if not _is_followed(walk, function, arguments, inline):
        return externals.unread_call(walk, site.name, arguments, site)
    first = len(walk.steps)
    if inline:
        outer, walk.trail = walk.trail, (*walk.trail, site)
        value = _run(walk, function, arguments)
        walk.trail = outer
    else:
        value = invoke_shared(walk, function, arguments, site)
    if value.kind is Kind.FUNCTION and (not value.text or value.ref.frame):
        return value._replace(text=site.name)  # What a factory returns goes by the factory's name.
    note_hollow(walk, function, first, value)
    return value


def invoke_shared(walk: Walk, function: Value, arguments: tuple[Value, ...], site: Site) -> Value:
    """Calls a function through its summary, which other handlers may share."""
    mode = Mode.RECOVERING if walk.recovering else walk.standing
    summary = _summary(walk.project, function, arguments, walk.attached, mode, walk.depth + 1)
    return _replay(walk, summary, (*walk.trail, site))


def _is_followed(walk: Walk, function: Value, arguments: tuple[Value, ...], inline: bool) -> bool:
    if len(walk.trail) > _MAX_NESTING or walk.fuel < 0:
        return False
    if inline:
        return sum(site.name == function.text for site in walk.trail) < 3 or not function.text
    callee = function.ref.site._replace(name=function.text)
    return relevance.is_worth_following(walk, callee, (*arguments, *function.items))


def _holds_closure(value: Value) -> bool:
    """Whether it can reach the variables of a call that is still under way."""
    if value.kind is Kind.FUNCTION:
        return value.ref.frame is not None
    return value.kind is Kind.OBJECT and any(_holds_closure(part) for _, part in value.fields)


def note_hollow(walk: Walk, function: Value, first: int, value: Value) -> None:
    """Records a function that is named as a guard and has just tested nothing at all."""
    if (
        walk.proofs
        or walk.standing is not Mode.OPEN
        or not words.is_strict_guard_name(function.text)
    ):
        return
    tests = (Act.GUARD, Act.PRESENCE_TEST, Act.HOLLOW_GUARD, Act.PASSWORD_TEST, Act.STATE_TEST)
    if any(step.proofs or step.act in tests for step in walk.steps[first:]):
        return
    if value.comes_from(Source.ROW, Source.UNREAD, Source.REMOTE) or (
        value.kind is Kind.DATA and function.text.startswith("is")
    ):
        return  # It answers a question about something that it was given, or that it looked up.
    if not (proven(value, True) or proven(value, False) or value.kind in (Kind.EITHER, *CALLABLE)):
        walk.record(Act.HOLLOW_GUARD, function.text, function.ref.site)


@fact
def _summary(
    project: Project,
    function: Value,
    arguments: tuple[Value, ...],
    attached: Attached,
    mode: Mode,
    depth: int,
) -> Summary:
    """`depth` bounds recursion, and so keeps this fact from asking for itself."""
    walk = Walk(project, function.ref.site.path, mode, depth)
    walk.attached = attached
    value = _run(walk, function, arguments)
    steps, registrations = tuple(dict.fromkeys(walk.steps)), tuple(walk.registrations)
    proofs = walk.proofs if walk.alive else None
    return Summary(value, proofs, steps, registrations, walk.attached, walk.partial)


def _replay(walk: Walk, summary: Summary, trail: tuple[Site, ...]) -> Value:
    proofs, recovering = walk.proofs, walk.recovering
    for step in summary.steps:
        walk.add(
            Step(
                *step[:6],
                step.proofs | proofs,
                trail + step.trail,
                step.recovering or recovering,
                step.case,
            )
        )
    walk.registrations += (r._replace(proofs=r.proofs | proofs) for r in summary.registrations)
    walk.attached = summary.attached
    walk.partial |= summary.partial
    walk.alive = summary.proofs is not None
    walk.prove(summary.proofs or UNPROVEN)
    return summary.value


def _run(walk: Walk, function: Value, arguments: tuple[Value, ...]) -> Value:
    path, start, end, name = function.ref.site
    code = function_at(walk.project, path, start, end)
    caller, frame = walk.frame, Frame(path, function.ref.frame)
    walk.frame, frame.name = frame, function.text
    receiver = "this"
    if function.items:
        frame.variables["super"] = classes.parent_of(walk, function)
        if is_python(path) and code.parameters:
            receiver, arguments = code.parameters[0].pattern.text, (*function.items, *arguments)
        else:
            frame.variables["this"] = function.items[0]
    _bind_parameters(walk, code.parameters, arguments)
    statements.execute(walk, code.body)
    if walk.alive:
        frame.exits.append((NONE, walk.proofs))
    walk.frame, walk.alive, frame.live = caller, bool(frame.exits), False
    if not frame.exits:
        return UNKNOWN
    walk.proofs = common = frozenset.intersection(*(proofs for _, proofs in frame.exits))
    if name in ("constructor", "__init__"):
        return frame.variables.get(receiver, UNKNOWN)
    return _verdict(either(assuming(value, proofs - common) for value, proofs in frame.exits))


def _verdict(value: Value) -> Value:
    admitting = (
        [c.given for c in value.items if c.text == "true"] if value.kind is Kind.EITHER else []
    )
    if len({Proof.CHECKED in given for given in admitting}) < 2:
        return value
    return value._replace(origins=value.origins | data(Source.PARTLY_CHECKED).origins)


def _bind_parameters(
    walk: Walk, parameters: tuple[Parameter, ...], arguments: tuple[Value, ...]
) -> None:
    positional = list(arguments)
    keywords: dict[str, Value] = {}
    spread: tuple[Value, ...] = ()
    if positional and positional[-1].text == "keywords" and positional[-1].kind is Kind.OBJECT:
        last = positional.pop()
        keywords, spread = dict(last.fields), last.items
    for parameter in parameters:
        name = parameter.pattern.text if parameter.pattern.op is Op.NAME else ""
        if parameter.rest == "*":
            value, positional = compound(Kind.LIST, "", tuple(positional)), []
        elif parameter.rest:
            value = compound(Kind.OBJECT, "", spread, tuple(keywords.items()))
        elif positional:
            value = requests.named_argument(positional.pop(0), name)
        elif name in keywords:
            value = keywords.pop(name)
        else:
            value = (
                requests.input_member(spread[0], name)
                if spread and spread[0].kind is Kind.INPUT
                else NONE
            )
        if parameter.default:
            value = patterns.or_default(walk, value, parameter.default)
        if name and value == UNKNOWN:
            value = externals.unresolved(name)
        patterns.bind(walk, parameter.pattern, value)
