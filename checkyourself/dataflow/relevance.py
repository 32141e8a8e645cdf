"""Which calls are worth following. The more that is known of the caller, the fewer can matter."""

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.shapes import taints_of
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.dataflow.values import CALLABLE, Next, Reply, Request, Values
from checkyourself.languages.files import shipped
from checkyourself.languages.lowered import language_of, module_at
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, SCRIPT, folder_of, name_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import words

_MAX_DEPTH = {Mode.SETUP: 4, Mode.OPEN: 6, Mode.VERIFIED: 5, Mode.AUTHORISED: 4}
# A handler that has done this much has shown what it is.
_ENOUGH_STEPS = 120
_CARRIERS = (*CALLABLE, Request, Reply, Next)

_is_bookkeeping = words.Words(
    r"^(?:log|track|capture|flush|redact|measure)_\w+ ^format_(?!\w*response)\w+ logger ^cn$ "
    r"^sleep$ audit"
)
_gives_client = words.Words(
    r"^(?:get|create|make|init|use|connect)_?\w*(?:client|supabase|stripe|openai|prisma|db|admin)$"
)
_gives_user = words.Words(
    r"session ^(?:get|require)_(?:current_|auth\w*_)?user(?:_id)?$ by_(?:user|owner)"
)
_is_privilege = words.Words(
    "^body$ ^role$ ^is_(?:admin|verified|approved|premium|paid)$ ^credits$ ^status$"
)
_judges_user = words.Words("^(?:can|is|has|may|assert|ensure) ^init$ ^constructor$")
_runs_query = words.Words("^(?:sql|query|db|exec)$")
_stores = words.Words("create update save insert upsert edit register set add patch")
_is_sensitive = words.Words("^file plan price amount total url uri link path filename")
# What code says that stores, charges, fetches or saves a value of the caller's.
_USES_INPUT = Regex(
    rb"fetch\(|axios|requests\.|httpx|urlopen|[uU]pload|writeFile|\.save\(|_amount|amount:|amount="
    rb"|\brole\b[^:]|role: *[a-z]|credits|balance|is_?[aA]dmin|completions|generate_?[cCT]"
    rb"|streamText|\.\.\.(?:req\.)?(?:body|data|updates?|input)\b|\(req\.body\)|, "
    rb"req\.body\)|\*\*\w|setattr",
    linear=True,
)
_SINK_WORDS = Keywords(
    *("RawUnsafe", "child_process", "subprocess", "os.system", "os.popen", "eval(", "exec("),
    *("Function(", "pickle.", "yaml.load(", "query(", "execute(", ".raw(", ".unsafe(", "prepare("),
    *("readFile", "sendFile", "send_file", "FileResponse", "unlink", "createReadStream", "db.all("),
    *("db.get(", "db.run(", "open(", "render_template_string"),
)
_SINK = Regex(
    rb"RawUnsafe|child_process|subprocess\.|os\.(?:system|popen|remove)|[^.\w](?:eval|exec|open)\("
    rb"|new Function\(|pickle\.load|yaml\.load\(|\.(?:raw|unsafe)\(|render_template_string"
    rb"|(?:readFile|sendFile|send_file|FileResponse|unlink|createReadStream)(?:Sync)?\("
    # SQL text, other than a tagged template's, with something built into it.
    rb"|(?:[^\w>]`|[\"'])\s*(?i:select\s[^`]*?\sfrom\s|insert into|update \w+ set|delete from"
    rb"|(?:and|where) [\w.]+ (?:=|like|ilike|in) |order by )[^`\"]*(?:\{|[\"']\s*[+%])",
    linear=True,
)


def is_worth_following(interp: Interpreter, callee: Site, arguments: Values) -> bool:
    """`callee` spans the function or, before its module is parsed, nothing."""
    name, mode = callee.name, interp.standing
    if interp.depth >= _MAX_DEPTH.get(mode, 0) or _is_bookkeeping(name):
        return False
    if mode is Mode.SETUP:
        return True
    if len(interp.effects) > _ENOUGH_STEPS:
        return False
    if mode is Mode.OPEN or _gives_client(name):
        return True
    if mode is Mode.VERIFIED and (
        words.is_guard_name(name) or words.is_role_name(name) or _gives_user(name)
    ):
        return True
    return _may_misuse(interp, callee, arguments, mode)


