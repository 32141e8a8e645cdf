"""Request values and model output that reach something dangerous."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from checkyourself.access.agents import MODEL_CALLS, RUNS, answers_run_in
from checkyourself.access.handlers import all_handlers
from checkyourself.credentials.redact import redact
from checkyourself.dataflow.effects import (
    CHOSEN,
    FROM_CALLER,
    Act,
    Field,
    Handler,
    Origin,
    Proof,
    Site,
    Source,
    Step,
)
from checkyourself.languages.files import is_shipped
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.rules.checks import file_check
from checkyourself.rules.handlers import meaning
from checkyourself.rules.handlers.meaning import P0, P1, P2
from checkyourself.rules.handlers.report import Subject, first_line, handler_check, reach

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
    "deserialiser. It is P2 where only an admin can send it.",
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
    "test.",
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
    "signed-in user that is saved to disk under the caller's name with no test of its type (P2).",
    quiet_on="A generated name with a list of allowed types.",
    concept="safe file uploads",
)

_SINKS = {
    Act.SQL: ("SQL text", "Pass `{}` as a query parameter instead of building it into the SQL."),
    Act.SHELL: (
        "a shell command",
        "Run the program without a shell, and pass `{}` as one argument of a list.",
    ),
    Act.EVAL: ("code that is run", "Parse `{}` as data, such as JSON, instead of running it."),
    Act.FILE: (
        "a file path",
        "Keep only the base name of `{}`, or check that the resolved path stays in your folder.",
    ),
    Act.DESERIALISE: ("an unsafe deserialiser", "Read `{}` as JSON, or with a safe loader."),
}


@handler_check(SINK, MODEL_OUTPUT)
def sinks(subject: Subject) -> Iterator[Finding]:
    yield from _at_each_place(subject, subject.handler.doing(*_SINKS), _injection, _flow)


def _flow(step: Step) -> Hashable:
    return step.act, step.values[0].origins


def _at_each_place(
    subject: Subject,
    steps: Iterable[Step],
    judge: Callable[[Subject, Step, tuple[str, ...]], Finding | None],
    kind: Callable[[Step], Hashable],
) -> Iterable[Finding]:
    """The worst at each call. Ids count equal subjects, so a repeat of a kind has its own."""
    first: dict[Hashable, Site] = {}
    worst: dict[Hashable, Finding] = {}
    for step in steps:
        site = subject.near(step)
        is_repeat = first.setdefault(kind(step), site) != site
        found = judge(subject, step, (step.act, "repeat") if is_repeat else (step.act,))
        earlier = worst.get(key := (kind(step), site))
        if found and (earlier is None or found.severity < earlier.severity):
            worst[key] = found
    return worst.values()


def _injection(subject: Subject, step: Step, about: tuple[str, ...]) -> Finding | None:
    handler, field, (sink, fix) = subject.handler, step.values[0], _SINKS[step.act]
    sent = [o for o in field.named(Source.INPUT) if not _is_made_safe(handler, step, o.name)]
    if sent and Proof.DEVELOPMENT not in step.proofs:
        name = sent[0].last
        trusted = meaning.is_trusted(handler, step)
        finding = subject.finding(
            SINK,
            step,
            f"builds `{name}` into {sink}",
            f"`{name}` from the request is part of {sink}",
            subject=about,
            severity=P2 if trusted or _is_one_segment(handler, step, sent[0].name) else P0,
            fix=fix.format(name),
        )
        return _about_text(finding, SINK, field, name, sink)
    if field.named(Source.MODEL) and step.act in RUNS:
        title, note = f"uses a model's answer as {sink}", f"the model's answer is part of {sink}"
        return subject.finding(MODEL_OUTPUT, step, title, note, subject=about)
    return None


def _about_text(finding: Finding, rule: Rule, field: Field, name: str, sink: str) -> Finding:
    """Fixing one injection does not pay for another: each is known by the text that it builds."""
    text = redact("".join(field.text.replace("\0", "").split())) or name
    label = f"`{name}` in {sink} of {finding.place}"
    return finding._replace(members=(rule.member(text, label, severity=finding.severity),))


@file_check(MODEL_OUTPUT, suffixes=(*SCRIPT, *PYTHON), keywords=MODEL_CALLS)
def agents(project: Project, path: str) -> Iterator[Finding]:
    for step in answers_run_in(project, path) if is_shipped(project, path) else ():
        in_handlers = (other for handler in all_handlers(project) for other in handler.doing(*RUNS))
        if all(other.site != step.site for other in in_handlers):
            title = f"A model's answer is used as {_SINKS[step.act][0]}"
            yield MODEL_OUTPUT.finding(first_line(project, step.site), step.act, title=title)


def _is_made_safe(handler: Handler, step: Step, name: str) -> bool:
    field = Field("", frozenset(o for o in step.values[0].origins if o.name == name))
    safe = ("member", "pattern", "call", *(("prefix", "substring") if step.act is Act.FILE else ()))
    if name == "file.filename" and not handler.site.path.endswith(".py"):
        return True  # Multer made it up.
    stored = (key for read in handler.before(step, Act.READ) for key in read.keys)
    if step.act is Act.FILE and any(key.origins >= field.origins for key in stored):
        return True  # It names a stored row.
    tests = meaning.tests_of(handler, step, field)
    return any(
        test.target in safe or (test.target == "equals" and test.values[0].text.strip("\0"))
        for test in tests
    )


def _is_one_segment(handler: Handler, step: Step, name: str) -> bool:
    """Python's routers let no slash into an ordinary path parameter."""
    parameter = name.rpartition(".")[2]
    plain = any(form.format(parameter) in handler.route for form in ("{{{}}}", "<{}>", "<str:{}>"))
    return step.act is Act.FILE and handler.site.path.endswith(".py") and plain


