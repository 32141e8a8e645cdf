"""What a dropped check means for the entry points that ran it, as the interpreter sees them."""

from collections.abc import Iterator, Sequence

from checkyourself.access.changes.evidence import Edit, header_of
from checkyourself.access.changes.loss import Loss
from checkyourself.access.changes.pairing import Paired
from checkyourself.access.changes.strength import Fate
from checkyourself.access.changes.versions import Versions
from checkyourself.access.changes.written.changes import Written, written_changes
from checkyourself.access.changes.written.differences import is_on_server
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.exemptions import is_exempted
from checkyourself.access.changes.written.questions import Topic, names_holder, takes_caller
from checkyourself.access.changes.written.redundancy import is_redundant
from checkyourself.access.changes.written.terms import names_in, quoted, term_of, words_in
from checkyourself.access.changes.written.verdicts import name_of
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Site
from checkyourself.languages.ir import Op
from checkyourself.model.wording import first_few
from checkyourself.project.change import Change
from checkyourself.vocabulary.checks import is_guessed, is_lockout
from checkyourself.vocabulary.routes import is_way_in

_ANOTHER = "a caller who fails that"


def written_losses(change: Change, paired: Paired, known: Sequence[Loss]) -> Iterator[Loss]:
    """Those beyond what the comparison of the entry points has found for certain."""
    done = {loss.edit for loss in known if loss.fate is not Fate.UNCONFIRMED}
    now: dict[int, Handler | None] = {id(before): after for before, after in paired.both}
    now |= dict.fromkeys(map(id, paired.removed))
    for written in written_changes(change):
        edits = _edits_of(change, written.dropped)
        if not edits or not done.isdisjoint(edits):
            continue
        ran = [h for h in all_handlers(change.base) if _is_under(change, h, written.dropped)]
        pairs = [Versions(change, h, after) for h in ran if (after := now.get(id(h), h))]
        if written.dropped.topic is Topic.LIMIT and not _is_for_sign_in(written.dropped, ran):
            continue
        if written.dropped.exempted and not ran:
            continue
        if not ran and written.dropped.refuses and _is_served(change, written.dropped):
            found = [_loss(written, _stand_in(change, written.dropped, edits[0]), edits[0], False)]
        else:
            open_ones = (both for both in pairs if not is_redundant(both, written.dropped))
            found = [_loss(written, both.new.handler, edits[0], True) for both in open_ones]
        if found:
            done.update(edits)
        yield from found


def _edits_of(change: Change, dropped: Dropped) -> list[Edit]:
    """The hunks in its function or, outside one, at its own lines. The nearest comes first."""
    path, functions = dropped.place.path, dropped.edit.functions
    if dropped.is_option:  # It may be a new line, far from any that the base has.
        line = (*dropped.edit.new, dropped.edit.within[1])[0].location.line
        nearest = sorted(change.edits(path).hunks, key=lambda hunk: abs(hunk.new.start - line))
        return [Edit(path, hunk) for hunk in nearest[:1]]
    is_in_body = functions and not dropped.enforcers
    around = (functions[-1][0] if is_in_body else dropped.place).location
    line, first, last = dropped.place.location.line, around.line, around.end_line or around.line
    hunks = (h for h in change.edits(path).hunks if h.old.start <= last and h.old.stop > first)
    return [Edit(path, h) for h in sorted(hunks, key=lambda hunk: abs(hunk.old.start - line))]


def _is_under(change: Change, handler: Handler, dropped: Dropped) -> bool:
    """Whether the entry point runs the function that has the check, or the code that it guards."""
    code, path = dropped.subject, dropped.place.path
    if dropped.exempted and not is_exempted(
        handler.route, dropped.exempted, dropped.replacements[0]
    ):
        return False
    if code.is_part(Op.BLOCK):  # A statement.
        code = code.around(Op.FUNCTION) or code
    start, end = code.span
    if code.op is Op.FUNCTION:
        return (path, start, end) in handler.runs
    if any(span[0] == path and start <= span[1] and span[2] <= end for span in handler.runs):
        return True
    if handler.site.path != path:
        return False
    first, last = header_of(change.base, handler.site)
    return start <= handler.site.start < end or first <= dropped.place.location.line <= last


def _is_served(change: Change, dropped: Dropped) -> bool:
    """Code that browsers load too is the server's if a function that it runs names it."""
    if is_on_server(dropped.place):
        return True
    path, name = dropped.place.path, name_of(dropped.subject)
    spans = {span for h in all_handlers(change.base) for span in h.runs if span[0] == path}
    text = change.base.text(path)
    return bool(name) and any(f"{name}(".encode() in text[start:end] for _, start, end in spans)


def _is_for_sign_in(dropped: Dropped, ran: list[Handler]) -> bool:
    names = (name_of(dropped.subject), *(handler.route for handler in ran))
    given = (
        dropped.subject.around(Op.FUNCTION)
        if dropped.subject.is_part(Op.BLOCK)
        else dropped.subject
    )
    parameters = names_in(term_of(given.part(0))) if given and given.op is Op.FUNCTION else []
    said = words_in(dropped.term)
    is_named = any(map(is_way_in, (*names, *said))) or any(map(is_lockout, said))
    return dropped.is_option or is_named or any(map(is_guessed, parameters))


def _stand_in(change: Change, dropped: Dropped, edit: Edit) -> Handler:
    """Code that no known entry point runs goes by its own name."""
    name, owner = name_of(dropped.subject), dropped.subject.around(Op.CLASS)
    lines = change.head.text(edit.path).split(b"\n")[: max(edit.hunk.new.start - 1, 0)]
    start = min(sum(len(line) + 1 for line in lines), len(change.head.text(edit.path)) - 1)
    label = f"{owner.text}.{name}" if owner and owner.text != name else name or edit.path
    return Handler("", "", label, Site(edit.path, start), ())


def _loss(written: Written, after: Handler, edit: Edit, is_reached: bool) -> Loss:
    dropped = written.dropped
    needed = quoted(dropped.term) + " to be false" * (not dropped.passes)
    if dropped.is_unawaited:
        needed = f"to wait for {needed}"
    if dropped.is_filter:
        needed = f"a filter by `{dropped.term.text}`"
    # With no entry point in view, middleware may do the same, and a query may be a job's.
    is_by_name = dropped.is_filter and names_holder(dropped.term.text)
    is_plain = dropped.topic not in (Topic.SIGN_IN, Topic.CALLER) and (
        not is_by_name or takes_caller(dropped.term.parts[0])
    )
    is_tie = dropped.is_filter or dropped.is_scope
    fate = Fate.WEAKENED if dropped.replacements else Fate.REMOVED
    return Loss(
        after,
        Fate.UNCONFIRMED if written.may_have_moved or not (is_reached or is_plain) else fate,
        "rate limit" if dropped.topic is Topic.LIMIT else "guard",
        needed,
        Site(dropped.place.path, *dropped.place.span),
        edit,
        gainers="a caller who is not tied to its rows" if is_tie else _ANOTHER,
        replacement=first_few([quoted(term) for term in dropped.replacements], 2),
        is_option=dropped.is_option,
    )
