"""Calls that run, open or decode whatever they are given."""

from collections.abc import Callable

from checkyourself.dataflow.effects import CHOSEN, Act, Source
from checkyourself.dataflow.values import UNKNOWN, Kind, Value, made_from, primary
from checkyourself.libraries.call import Call, Meaning

_SHELLS = ("sh", "bash", "cmd", "powershell", "/bin/sh", "/bin/bash")


def _reaching(act: Act, position: int = 0) -> Callable[[Call], Value | None]:
    def record(call: Call) -> Value | None:
        given = call.arguments[position] if call.arguments else UNKNOWN
        if given.comes_from(Source.INPUT, Source.MODEL):
            call.record(act, text=given)
        return None

    return record


def _spawn(call: Call) -> Value | None:
    """Without a shell, only the program's own name is open to injection."""
    shell, command = call.option("shell"), primary(call.argument(0))
    if shell and shell.text != "false":
        return _reaching(Act.SHELL)(call._replace(arguments=(made_from(*call.arguments[:2]),)))
    program = command.items[0] if command.kind is Kind.LIST and command.items else command
    given = made_from(*call.arguments[:2]) if program.constant in _SHELLS else program
    return _reaching(Act.SHELL)(call._replace(arguments=(given,)))


def _write_file(call: Call) -> Value | None:
    content = call.argument(1)
    uploaded = any(
        "file" in o.name.lower() or "image" in o.name.lower()
        for o in content.origins
        if o.source in CHOSEN
    )
    if not uploaded:
        return _reaching(Act.FILE)(call)
    call.record(Act.UPLOAD, "disk", name=call.argument(0), content=content)
    return UNKNOWN


def _open(call: Call) -> Value | None:
    path = call.argument(0)
    if "w" in call.argument(1).text and any(o.name.startswith("file") for o in path.origins):
        call.record(Act.UPLOAD, "disk", name=path, content=path)
        return UNKNOWN
    _reaching(Act.FILE)(call)
    return UNKNOWN


def _yaml(call: Call) -> Value | None:
    loader = call.option("Loader") or call.argument(1)
    safe = "Safe" in loader.text or "Full" in loader.text or not call.site.path.endswith(".py")
    return None if safe else _reaching(Act.DESERIALISE)(call)


MEANINGS: tuple[Meaning, ...] = (
    (
        r"^child_process\.exec(?:Sync)?$|^shelljs\.exec$|^execa\.execaCommand\w*$|^os\.(?:system"
        r"|popen)$|^subprocess\.get(?:status)?output$|\.create_subprocess_shell$",
        _reaching(Act.SHELL),
    ),
    (
        r"^child_process\.(?:spawn|execFile)(?:Sync)?$|^subprocess\.(?:run|call|Popen|check_\w+)$",
        _spawn,
    ),
    (
        r"^(?:eval|exec|vm\.(?:run\w+|Script)|flask\.render_template_string|jinja2\.Template"
        r"|(?:ejs|pug)\.render)$",
        _reaching(Act.EVAL),
    ),
    (r"^Function$", _reaching(Act.EVAL, -1)),
    (
        r"^fs(?:/promises|\.promises|-extra)?\.(?:write|append)File(?:Sync)?$"
        r"|^Deno\.write(?:Text)?File$|^Bun\.write$",
        _write_file,
    ),
    (
        r"^fs(?:/promises|\.promises|-extra)?\.(?:readFile|unlink|rm|rmdir|remove|readdir"
        r"|create(?:Read|Write)Stream)(?:Sync)?$|^Deno\.(?:read(?:Text)?File|remove)$"
        r"|^os\.(?:remove|unlink)$|^shutil\.rmtree$|^flask\.send_file$|^(?:fastapi"
        r"|starlette)\S*\.FileResponse$",
        _reaching(Act.FILE),
    ),
    (r"^(?:aiofiles\.)?open$", _open),
    (
        r"^(?:pickle|cPickle|dill|marshal)\.loads?$|^jsonpickle\.decode$|^yaml\.unsafe_load$"
        r"|^node-serialize\.unserialize$",
        _reaching(Act.DESERIALISE),
    ),
    (r"^yaml\.load$", _yaml),
)