@handler_check(CALLER_URL)
def fetched_urls(subject: Subject) -> Iterator[Finding]:
    steps = [s for s in subject.handler.doing(Act.FETCH) if _free_parts(subject.handler, s)]
    yield from _at_each_place(subject, steps, _forged_request, lambda step: step.act)


def _free_parts(handler: Handler, step: Step) -> list[Origin]:
    """The request values that decide the host."""
    url = step.keys[0]
    sent = [o for o in url.named(Source.INPUT) if not o.name.startswith("headers")]
    if not sent or not url.raw or meaning.is_trusted(handler, step):
        return []
    return [] if any(map(_tests_host, meaning.tests_of(handler, step, url))) else sent


def _forged_request(subject: Subject, step: Step, about: tuple[str, ...]) -> Finding:
    name = _free_parts(subject.handler, step)[0].last
    finding = subject.finding(
        CALLER_URL,
        step,
        f"fetches whatever address is in `{name}`",
        f"fetches `{name}` from the request with no test of its host",
        subject=about,
    )
    return _about_text(finding, CALLER_URL, step.keys[0], name, "an address")


def _tests_host(test: Step) -> bool:
    part, against = test.keys[0].name, test.values[0].text if test.values else ""
    if part in ("protocol", "scheme", "pathname") or test.target in (
        "substring",
        "range",
        "file type",
    ):
        return False
    if test.target == "prefix" and part not in ("hostname", "host", "netloc"):
        return against.count("/") > 2 or "\0" in against
    if test.target == "pattern" and part not in ("hostname", "host", "netloc"):
        return "\\." in against and against.startswith("^")
    return test.target != "suffix" or part in ("hostname", "host", "netloc")


def _may_be_public_form(handler: Handler, step: Step) -> bool:
    """It files what visitors send in, and only middleware that may not cover it stands before."""
    guards = {guard.target for guard in handler.doing(Act.GUARD)}
    files_entry = any(meaning.is_inbox(row.target) for row in handler.doing(Act.INSERT))
    return meaning.is_open(step) and guards == {"middleware"} and files_entry


@handler_check(UPLOAD)
def uploads(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    for step in handler.doing(Act.UPLOAD):
        name = step.values[0]
        chosen = name.named(*CHOSEN) or any(
            "type" in f.name.lower() and f.named(*FROM_CALLER) for f in step.values
        )
        if not (
            chosen and step.privileged and step.values[1].named(*FROM_CALLER)
        ) or meaning.is_trusted(handler, step):
            continue
        typed = any(test.target == "file type" for test in handler.doing(Act.VALUE_TEST))
        anonymous = Proof.OPTIONAL not in step.proofs
        perhaps = not anonymous and not typed and _may_be_public_form(handler, step)
        if anonymous or perhaps or (step.target == "disk" and not typed):
            who = "anyone" if anonymous or perhaps else "any user"
            yield subject.finding(
                UPLOAD,
                step,
                f"lets {who} upload "
                + ("files under a name that they choose" if typed else "files of any type")
                + ", unless the middleware guards every page that uses it" * perhaps,
                "stores the file under a name or type from the request",
                subject=(reach(step),),
                severity=P1 if anonymous and not typed else P2,
            )
            return
