"""Puts back a protection that a change took away."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from checkyourself.access.changes.comparison import compared
from checkyourself.access.changes.evidence import Edit
from checkyourself.access.changes.strength import Fate
from checkyourself.access.remedies.restoring import restored
from checkyourself.fixes.proposal import Offer, Proposal, of_remedy
from checkyourself.languages.bindings import binding_of
from checkyourself.languages.cursor import root_of
from checkyourself.languages.imports import imports_of
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.model.finding import Finding
from checkyourself.project.change import Change, Hunk
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex

_WORD = Regex(r"[\w$]+")
_NAME = Regex(rb"[\w$]+")
# What makes two statements rivals: they return, or they set one variable.
_LEAD = Regex(r"\s*(?:return\b|[\w$\s{},:]+=(?![=>]))")
# How much a line may have gained, and still be only the old one weakened.
_FEW_WORDS = 4
_MOST_LINES = 60
_MOST_TRIED = 3
_ON_PURPOSE = "If it was meant to go, say why in an ignore comment instead."


def restore(change: Change, finding: Finding) -> Iterator[Offer]:
    """The least that may do comes first, so that the change's other edits stay."""
    if finding.path.endswith(".sql"):
        yield of_remedy(restored(change, finding.place))
        return
    losses = (loss for loss in compared(change).losses if loss.after.label == finding.place)
    blamed = list({loss.edit: None for loss in losses if loss.fate is not Fate.UNCONFIRMED})
    if finding.path.endswith((".rules", ".json")) and finding.location:
        others = _nearest(change, finding.path, finding.location.line)
    else:
        others = [e for path, hunk in blamed[:1] for e in _nearest(change, path, hunk.new.start)]
    alone = [[edit] for edit in blamed[:_MOST_TRIED]]
    for edits in (*alone, *([blamed] if blamed[1:] else ())):
        yield _undoing(change, finding, edits)
    # A setting or a helper near the edit that is blamed may be what took it away.
    for edit in [edit for edit in others if edit not in blamed][:_MOST_TRIED]:
        yield _undoing(change, finding, [edit])


def _nearest(change: Change, path: str, line: int) -> list[Edit]:
    hunks = (hunk for hunk in change.edits(path).hunks if hunk.old)
    return [Edit(path, hunk) for hunk in sorted(hunks, key=lambda hunk: abs(hunk.new.start - line))]


def _undoing(change: Change, finding: Finding, edits: list[Edit]) -> Offer:
    texts = {}
    for path in dict.fromkeys(edit.path for edit in edits):
        if not (change.base.exists(path) and change.head.exists(path)):
            return f"The change deletes or adds `{path}`. Put the check back by hand."
        text = _with_needs(change, path, {edit.hunk for edit in edits if edit.path == path})
        if text is None:
            return (
                f"The edit of `{path}` that took it away also does other work. Put it back by hand."
            )
        texts[path] = text
    replaces = any(edit.hunk.new for edit in edits)
    caveat = "Any other edit of those lines is undone too. " * replaces + _ON_PURPOSE
    return Proposal(f"Put back the check of `{finding.place}`, as the base has it.", texts, caveat)


def _with_needs(change: Change, path: str, hunks: set[Hunk]) -> str | None:
    """Undoes these hunks, and those that took away a name that the old lines use."""
    before, after = (side.text(path).decode().split("\n") for side in (change.base, change.head))
    pending = sorted(hunks, key=lambda hunk: hunk.old.start)
    undone: dict[Hunk, list[str]] = {}
    for hunk in pending:
        old, new = (
            [lines[n - 1] for n in span] for lines, span in zip((before, after), hunk, strict=True)
        )
        lines = _undone(old, new)
        if lines is None:
            return None
        undone[hunk] = lines
        needed = _declarations(change, Edit(path, hunk))
        pending += (
            h for h in change.edits(path).hunks if h not in pending and not needed.isdisjoint(h.old)
        )
    for hunk in sorted(undone, key=lambda hunk: -hunk.new.start):
        after[hunk.new.start - 1 : hunk.new.stop - 1] = undone[hunk]
    return "\n".join(after)


def _undone(old: list[str], new: list[str]) -> list[str] | None:
    """The old lines, and after them any new ones that are other work. None if they are mixed."""
    words = set(_WORD.findall(" ".join(old)))
    fresh = [line for line in new if not words.issuperset(_WORD.findall(line))]
    others = [line for line in fresh if not any(_is_version_of(line, was) for was in old)]
    if len(old) > _MOST_LINES or not others:
        return None if len(old) > _MOST_LINES else old
    return old + new if others == fresh and _is_whole(old) and _is_whole(new) else None


def _is_version_of(line: str, was: str) -> bool:
    gained = set(_WORD.findall(line)) - set(_WORD.findall(was))
    is_comment = line.lstrip().startswith(("//", "#"))
    leads = [found and found[0].split() for found in map(_LEAD.match, (line, was))]
    return (
        is_comment
        or (bool(leads[0]) and leads[0] == leads[1])
        or (len(gained) <= _FEW_WORDS and SequenceMatcher(None, was, line).ratio() > 0.6)
    )


def _is_whole(lines: list[str]) -> bool:
    text = "".join(lines)
    return sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))


def _declarations(change: Change, edit: Edit) -> set[int]:
    """The base's lines that declare or import what these lines use, and that the head lacks."""
    if not edit.path.endswith(CODE):
        return set()
    text, root = change.base.text(edit.path), root_of(change.base, edit.path)
    starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
    words = _NAME.compiled.finditer(
        text, starts[edit.hunk.old.start - 1], starts[edit.hunk.old.stop - 1]
    )
    edits, found, free = change.edits(edit.path), set(), set()
    for word in words:
        name = root.at(*word.span())
        binding = binding_of(name) if name and name.op is Op.NAME else None
        line = binding.declared.location.line if binding else 0
        if not binding:
            free.add(word[0].decode())
        elif not any(word[0] in edits.after[now - 1] for now in edits.in_head(line)):
            found.add(line)
    old, new = (module_at(side, edit.path).imports.keys() for side in (change.base, change.head))
    lost = free & (old - new)
    for statement in imports_of(change.base, edit.path) if lost else ():
        for word in _NAME.compiled.finditer(text, statement.start, statement.end):
            found |= {text.count(b"\n", 0, word.start()) + 1} if word[0].decode() in lost else set()
    return found
