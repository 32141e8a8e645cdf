"""Puts back a protection that a change took away."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from checkyourself.access.changes.comparison import compared
from checkyourself.access.changes.evidence import Edit
from checkyourself.access.changes.strength import Fate
from checkyourself.access.remedies.restoring import restored
from checkyourself.fixes.proposal import Offer, Proposal, of_remedy
from checkyourself.languages.bindings import binding_of, slot_of
from checkyourself.languages.cursor import root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.model.finding import Finding
from checkyourself.project.change import Change, Hunk
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex

_WORD = Regex(r"[\w$]+")
# How much a line may have gained, and still be only the old one weakened.
_FEW_WORDS = 4
_MOST_LINES = 60
_ON_PURPOSE = "If it was meant to go, say why in an ignore comment instead."


def restore(change: Change, finding: Finding) -> Iterator[Offer]:
    if finding.path.endswith(".sql"):
        yield of_remedy(restored(change, finding.place))
        return
    losses = (loss for loss in compared(change).losses if loss.after.label == finding.place)
    edits = {loss.edit: None for loss in losses if loss.fate is not Fate.UNCONFIRMED}
    if not edits:
        return
    hunks: dict[str, set[Hunk]] = {}
    for path, hunk in edits:
        if not (change.base.exists(path) and change.head.exists(path)):
            yield f"The change deletes or adds `{path}`. Put the check back by hand."
            return
        hunks.setdefault(path, set()).add(hunk)
    texts = {path: _with_needs(change, path, own) for path, own in hunks.items()}
    if mixed := next((path for path, text in texts.items() if text is None), None):
        yield f"The edit of `{mixed}` that took it away also does other work. Put it back by hand."
    else:
        whole = {path: text for path, text in texts.items() if text is not None}
        yield Proposal(
            f"Put back the check of `{finding.place}`, as the base has it.", whole, _ON_PURPOSE
        )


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
    return is_comment or (
        len(gained) <= _FEW_WORDS and SequenceMatcher(None, was, line).ratio() > 0.6
    )


def _is_whole(lines: list[str]) -> bool:
    text = "".join(lines)
    return sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))


def _declarations(change: Change, edit: Edit) -> set[int]:
    """The base's lines that declare or import what these lines use, and that the head lacks."""
    if not edit.path.endswith(CODE):
        return set()
    text = change.base.text(edit.path)
    lines = text.split(b"\n")
    used = {w for n in edit.hunk.old for w in _WORD.findall(lines[n - 1].decode())}
    imported = (module_at(side, edit.path).imports.keys() for side in (change.base, change.head))
    lost = used & (next(imported) - next(imported))
    found = {
        number
        for number, line in enumerate(lines[: edit.hunk.old.start - 1], 1)
        if not lost.isdisjoint(_WORD.findall(line.decode()))
        if not _is_code(change.base, edit.path, lines, number)
    }
    root = root_of(change.base, edit.path)
    for number in edit.hunk.old:
        start = sum(len(line) + 1 for line in lines[: number - 1])
        for word in _WORD.finditer(lines[number - 1].decode()):
            at = start + len(word.string[: word.start()].encode())
            name = root.at(at, at + len(word[0].encode()))
            if name and name.op is Op.NAME and not slot_of(name) and (binding := binding_of(name)):
                line = binding.declared.location.line
                kept = (
                    change.edits(edit.path).after[n - 1]
                    for n in change.edits(edit.path).in_head(line)
                )
                found |= set() if any(word[0].encode() in now for now in kept) else {line}
    return found


def _is_code(project: Project, path: str, lines: list[bytes], number: int) -> bool:
    """Imports are no part of the IR's statements."""
    start = (
        sum(len(line) + 1 for line in lines[: number - 1])
        + len(lines[number - 1])
        - len(lines[number - 1].lstrip())
    )
    return root_of(project, path).at(start, start + 1) is not None