def is_idle_import(interp: Interpreter, name: str, arguments: Values, new: bool) -> bool:
    """Whether a call of an imported function cannot matter, so that its file need not be parsed."""
    if interp.mode is Mode.SETUP or name in interp.variables:
        return False
    if name[:1].isupper() and not name.endswith("Error"):  # A class may be a model or a service.
        return False
    source = module_at(interp.project, interp.frame.path).imports.get(name)
    if source is None:
        return False
    if source[0].startswith((".", "@/", "~/")) and is_idle_anywhere(interp, name, arguments):
        return True
    target = _imported_from(interp.project, interp.frame.path, name)
    if target is None:
        return False
    return new or not is_worth_following(interp, Site(target, name=name), arguments)


@fact
def _imported_from(project: Project, path: str, name: str) -> str | None:
    """The project's file that defines an imported function. None for a library or a barrel."""
    source = module_at(project, path).imports.get(name)
    target = language_of(path).resolve(project, path, source[0]) if source else None
    if source is None or target is None:
        return None
    forms = ("function {}", "def {}(", "class {} ", "const {} = async")
    text = project.text(target)
    return target if any(form.format(source[1]).encode() in text for form in forms) else None


def is_idle_anywhere(interp: Interpreter, name: str, arguments: Values) -> bool:
    """Whether a script's call cannot matter, whichever of the project's files defines it."""
    if (
        interp.standing is not Mode.AUTHORISED
        or _gives_client(name)
        or interp.frame.path.endswith(".py")
    ):
        return False
    matters = (*CONTROLLED, Source.PROVIDER, Source.LLM)
    return not any(
        isinstance(a, _CARRIERS) or a.comes_from(*matters) for a in arguments
    ) and not _runs_query(name)


def _may_misuse(interp: Interpreter, callee: Site, arguments: Values, mode: Mode) -> bool:
    """Whether a caller who has passed a check could still do harm through this call."""
    project, taints = interp.project, taints_of(arguments)
    sources = {taint.source for taint in taints}
    is_handler = not interp.depth and not interp.trail
    carries = (
        is_handler
        or any(isinstance(a, _CARRIERS) for a in arguments)
        or _reads_request(project, callee)
    )
    chosen = [taint.last for taint in taints if taint.source in CONTROLLED]
    if Source.PROVIDER in sources or (_stores(callee.name) and any(map(_is_privilege, chosen))):
        return True
    if mode is Mode.VERIFIED and (
        carries or (_judges_user(callee.name) if Source.SESSION in sources else chosen)
    ):
        return True
    if carries or Source.INPUT in sources or Source.LLM in sources:
        near = _nears_sink if interp.depth < 2 or mode is Mode.VERIFIED else _has_sink
        if near(project, callee.path):
            return True
    if carries or (chosen and mode is Mode.VERIFIED) or any(map(_is_sensitive, chosen)):
        text = project.text(callee.path)
        return _USES_INPUT.search(text[callee.start : callee.end or len(text)]) is not None
    return False


def _reads_request(project: Project, callee: Site) -> bool:
    """Flask's request is a global."""
    return (
        callee.path.endswith(".py")
        and project.text(callee.path).find(b"request.", callee.start, callee.end) >= 0
    )


@fact
def _nears_sink(project: Project, path: str) -> bool:
    """Whether the file holds a sink, or imports one that does."""
    if _has_sink(project, path):
        return True
    text = project.text(path)
    return any(name in text for name in sink_modules(project))


@fact
def _has_sink(project: Project, path: str) -> bool:
    return project.contains(path, _SINK_WORDS) and _SINK.search(project.text(path)) is not None


@fact
def sink_modules(project: Project) -> tuple[bytes, ...]:
    """How an import of each module with a sink ends."""
    endings = set()
    for path in shipped(project, project.containing(_SINK_WORDS, (*SCRIPT, *PYTHON))):
        stem = name_of(path).rpartition(".")[0]
        stem = name_of(folder_of(path)) if stem in ("index", "__init__") else stem
        if "scripts/" not in path and _has_sink(project, path):
            shapes = (
                ("{} import", "import {}") if path.endswith(".py") else ('/{}"', "/{}'", "/{}.js")
            )
            endings |= {shape.format(stem).encode() for shape in shapes}
    return tuple(sorted(endings))
