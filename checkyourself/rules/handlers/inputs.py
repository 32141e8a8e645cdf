"""Request values and model output that reach something dangerous."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from checkyourself.access.agents import MODEL_CALLS, RUNS, answers_run_in
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.inputs import (
    Upload,
    chosen_host,
    free_uploads,
    injected,
    is_one_segment,
    reads_one_kind,
)
from checkyourself.access.harms.stored_paths import stored_paths
from checkyourself.access.sites import first_line
from checkyourself.access.ties import is_trusted, may_be_by_admin
from checkyourself.credentials.redact import redact
from checkyourself.dataflow.effects import OWN_CLIENT, Action, Effect, Field, Site
from checkyourself.dataflow.guards import OPTED_OUT
from checkyourself.dataflow.taint import Source
from checkyourself.languages.files import is_shipped
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.rules.checks import file_check
from checkyourself.rules.handlers.outcomes import P0, P1, P2, P3
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach

SINK = Rule(
    id="request-reaches-sink",
    title="Text from the request is run as code",
    severity=Severity.P0,
    surface="S09",
    risk="A caller can write their own query, command or path into this value, and your server "
    "will run it with all of its rights.",
    fix="Pass the value as a parameter, or pick from a fixed list, instead of building it "
    "into text.",
    verify="Send a value with a quote, a semicolon and `../` in it. It should be treated as plain "
    "text or refused.",
    fires_on="Request text that reaches SQL text, a shell, `eval`, a file path or an unsafe "
    "deserialiser. It is P2 where only an admin can send it, and where a file that is read must "
    "end in a suffix such as `.md`: P3 if the router also lets no slash in. A path from a column "
    "that users write freely is P1.",
    quiet_on="Parameters, tagged templates, numbers, base names and values tested against a list "
    "or a pattern.",
    concept="injection",
)
MODEL_OUTPUT = Rule(
    id="llm-output-executed",
    title="A model's answer is run as code",
    severity=Severity.P1,
    surface="S19",
    risk="Whoever writes part of the prompt can steer the answer, so they can run their own query "
    "or command on your server.",
    fix="Have the model pick from actions that you wrote, with checked arguments. If it must write "
    "code or SQL, run that in a sandbox or as a read-only database user.",
    verify="Ask it to delete a table or read a file. Nothing of the kind should be able to run.",
    fires_on="A model's output that reaches a shell, `eval` or SQL text, in a handler or "
    "in any file that holds both calls.",
    quiet_on="Output that is stored, shown or passed as a query parameter.",
    concept="prompt injection",
)
CALLER_URL = Rule(
    id="fetch-of-caller-url",
    title="The server fetches any address that the caller gives",
    severity=Severity.P1,
    surface="S09",
    risk="A caller can point your server at internal services that only it can reach, such as "
    "your cloud's credentials, and may see the answer.",
    fix="Parse the URL and compare its host with a list of those you expect, before fetching it.",
    verify="Send a loopback address, and a host that merely contains an allowed name. Both should "
    "be refused.",
    fires_on="A URL from the request that is fetched with no test of its host, or only a substring "
    "test. It is P3 where only some paths ask for an admin, where an operator must allow it, or "
    "through a client of your own that may vet it. It is P2 for signed-in users of a Supabase "
    "edge function.",
    quiet_on="A request value after a fixed host, a host compared with a list, and admin-only "
    "handlers.",
    concept="server-side request forgery",
)
UPLOAD = Rule(
    id="upload-unrestricted",
    title="Anyone can upload any file",
    severity=Severity.P1,
    surface="S04",
    risk="A stranger can host pages or malware under your name, fill your storage, or overwrite "
    "other files by choosing the name.",
    fix="Require a signed-in user, allow only the types that you need, and make up the file's name "
    "on the server.",
    verify="Upload an `.html` file while signed out. It should be refused.",
    fires_on="An upload by a stranger whose name or type the caller chooses (P1), or one by a "
    "signed-in user that is saved to disk under the caller's name with no test of its type (P2). "
    "That is P1 where the name may hold `../`, or keeps its ending in a folder that an app with "
    "session cookies serves: a test of the declared type does not stop an `.html` file. "
    "P3 where the server names the file and tells its type from its content.",
    quiet_on="A generated name with a list of allowed types.",
    concept="safe file uploads",
)

_SINKS = {
    Action.SQL: ("SQL text", "Pass `{}` as a query parameter instead of building it into the SQL."),
    Action.SHELL: (
        "a shell command",
        "Run the program without a shell, and pass `{}` as one argument of a list.",
    ),
    Action.EVAL: ("code that is run", "Parse `{}` as data, such as JSON, instead of running it."),
    Action.FILE: (
        "a file path",
        "Keep only the base name of `{}`, or check that the resolved path stays in your folder.",
    ),
    Action.DESERIALISE: ("an unsafe deserialiser", "Read `{}` as JSON, or with a safe loader."),
}


@handler_check(SINK, MODEL_OUTPUT)
def sinks(subject: Subject) -> Iterator[Finding]:
    yield from _at_each_place(subject, subject.handler.doing(*_SINKS), _injection, _flow)


@handler_check(SINK)
def stored_sinks(subject: Subject) -> Iterator[Finding]:
    for effect, column, writer in list(stored_paths(*subject))[:1]:
        yield subject.finding(
            SINK,
            effect,
            f"builds the stored `{column}` into a file path, and users can put `../` in it",
            f"`{column}` is part of a file path, and {writer} stores it as it came",
            subject=(f"stored path {column}",),
            severity=P1,
            fix=_SINKS[Action.FILE][1].format(column),
            root=SINK.finding(
                None,
                f"stored path {column}",
                severity=P1,
                title=f"Users can put `../` in `{column}`, which becomes a file path",
            ),
        )


def _flow(effect: Effect) -> Hashable:
    return effect.action, effect.values[0].taints


def _at_each_place(
    subject: Subject,
    effects: Iterable[Effect],
    judge: Callable[[Subject, Effect, tuple[str, ...]], Finding | None],
    kind: Callable[[Effect], Hashable],
) -> Iterable[Finding]:
    """The worst at each call. Ids count equal subjects, so a repeat of a kind has its own."""
    first: dict[Hashable, Site] = {}
    worst: dict[Hashable, Finding] = {}
    for effect in effects:
        site = subject.near(effect)
        is_repeat = first.setdefault(kind(effect), site) != site
        found = judge(subject, effect, (effect.action, "repeat") if is_repeat else (effect.action,))
        earlier = worst.get(key := (kind(effect), site))
        if found and (earlier is None or found.severity < earlier.severity):
            worst[key] = found
    return worst.values()


def _injection(subject: Subject, effect: Effect, about: tuple[str, ...]) -> Finding | None:
    handler, field, (sink, fix) = subject.handler, effect.values[0], _SINKS[effect.action]
    if sent := injected(subject.project, handler, effect):
        name = sent.last
        bounds = (is_one_segment(handler, effect, sent), reads_one_kind(effect))
        is_limited = is_trusted(effect) or any(bounds)
        finding = subject.finding(
            SINK,
            effect,
            f"builds `{name}` into {sink}",
            f"`{name}` from the request is part of {sink}",
            subject=about,
            severity=P3 if all(bounds) else P2 if is_limited else P0,
            fix=fix.format(name),
            root=_shared(subject, SINK, effect, about, f"Text from requests is built into {sink}"),
        )
        return _about_text(finding, SINK, field, name, sink)
    if field.tainted_by(Source.LLM) and effect.action in RUNS:
        title, note = f"uses a model's answer as {sink}", f"the model's answer is part of {sink}"
        return subject.finding(MODEL_OUTPUT, effect, title, note, subject=about)
    return None


def _shared(
    subject: Subject, rule: Rule, effect: Effect, about: tuple[str, ...], title: str
) -> Finding | None:
    """Entry points that reach one call with one text have one cause. A twin of it is another."""
    if "repeat" in about:
        return None
    text = redact("".join(effect.fields[0].text.replace("\0", "").split()))
    return rule.finding(subject.locate(effect.site), f"call {effect.site.name} {text}", title=title)


def _about_text(finding: Finding, rule: Rule, field: Field, name: str, sink: str) -> Finding:
    """Fixing one injection does not pay for another: each is known by the text that it builds."""
    text = redact("".join(field.text.replace("\0", "").split())) or name
    label = f"`{name}` in {sink} of {finding.place}"
    return finding._replace(members=(rule.member(text, label, severity=finding.severity),))


@file_check(MODEL_OUTPUT, suffixes=(*SCRIPT, *PYTHON), keywords=MODEL_CALLS)
def agents(project: Project, path: str) -> Iterator[Finding]:
    for effect in answers_run_in(project, path) if is_shipped(project, path) else ():
        in_handlers = (other for handler in all_handlers(project) for other in handler.doing(*RUNS))
        if all(other.site != effect.site for other in in_handlers):
            title = f"A model's answer is used as {_SINKS[effect.action][0]}"
            yield MODEL_OUTPUT.finding(first_line(project, effect.site), effect.action, title=title)


@handler_check(CALLER_URL)
def fetched_urls(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    effects = [effect for effect in handler.doing(Action.FETCH) if chosen_host(handler, effect)]
    yield from _at_each_place(subject, effects, _forged_request, lambda effect: effect.action)


def _forged_request(subject: Subject, effect: Effect, about: tuple[str, ...]) -> Finding | None:
    sent = chosen_host(subject.handler, effect)
    if sent is None:
        return None
    is_limited = may_be_by_admin(subject.handler, effect) or effect.guards >= OPTED_OUT
    is_limited = is_limited or Field(OWN_CLIENT) in effect.values
    # A hosted edge function has no network of the owner's behind it.
    is_remote = subject.handler.framework == "Supabase" and effect.guards.signed_in
    finding = subject.finding(
        CALLER_URL,
        effect,
        f"fetches whatever address is in `{sent.last}`",
        f"fetches `{sent.last}` from the request with no test of its host",
        subject=about,
        severity=P3 if is_limited else P2 if is_remote else P1,
        root=_shared(
            subject, CALLER_URL, effect, about, "This fetches whatever address a caller gives"
        ),
    )
    return _about_text(finding, CALLER_URL, effect.keys[0], sent.last, "an address")


def _severity(upload: Upload) -> Severity:
    if upload.is_page or upload.is_anywhere:
        return P1
    if upload.is_sniffed:
        return P3
    return P1 if upload.by_anyone and not upload.tests_type else P2


def _what_is_uploaded(upload: Upload) -> str:
    if upload.is_anywhere:
        return "a file over any other on the server, by putting `../` in its name"
    if upload.is_page:
        return "a page that the app then serves as its own"
    if upload.is_sniffed:
        return "files, whose type is told from their content"
    return "files under a name that they choose" if upload.tests_type else "files of any type"


@handler_check(UPLOAD)
def uploads(subject: Subject) -> Iterator[Finding]:
    if found := list(free_uploads(*subject)):
        effect, by_anyone, perhaps, *_ = worst = min(found, key=_severity)
        yield subject.finding(
            UPLOAD,
            effect,
            f"lets {'anyone' if by_anyone or perhaps else 'any user'} upload "
            + _what_is_uploaded(worst)
            + ", unless the middleware guards every page that uses it" * perhaps,
            "stores the file under a name or type from the request",
            subject=(reach(found[0].effect),),
            hits=(Hit(upload.effect, _severity(upload)) for upload in found),
            severity=_severity(worst),
        )
