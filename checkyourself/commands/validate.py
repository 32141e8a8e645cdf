"""`checkyourself validate`."""

from checkyourself.documents.kinds import ACCEPTED_NAMES, kind_named
from checkyourself.interface.arguments import choice, document, formats
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool


def run(call: Call) -> Outcome:
    from checkyourself.engine.validation import validate
    from checkyourself.render.json_audit import validation_json
    from checkyourself.render.terminal.page import Page
    from checkyourself.render.terminal.validation import validation_text

    name = call.text("kind")
    kind, violations = validate(call.required_document("file"), name and kind_named(name))
    return Outcome(
        validation_json(kind, violations),
        lambda: validation_text(kind, violations, Page(call.width, call.color)),
        int(bool(violations)),
    )


COMMAND = Command(
    name="validate",
    summary="Check a document against its schema.",
    group="Assess",
    order=70,
    effect="read",
    paragraphs=(
        "Each error gives its JSON path. A scan, a report or a dashboard whose score or counts "
        "contradict its own findings is invalid. Letter case is free, and so are extra keys in all "
        "but the config and a Cordon document.",
    ),
    examples=(
        Example("checkyourself validate --kind report report.json", "Check a report"),
        Example("checkyourself validate .checkyourself.yml", "Check the config"),
    ),
    arguments=(
        document("file", "The document.", required=True, mcp_name="artifact"),
        choice("--kind", ACCEPTED_NAMES, "Its kind, if it does not say.", metavar="KIND"),
        formats(),
    ),
    exit_codes={0: "It is valid.", 1: "It is invalid."},
    schema="validation",
    tools=(Tool("validate", pages=Pages(("errors",), size=100)),),
    activity="Validating",
    run=run,
)
