"""The access map for a person: the open entry points first, then the rest by who may call them."""

from collections.abc import Sequence

from checkyourself.model.access import EntryPoint, MapPage, Standing, TableRights
from checkyourself.model.wording import printable
from checkyourself.render import access as words
from checkyourself.render.terminal.page import Page, Tone

_TONES: dict[Standing, Tone] = {
    Standing.OPEN: "red",
    Standing.UNCONFIRMED: "yellow",
    Standing.GUARDED: "green",
}
_GAPS = 8
_NAME_WIDTH = 46


def map_text(shown: MapPage, page: Page, *, verbose: bool = False, quiet: bool = False) -> str:
    found = shown.part
    page.line((f"Who can do what in {found.project}", "bold"))
    for sentence in (*words.overview(shown.whole), words.extent(shown)):
        page.prose(sentence)
    _write_gaps(page, found.gaps, verbose)
    if quiet:
        return page.text()
    for standing, heading in words.HEADINGS.items():
        if standing is Standing.GUARDED and found.tables:
            _write_tables(page, found.tables)
        if entries := [entry for entry in found.entry_points if entry.standing is standing]:
            page.gap()
            page.line((f"{heading} ({len(entries):,})", _TONES[standing]))
            _write_entries(page, entries, verbose)
    if found.entry_points or found.tables:
        page.gap()
        more = (
            ""
            if verbose or not found.entry_points
            else " -v shows where each guard is, and all that is reached."
        )
        page.prose(words.CAUTION + more, tone="dim")
    return page.text()


def _write_gaps(page: Page, gaps: Sequence[str], verbose: bool) -> None:
    if gaps:
        page.gap()
        page.line((words.GAPS_TITLE, "yellow"))
    for gap in gaps if verbose else gaps[:_GAPS]:
        page.prose(printable(gap), indent=2, label="- ", label_tone="")
    if not verbose and len(gaps) > _GAPS:
        page.line("  ", (f"and {len(gaps) - _GAPS:,} more (-v shows each)", "dim"))


def _write_entries(page: Page, entries: Sequence[EntryPoint], verbose: bool) -> None:
    groups = words.by_callers(entries)
    for number, (callers, group) in enumerate(groups):
        if number:
            page.gap()
        if callers != "anyone":
            title = f"{words.capitalised(callers)} ({len(group):,})"
            page.prose(printable(title), indent=2, tone="bold")
        for entry in group:
            page.line("    ", (entry.label, "cyan"), (f"  {entry.location}", "dim"))
            does = words.reach(entry, in_full=verbose, routine=verbose)
            page.prose(printable("; ".join(does)), indent=8)
            is_doubtful = entry.standing is Standing.UNCONFIRMED
            doubts = [
                guard for guard in entry.guards if is_doubtful and "unconfirmed" in guard.kinds
            ]
            for guard in entry.guards if verbose else doubts:
                where = f" at {guard.location}" if guard.location else ""
                page.prose(printable(words.needs(guard) + where), indent=8, tone="dim")


def _write_tables(page: Page, tables: Sequence[TableRights]) -> None:
    page.heading(f"{words.TABLES_TITLE} ({len(tables):,})")
    heads = ("", *words.RIGHT_HOLDERS)
    rows = [(words.table_label(table), *words.rights(table)) for table in tables]
    widths = [min(_NAME_WIDTH, max(map(len, column))) for column in zip(heads, *rows, strict=True)]
    margin = max(len(table.standing) for table in tables) + 2

    def cells(row: Sequence[str]) -> str:
        return "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))

    page.line("  ", " " * margin, (cells(heads), "dim"))
    doubts = dict.fromkeys(table.doubt for table in tables if table.doubt)
    notes = {doubt: f"[{number}] " for number, doubt in enumerate(doubts, 1)}
    for table, row in zip(tables, rows, strict=True):
        standing = table.standing.ljust(margin), _TONES[table.standing]
        page.line("  ", standing, cells(row), "  ", (notes.get(table.doubt, "").strip(), "dim"))
    for doubt, note in notes.items():
        page.prose(printable(doubt), indent=2, label=note, label_tone="dim", tone="dim")
