"""`checkyourself fix`."""

from checkyourself.interface.arguments import flag, formats, project, ref, text
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool


def run(call: Call) -> Outcome:
    from checkyourself.engine.fixing import fixes_in, write
    from checkyourself.render.json_fix import fixes_json
    from checkyourself.render.terminal.fix import fixes_text
    from checkyourself.render.terminal.page import Page
    from checkyourself.source.repository import project_folder

    folder, writes = project_folder(call.project("path")), call.flag("write")
    result = fixes_in(folder, call.text("base"), call.texts("only"))
    if writes:
        write(folder, result.files)
    data = fixes_json(result, writes and bool(result.files))
    page = Page(call.width, call.color and writes)
    said = fixes_text(result, page, written=writes, verbose=call.verbose)
    if writes or call.format == "json":
        return Outcome(data, lambda: said)
    # The patch is alone on stdout, so that it can be piped to `git apply`.
    return Outcome(data, lambda: result.patch, notes=("\n" * bool(result.patch) + said.rstrip(),))


COMMAND = Command(
    name="fix",
    summary="Make a patch for the findings that can be fixed safely.",
    group="Check",
    order=25,
    effect="local_write",
    paragraphs=(
        "Gives a patch: one new migration for the database's findings, the project's own guard "
        "for an open handler, and lines for `.gitignore` and the example env file. Each fix is "
        "applied in memory and scanned first. It is offered only if its finding is gone, no new "
        "one appears, and the app's own queries are still allowed. The rest get the reason.",
        "The patch goes to stdout and the explanation to stderr. Nothing is changed without "
        "`--write`, and no SQL is ever run.",
    ),
    examples=(
        Example("checkyourself fix", "See the patch"),
        Example("checkyourself fix --write", "Apply it"),
        Example("checkyourself fix --base main --write", "Put right what this branch opened"),
    ),
    arguments=(
        project("path", "The project's folder. By default, the current one."),
        ref("--base", "Fix only what is new since REF, and put back guards that were removed."),
        text("--only", "Fix only this finding, or this rule's.", metavar="ID", repeatable=True),
        flag("--write", "Change the files.", writes=True),
        formats(),
    ),
    schema="fix",
    tools=(Tool("fix", pages=Pages(("fixes", "advice"), whole=("patch",))),),
    activity="Checking fixes",
    run=run,
)
