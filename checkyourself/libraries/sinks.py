"""Calls that run, open or decode whatever they are given."""

from collections.abc import Callable

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call, Model
from checkyourself.dataflow.shapes import made_from, name_of, primary, written
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.dataflow.values import UNKNOWN, List, Value

_SHELLS = ("sh", "bash", "cmd", "powershell", "/bin/sh", "/bin/bash")


def _reaching(action: Action, position: int = 0) -> Callable[[Call], Value | None]:
    def record(call: Call) -> Value | None:
        given = call.arguments[position] if call.arguments else UNKNOWN
        if given.comes_from(Source.INPUT, Source.LLM):
            call.record(action, text=given)
        return None

    return record


def _spawn(call: Call) -> Value | None:
    """Without a shell, only the program's own name is open to injection."""
    shell, command = call.option("shell"), primary(call.argument(0))
    if shell and written(shell) != "false":
        return _reaching(Action.SHELL)(call._replace(arguments=(made_from(*call.arguments[:2]),)))
    program = command.items[0] if isinstance(command, List) and command.items else command
    given = made_from(*call.arguments[:2]) if program.constant in _SHELLS else program
    return _reaching(Action.SHELL)(call._replace(arguments=(given,)))


def _write_file(call: Call) -> Value | None:
    content = call.argument(1)
    uploaded = any(
        "file" in t.name.lower() or "image" in t.name.lower()
        for t in content.taints
        if t.source in CONTROLLED
    )
    if not uploaded:
        return _reaching(Action.FILE)(call)
    call.record(Action.UPLOAD, "disk", name=call.argument(0), content=content)
    return UNKNOWN


def _open(call: Call) -> Value | None:
    path = call.argument(0)
    if "w" in written(call.argument(1)) and any(t.name.startswith("file") for t in path.taints):
        call.record(Action.UPLOAD, "disk", name=path, content=path)
        return UNKNOWN
    _reaching(Action.FILE)(call)
    return UNKNOWN


def _yaml(call: Call) -> Value | None:
    loader = call.option("Loader") or call.argument(1)
    safe = "Safe" in name_of(loader) or "Full" in name_of(loader) or call.ecosystem != "pypi"
    return None if safe else _reaching(Action.DESERIALISE)(call)


MODELS: tuple[Model, ...] = (
    (
        r"^child_process\.exec(?:Sync)?$|^shelljs\.exec$|^execa\.execaCommand\w*$|^os\.(?:system"
        r"|popen)$|^subprocess\.get(?:status)?output$|\.create_subprocess_shell$",
        _reaching(Action.SHELL),
    ),
    (
        r"^child_process\.(?:spawn|execFile)(?:Sync)?$|^subprocess\.(?:run|call|Popen|check_\w+)$",
        _spawn,
    ),
    (
        r"^(?:eval|exec|vm\.(?:run\w+|Script)|flask\.render_template_string|jinja2\.Template"
        r"|(?:ejs|pug)\.render)$",
        _reaching(Action.EVAL),
    ),
    (r"^Function$", _reaching(Action.EVAL, -1)),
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
        _reaching(Action.FILE),
    ),
    (r"^(?:aiofiles\.)?open$", _open),
    (
        r"^(?:pickle|cPickle|dill|marshal)\.loads?$|^jsonpickle\.decode$|^yaml\.unsafe_load$"
        r"|^node-serialize\.unserialize$",
        _reaching(Action.DESERIALISE),
    ),
    (r"^yaml\.load$", _yaml),
)
