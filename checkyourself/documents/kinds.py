"""The names of the kinds of document, apart from their schemas so that help need not load those."""

KINDS = tuple(
    "backlog capabilities config coverage coverage-check dashboard-data description diff error "
    "finding fix gate history init json-schema learning-plan map next report rules scan score "
    "validation verification waiver".split()
)
# The name that a kind's schema file has, where that is not the kind.
FILE_NAMES = {"score": "score-result", "next": "next-batch", "report": "checkyourself-report"}
_ALIASES = {"dashboard": "dashboard-data"} | {file: kind for kind, file in FILE_NAMES.items()}
ACCEPTED_NAMES = (*KINDS, *sorted(_ALIASES))


def kind_named(name: str) -> str:
    return _ALIASES.get(name, name)
