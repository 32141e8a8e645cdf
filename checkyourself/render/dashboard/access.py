"""The access map as tables. Style alone filters them by standing, and the script adds a search."""

from collections import Counter
from collections.abc import Iterable, Sequence

from checkyourself.model.access import AccessMap, EntryPoint, Standing, TableRights
from checkyourself.model.finding import Location
from checkyourself.render import access as words
from checkyourself.render.dashboard.markup import Html, card, inline, joined, listed, tag

# A browser slows down well before the limits of a supplied map.
MOST_ROWS = 3000
_COLUMN = 40
_GAPS = 50
_UNFOLDED_GAPS = 3
_ORDER = {standing: position for position, standing in enumerate(Standing)}
_TITLE = "Who can do what"


def access_card(found: AccessMap | None, summary: Iterable[str] = ()) -> Html:
    if found is None:
        advice = "Pass `--project`, or what `checkyourself map --format json` prints as `--map`."
        return card(_TITLE, tag("p.muted", inline(advice)), id="access")
    entries, tables = words.in_order(found.entry_points)[:MOST_ROWS], found.tables[:MOST_ROWS]
    left = len(found.entry_points) + len(found.tables) - len(entries) - len(tables)
    rest = f"{left:,} more are not on this page. `checkyourself map` has all."
    sentences = " ".join((*(summary or words.overview(found)), words.CAUTION))
    grids = [
        _table("Entry points", words.ENTRY_HEADS, list(map(_entry, entries))),
        _table(words.TABLES_TITLE, ("Name", *words.RIGHT_HOLDERS), list(map(_rights, tables))),
    ]
    if entries and tables and _ORDER[tables[0].standing] < _ORDER[entries[0].standing]:
        grids.reverse()
    return card(
        _TITLE,
        tag("p.muted", inline(sentences)),
        _gaps(found.gaps),
        _filters([row.standing for rows in (entries, tables) for row in rows]),
        tag("p.muted.shown", role="status"),
        *grids,
        tag("p.muted", inline(rest)) if left else "",
        id="access",
    )


def _gaps(gaps: Sequence[str]) -> str:
    if not gaps:
        return ""
    more = [f"And {len(gaps) - _GAPS:,} more."] * (len(gaps) > _GAPS)
    title = tag("summary", tag("strong", f"{words.GAPS_TITLE} ({len(gaps):,})"))
    is_short = len(gaps) <= _UNFOLDED_GAPS
    return tag("details.gaps", title, listed((*gaps[:_GAPS], *more)), open=is_short)


def _filters(standings: Sequence[Standing]) -> str:
    if not standings:
        return ""
    counts = {"": len(standings)} | {s.value: n for s in Standing if (n := Counter(standings)[s])}
    choices = (
        tag(
            "label",
            tag("input", type="radio", name="standing", value=value, checked=not value),
            f"{value.capitalize() or 'All'} {count:,}",
        )
        for value, count in counts.items()
    )
    search = tag("input", type="search", name="text", placeholder="A route, a role or a table")
    return tag(
        "form.filters",
        tag("label.search", "Search", search, hidden=True),
        tag("fieldset", tag("legend", "Standing"), *choices),
        role="search",
        aria_label="Access",
    )


def _table(caption: str, heads: Sequence[str], rows: Sequence[Html]) -> str:
    if not rows:
        return ""
    head = tag("tr", *(tag("th", text, scope="col") for text in ("Standing", *heads)))
    return tag("table.map", tag("caption", caption), tag("thead", head), tag("tbody", *rows))


def _row(standing: Standing, name: str, location: Location | None, *cells: Html) -> Html:
    return tag(
        "tr",
        tag("td", tag(f"span.pill.{standing}", standing.capitalize())),
        tag(
            "th", tag("b", _path(name)), " ", tag("small", _path(str(location or ""))), scope="row"
        ),
        *cells,
        data_standing=standing,
    )


def _path(text: str) -> Html:
    """A browser may break it after each slash, if it is too long for its column."""
    if len(text) <= _COLUMN:
        return joined([text])
    first, *rest = text.split("/")
    return joined((first, *(joined(("/", Html("<wbr>"), part)) for part in rest)))


def _entry(entry: EntryPoint) -> Html:
    who = inline(words.capitalised(entry.callers))
    guards = [
        tag(
            "li",
            inline(words.capitalised(words.needs(guard))),
            " ",
            tag("small", str(guard.location or "")),
        )
        for guard in entry.guards
    ]
    if guards:
        who = tag("details", tag("summary", tag("span", who)), tag("ul", *guards))
    short, full = words.reach(entry), words.reach(entry, in_full=True)
    does = _lines(short)
    if full != short:
        does = tag(
            "details",
            tag("summary", tag("span", does)),
            listed(full),
        )
    return _row(entry.standing, entry.label, entry.location, tag("td", who, " "), tag("td", does))


def _lines(phrases: Iterable[str]) -> Html:
    return joined(tag("span.line", inline(words.capitalised(text)), " ") for text in phrases)


def _rights(table: TableRights) -> Html:
    rights = zip(words.RIGHT_HOLDERS, words.rights(table), strict=True)
    *cells, (holder, last) = rights
    doubt = tag("span.line.muted", inline(table.doubt)) if table.doubt else ""
    return _row(
        table.standing,
        words.table_label(table),
        table.location,
        *(tag("td", text, " ", data_label=name) for name, text in cells),
        tag("td", last, " ", doubt, data_label=holder),
    )
